/* The last touches to an answer, which are the same whichever engine found it. */
#pragma once

#include "store/store.h"
#include "store/time_stats.h"

void series_set_extent(struct series *series, const struct extent *extent);

void series_sort(series_list *series);

/* Sorts them, oldest first. A count of 0 keeps all. */
void snapshots_keep_newest(snapshot_list *snapshots, size_t count);

/* Makes a binary the first of the mappings, as a profile has it. The texts are not copied. */
void catalog_lead_with(struct arena *arena, struct catalog *catalog, const char *file,
                       const char *build_id);
