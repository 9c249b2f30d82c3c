/* What collector.c shares with the files that describe it. */
#pragma once

#include "collector/collector.h"
#include "collector/discovery_manager.h"

struct collector {
    const struct collector_options *options;
    struct job url_job;
    struct ingest *ingest;
    struct scraper *scraper;
    struct discovery_manager *manager;
    atomic_bool has_reload_failed;
};

/* Checks the flags against each other, and makes the targets of the command line. */
MUST_USE struct error *collector_build_urls(struct target_builder *builder);
