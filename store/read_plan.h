/* How a range of a series becomes observations: the rules behind store_read(). An engine finds the
 * snapshots and sums that it has, in whatever way is cheap for it, and every choice among them is
 * made here. The choices depend on the snapshots' times alone, never on how they are stored, so
 * every engine and every order of arrival gives the same observations. */
#pragma once

#include "store/rows.h"
#include "store/store.h"
#include "store/time_stats.h"

enum read_method {
    READ_NONE,    /* not chosen yet */
    READ_NEAREST, /* nothing is fresh: the last snapshot by the window's end */
    READ_EACH,    /* every fresh snapshot */
    READ_POINTS,  /* a few of them, for their counters; if there are none, then slices */
    READ_SLICES,  /* a few sums, without counters */
};

/* For a window that holds `time_stats`, of which some survives only in sums if `is_downsampled`. */
enum read_method read_method_choose(const struct read_plan *plan,
                                    const struct sample_types *sample_types,
                                    const struct time_stats *time_stats, bool is_downsampled);

/* Says which columns the series has, if it is read that way. */
void series_set_method(struct series_data *data, enum read_method method);

/* Even steps towards the last fresh snapshot. The points are the first fresh snapshot of `rest`,
 * again and again until there is none, and that last one. */
struct sample_points {
    struct window rest;
    int64_t mark_unix_ns, width_ns;
    size_t left_count;
};

struct sample_points sample_points_plan(const struct read_plan *plan, int64_t first_unix_ns,
                                        int64_t last_unix_ns);

/* Moves `rest` past a point that was found in it. After the last step it is empty. */
void sample_points_advance(struct sample_points *sample_points, int64_t point_unix_ns);

/* Their cuts fall on whole days or hours where a range is long enough, so that rollups fit between
 * them. {0} is no cut at all. */
struct slices {
    int64_t origin_unix_ns, width_ns;
    size_t count;
};

/* From as many as the plan wants to twice that, unless the snapshots span fewer nanoseconds. */
struct slices slices_plan(const struct read_plan *plan, const struct time_stats *time_stats);

/* No more than `max_count`, and mostly at least half as many. */
struct slices slices_at_most(size_t max_count, const struct time_stats *time_stats);

/* Every time is a slice of its own. */
#define SLICES_OF_EACH_TIME ((struct slices){.width_ns = 1, .count = SIZE_MAX})

/* The slice that a snapshot or a sum counts in. The first and the last take in whatever lies beyond
 * them. */
size_t slices_find(const struct slices *slices, const struct time_stats *piece);

/* Whether a sum can stand for its snapshots: neither the window nor the slices cut it. */
bool sum_fits(const struct time_stats *sum, struct window window, const struct slices *slices);

/* A sum whose snapshots are gone cannot be cut. It counts whole in a window, or not at all. */
bool downsampled_sum_counts(const struct time_stats *sum, struct window window);

/* Its time and counts, without rows yet. */
struct observation observation_of(const struct time_stats *time_stats);

/* Gives the place in the answer's stack table of a site that an engine knows by `id`. */
typedef struct error *site_finder(void *context, int64_t id, uint32_t *out);

/* Gives it the rows that are not all zero, in their order. */
MUST_USE struct error *observation_fill(struct observation *observation, struct arena *arena,
                                        const struct rows *rows, site_finder *find, void *context);
