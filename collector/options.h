/* What a user can choose about collecting. collector/flags.c has the tables that fill it. */
#pragma once

#include "base/http.h"
#include "collector/labels.h"
#include "collector/shard.h"
#include "profile/parse.h"
#include "store/maintenance.h"

struct ingest_options {
    int64_t queue_bytes;
    struct parse_options parse;
    struct retention retention;
};

/* What the command line says about targets that are given as URLs. */
struct url_options {
    int64_t cpu_duration_ns;
    const char *gauges_path;
    const char *release_path, *release_field, *release_metric;
    struct http_client client;
};

struct collector_options {
    text_vector urls; /* [SERVICE=]URL; set by the caller */
    const char *config_path;
    bool is_once;
    int64_t round_count;
    struct shard shard;
    int64_t max_scrape_bytes;

    /* These apply to the targets of the configuration too. Each is zero unless it was given. */
    int64_t interval_ns, timeout_ns;
    int64_t memstats_interval_ns, fast_interval_ns; /* or PERIOD_OFF */
    text_vector profiles;
    bool forces_gc;
    const char *service, *release, *request_counter;
    label_list labels;

    struct url_options url;
    struct ingest_options ingest;
};

/* Of --once or --count; 0 is until stopped. */
static inline int64_t collector_round_count(const struct collector_options *options)
{
    return options->is_once ? 1 : options->round_count;
}

/* These fill a struct collector_options. parse_flags and retention_flags fill parts of `ingest`. */
extern const struct flag collector_flags[], collector_release_flags[], collector_access_flags[];

/* int64_t: a duration that can be an interval or a timeout. */
flag_parser flag_parse_period;

/* A target has gone down after this many failed scrapes in a row. */
enum { COLLECTOR_DOWN_COUNT = 3 };
