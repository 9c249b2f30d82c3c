/* The last touches to an answer, which are the same whichever engine found it. */
#pragma once

#include "store/store.h"
#include "store/time_stats.h"

void series_set_time_stats(struct series *series, const struct time_stats *time_stats);

void series_sort(series_list *series);

/* Sorts them, oldest first. A count of 0 keeps all. */
void snapshots_keep_newest(snapshot_list *snapshots, size_t count);

/* Makes a binary the first of the mappings, as a profile has it. The texts are not copied. */
void stack_table_lead_with(struct arena *arena, struct stack_table *stack_table, const char *file,
                           const char *build_id);
