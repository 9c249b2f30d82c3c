/* The methods of the querier service, apart from HTTP. Each takes and gives messages of
 * proto/querier.proto; the table in querier.c says which. */
#pragma once

#include "base/map.h"
#include "proto/querier.pb-c.h"
#include "server/querier/selection.h"

/* `out` is a new message, whose parts go into the call's arena. */
typedef struct error *querier_method(const struct querier_call *call, const void *request,
                                     void *out);

/* listings.c */
querier_method querier_profile_types, querier_label_names, querier_label_values, querier_label_sets,
    querier_stats;

/* time_series.c */
querier_method querier_time_series;

/* stacks.c */
querier_method querier_stacks, querier_diff, querier_profile;

/* The series of a selection, grouped by some of their labels. */
struct label_groups {
    Querier__V1__LabelSet **sets; /* sorted */
    size_t count;
    uint32_t *of_series;
};

/* `names` is NULL for all labels. */
struct label_groups label_groups_of(struct arena *arena, const selection *selected,
                                    const text_vector *names);
