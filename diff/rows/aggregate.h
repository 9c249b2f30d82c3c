/* From the values of sites to sums for row keys, with their sampling variance. That variance is
 * linear in a site's value once its object size and the period are known, so it is computed here
 * and never stored. */
#pragma once

#include "store/store.h"

/* Where a metric is in a series, and how it was sampled. */
struct columns {
    uint32_t value, objects; /* positions, or NO_INDEX */
    uint32_t allocated;      /* the counter beside a level: alloc_space for inuse_space */
    enum temporality temporality;
    bool is_filled; /* the series has the metric and it was read */
    enum {
        SAMPLED_EXACTLY,
        SAMPLED_BY_BYTES,
        SAMPLED_OBJECTS,
        SAMPLED_BY_TICKS,
        SAMPLED_WAITS
    } sampling;
    double period; /* in bytes for the first two that are sampled, otherwise in the metric's unit */
    double quantum; /* the least that sampling can see, in the metric's unit */
};

struct columns columns_find(const struct series_data *data, const char *metric);

/* Whether the value is the growth of a counter between observations. */
static inline bool columns_are_differenced(const struct columns *columns, bool is_rate)
{
    return is_rate && columns->temporality == TEMPORALITY_COUNTER;
}

static inline int64_t series_length_ns(const struct series_data *data)
{
    return data->observations[data->observation_count - 1].time_unix_ns -
           data->observations[0].time_unix_ns;
}

/* What a series' summed values are divided by: seconds for a rate, otherwise snapshots. */
double series_weight(const struct series_data *data, const struct columns *columns, bool is_rate);

/* The same for one observation; for a counter's rate, since the one before. */
double observation_weight(const struct series_data *data, size_t index,
                          const struct columns *columns, bool is_rate);

/* Adds `share` times the series' mean or rate of each site to `means`. */
void series_add_site_means(const struct series_data *data, const char *metric, bool is_rate,
                           double share, double *means);

/* Every site that is not dropped adds to KEY_TOTAL, and, unless it is the profiler's own, to
 * KEY_JUDGED. Rows begin at FIRST_ROW_KEY. */
enum { KEY_TOTAL, KEY_JUDGED, FIRST_ROW_KEY };

struct site_groups {
    const uint32_t *site_keys; /* NO_INDEX for a site that does not count */
    size_t key_count;
    uint32_t unjudged_key; /* or NO_INDEX */
    /* Or NULL. For each key, further keys that its sites count in, as a site does in every function
     * on its stack. Those have no sites of their own. */
    const index_vector *enclosing_keys;
};

struct row_sum {
    double value, variance, objects;
    double allocated, allocated_variance;
};

/* A sum for each key, and the keys that any observation so far has touched. */
struct row_sums {
    struct row_sum *of;
    uint32_t *keys;
    size_t count;
    bool *is_listed;
};

struct row_sums row_sums_new(struct arena *arena, size_t key_count);

/* Zeroes the sums; `forgets` empties the list of keys too. */
void row_sums_clear(struct row_sums *row_sums, bool forgets);

/* With map->enclosing_keys, clear the sums between observations. */
void row_sums_add(struct row_sums *row_sums, const struct stack_table *stack_table,
                  const struct series_data *data, size_t observation, const struct columns *columns,
                  const struct site_groups *map);
