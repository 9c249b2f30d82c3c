/* The release at which a row moved to another level. Pooling the releases on either side of it
 * finds steps that are too small to see between two neighbours. */
#pragma once

#include "diff/rows/rename_history.h"
#include "diff/stats/comparison.h"

/* What is kept of each release: sums over its processes. */
struct change_point_sums {
    struct arena *arena;
    size_t release_count;
    VECTOR(struct moments *)
    of;                     /* each key of the rename history: NULL, or release_count + 1 of them */
    size_t *process_counts; /* before each release; release_count + 1 */
};

struct change_point_sums change_point_sums_new(struct arena *arena, size_t release_count);

/* Adds the releases in order. The processes are grouped by a rename_history_map(). */
void change_point_sums_add(struct change_point_sums *sums, size_t release,
                           const process_list *processes);

/* `ends` is of the first release and the last; only its model and min_change are used. Uses up the
 * sums, and fills service->change_points, the largest first. */
void change_points_find(struct change_point_sums *sums, const struct rename_history *rename_history,
                        const struct comparison *ends, size_t top_count,
                        struct history_service *service);
