/* The configuration file: Parca's scrape_configs, with a few keys of our own. */
#pragma once

#include "collector/config/relabel.h"
#include "collector/discovery/provider.h"
#include "collector/target/endpoint.h"

struct profile_config {
    const char *name, *path;
    bool is_enabled, is_delta;
    int64_t seconds;
    sample_type_list kept_types;
};

/* Where a target serves something other than profiles. NULL is the default. */
struct page_config {
    const char *path, *port;
};

struct release_config {
    struct page_config page;
    const char *metric;
    const char *field; /* of the page's JSON, or the metric's label */
};

struct parameter {
    const char *name;
    text_vector values;
};

struct job {
    const char *name;
    int64_t interval_ns, timeout_ns;                /* a timeout of 0 follows the interval */
    int64_t memstats_interval_ns, fast_interval_ns; /* 0 is the default; or PERIOD_OFF */
    const char *scheme, *path_prefix;
    VECTOR(struct parameter) parameters;
    VECTOR(struct profile_config) profiles;
    bool forces_gc, reads_gauges;
    struct page_config gauges;
    const char *request_counter; /* or NULL */
    struct release_config release;
    struct http_client client;
    provider_list providers;
    relabel_rules rules;
};

struct config {
    struct arena arena;
    VECTOR(struct job) jobs;
    oauth_grants grants; /* of the jobs and their providers; config_free() stops them */
};

/* Checks that the files of credentials can be read, and asks no provider for its targets. Errors
 * name the file and the line. */
MUST_USE struct error *config_load(const char *path, struct config **out);

/* Sets *config to NULL, and accepts that NULL. For SCOPED too. */
void config_free(struct config **config);
