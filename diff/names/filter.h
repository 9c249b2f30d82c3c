/* pprof's filters and our transforms. Each pattern is matched once for each function and mapping,
 * and stacks are then cut by those bits. */
#pragma once

#include "diff/options.h"

struct filter;

/* For use on these stack tables, whose names a pattern may be one of. */
MUST_USE struct error *filter_compile(struct arena *arena, const struct filter_options *options,
                                      const struct stack_table *const *stack_tables, size_t count,
                                      struct filter **out);

/* Whether these options can drop a sample, so that the total is no longer the whole program's. */
bool filter_drops_samples(const struct filter_options *options);

/* A function's name after the transforms; "" if they remove it. */
const char *filter_rename(struct arena *arena, struct filter *filter, const char *name);

/* The depth of a site that a filter dropped. */
#define DROPPED_DEPTH UINT32_MAX

/* The stack table's sites with their stacks cut. `names` has filter_rename() of each function. */
MUST_USE struct error *filter_apply(struct arena *arena, struct filter *filter,
                                    const struct stack_table *stack_table, const char *const *names,
                                    const struct site **out);
