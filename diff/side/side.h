/* One side of a question, and what is read of it. A side is either ranges of a store (a directory
 * of profiles is a scratch store) or data that are already in memory (one profile, a saved
 * baseline).
 */
#pragma once

#include "diff/options.h"
#include "diff/side/sampling.h"
#include "diff/side/selector.h"

typedef VECTOR(struct series_range) range_list;

/* A range of all that was listed of each series, or of those of `release` unless that is NULL.
 * `snapshot` is as in struct series_range. */
range_list ranges_of(struct arena *arena, const series_list *series, const char *release,
                     int64_t snapshot);

/* Keeps at most `count` ranges, evenly spread through the list. */
void ranges_keep_evenly(range_list *ranges, size_t count);

struct side_data {
    struct dataset dataset;
    const struct gauge_set *gauges; /* one for each series, or NULL */
    struct side_summary summary;    /* but for its total */
    size_t unread_count;            /* processes left out to bound the work */
};

struct side {
    const char *selector, *description;
    const char *lasting_selector; /* as in its summary */
    struct store *store;          /* NULL if `side_data` hold all there is */
    range_list ranges;            /* of every kind */
    bool is_stored;               /* of the user's store, so it has a service and releases */
    bool has_known_kinds; /* otherwise it has one guessed kind, and is whichever is asked for */
    bool has_whole_lives; /* no window or snapshot was asked for, so it may be cut to a like age */
    bool means_now;       /* it is `current`, or only matchers, so its data should be recent */
    int64_t max_age_ns;   /* leave out what its processes did when older than this; or 0 */
    const struct selector *selector_parts; /* of a stored side; or NULL */
    series_list service_series;            /* all of its service's, if they are at hand; or empty */

    /* Of levels and of counters, which may be one reading. With a store, the last ones made. */
    const struct side_data *side_data[2];
    uint64_t side_data_keys[2];
    struct measured_snapshot measured;
    struct arena *arena; /* holds them */
};

/* Ranges of the user's store, described by the selector. What is read goes into `arena`. */
struct side side_of_store(struct arena *arena, struct store *store, const char *selector,
                          range_list ranges);

/* The side keeps pointers into the profile. */
void side_from_profile(struct arena *arena, const struct profile *profile, const char *selector,
                       struct side *out);

/* A side without a store, from its data of levels and of counters. */
void side_from_data(struct arena *arena, const struct side_data *levels,
                    const struct side_data *counters, struct side *out);

struct side_query {
    const char *kind, *metric;
    int64_t warmup_ns;        /* negative for the default rule */
    int64_t max_age_ns;       /* leave out what processes did when older than this; or 0 */
    size_t observation_count; /* as in struct read_plan */
    struct read_budget budget;
};

/* With the few observations that a mean and its fluctuation need, and a budget of about 50 MiB. */
struct side_query side_query_new(const char *kind, const char *metric, int64_t warmup_ns);

/* Without reading anything, so it has no total. */
struct side_summary side_summarize(const struct side *side);

/* The part of a process's life that the statistics use. It may be empty. */
struct series_range side_settled_range(const struct side *side, struct series_range range,
                                       const struct side_query *query);

/* Whether a range of the side is of that kind, as far as is known, and has the metric. */
bool side_range_has(const struct side *side, const struct series_range *range, const char *kind,
                    const char *metric);

/* The time at which the summary of that metric will begin, found without reading. */
int64_t side_first_unix_ns(const struct side *side, const char *kind, const char *metric);

/* The greatest age at which the side saw a process that has that metric. NULL is any. */
int64_t side_oldest_age_ns(const struct side *side, const char *kind, const char *metric);

/* Whether some such process has enough snapshots up to that age to stand for the side. */
bool side_has_young_data(const struct side *side, const char *kind, const char *metric,
                         int64_t age_ns);

/* When a process's warm-up ends; `warmup_ns` is as in struct side_query. */
int64_t series_settled_unix_ns(const struct series *series, int64_t warmup_ns);

/* Some range must have the metric. *out lives as long as the side's arena. */
MUST_USE struct error *side_read(struct side *side, const struct side_query *query,
                                 const struct side_data **out);
