/* The store's series as Pyroscope's clients see them: one for each profile type, which is a kind
 * and a metric, and picked by selectors over their labels. */
#pragma once

#include "store/store.h"
#include "store/window.h"

/* One call of a method. The store is within a read transaction. */
struct querier_call {
    struct arena *arena;
    struct store *store;
    int64_t now_unix_ns;
};

struct profile_type {
    const char *id; /* the five below, joined by colons */
    const char *name, *sample_type, *sample_unit, *period_type, *period_unit;
};

struct typed_series {
    const struct series *series;
    struct profile_type type;
    uint32_t column;
    double factor; /* from the column's unit to the type's */
    enum temporality temporality;
    struct label_set labels; /* sorted, and valid UTF-8 */

    /* Set by selection_of_type(). */
    int64_t interval_ns; /* the mean time between its snapshots */
    struct window life;  /* when its process ran, as far as the snapshots show */
};
typedef VECTOR(struct typed_series) selection;

/* A start or an end of 0 is open. Fails with ERROR_USAGE. */
MUST_USE struct error *window_of_request(int64_t start_ms, int64_t end_ms, struct window *out);

/* The series of any type that have a snapshot in the window and match one of the selectors, if
 * there are any. */
MUST_USE struct error *selection_list(const struct querier_call *call, char *const *selectors,
                                      size_t selector_count, struct window window, selection *out);

/* The series of one type that match the selector, and whose processes ran in the window. */
MUST_USE struct error *selection_of_type(const struct querier_call *call, const char *type_id,
                                         const char *selector, struct window window,
                                         selection *out);

/* Fails with ERROR_USAGE. */
MUST_USE struct error *profile_type_parse(struct arena *arena, const char *id,
                                          struct profile_type *out);
