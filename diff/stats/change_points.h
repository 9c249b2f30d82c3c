/* The release at which a row moved to another level. Pooling the releases on either side of it
 * finds steps that are too small to see between two neighbours. */
#pragma once

#include "diff/rows/rename_history.h"
#include "diff/stats/comparison.h"

/* What is kept of each release: sums over its processes. */
struct step_sums {
    struct arena *arena;
    size_t release_count;
    VECTOR(struct moments *) of; /* each key of the lineage: NULL, or release_count + 1 of them */
    size_t *process_counts;      /* before each release; release_count + 1 */
};

struct step_sums step_sums_new(struct arena *arena, size_t release_count);

/* Adds the releases in order. The processes are folded by a lineage_map(). */
void step_sums_add(struct step_sums *sums, size_t release, const process_list *processes);

/* `ends` is of the first release and the last; only its model and floor are used. Uses up the sums,
 * and fills service->steps, the largest first. */
void steps_find(struct step_sums *sums, const struct lineage *lineage, const struct contrast *ends,
                size_t top_count, struct history_service *service);
