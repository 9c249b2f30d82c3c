/* The start of every report: some sides, read for one metric, under one set of names. */
#pragma once

#include "diff/names/name_table.h"
#include "diff/side/side.h"

struct input_side {
    struct side *side;
    const struct side_data *side_data;
    VECTOR(const struct series_data *) series_data; /* the processes that count */
    double scale;                                   /* 1, unless --normalize */
    const double *site_means;                       /* the mean per process of each site, scaled */
    double unfiltered_total;
    struct side_summary summary; /* its total is after filters; NAN without series */
};

struct inputs {
    struct arena *arena;
    const struct diff_options *options;
    struct measure measure;
    enum temporality temporality; /* of the metric on the newest side */
    bool is_rate;
    struct input_side *sides; /* oldest first */
    size_t side_count;
    struct name_table name_table;
    text_vector warnings;                  /* about the choice of metric */
    const struct calibration *calibration; /* or NULL; see diff/stats/calibration.h */
    int64_t like_age_ns;                   /* one side was cut to this age; or 0 */
    bool has_cut_newer;                    /* it was the newer side */
    bool has_unlike_ages;                  /* and that could not be done */
};

struct inputs_plan {
    enum row_key default_by;
    size_t observation_count;                   /* as in struct read_plan; 0 for the default */
    size_t row_budget;                          /* for each side; 0 for the default */
    bool wants_rate;                            /* even if no process here has several snapshots */
    size_t process_budget, least_process_count; /* as in struct read_budget; 0 for the default */
};

/* For a metric of which only rough means are wanted: the ends of each range, in a sample of the
 * processes. */
#define INPUTS_PLAN_MEANS_ONLY ((struct inputs_plan){BY_OWNER, 1, 300000})

MUST_USE struct error *inputs_open(struct arena *arena, struct side *const *sides, size_t count,
                                   const struct diff_options *options, struct inputs_plan plan,
                                   struct inputs *out);

/* Inputs of another metric of the same sides, by owner, which shares what was read where it can.
 * Fails with ERROR_NOT_FOUND if a side lacks the metric. */
MUST_USE struct error *inputs_derive(const struct inputs *inputs, const char *kind,
                                     const char *metric, struct inputs_plan plan,
                                     struct inputs *out);

/* Multiplies a side's values. */
void inputs_scale(struct inputs *inputs, size_t side, double factor);

/* Of a side's selector and the metric. */
#define NO_RATE_FORMAT \
    "%s gives no rate of %s: that takes two snapshots of one process, with a change between them"

/* For a report that has no way to say "unknown". Fails with ERROR_NOT_FOUND if a side gives no
 * rate. */
MUST_USE struct error *inputs_need_values(const struct inputs *inputs);
