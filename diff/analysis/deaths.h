/* Which processes of a service died. Every deploy and scale-down ends processes too, so an end is a
 * death only with evidence, which docs/memory.md lists. */
#pragma once

#include "diff/memory_results.h"
#include "diff/side/lives.h"

/* A process stands out from this many times the size of the others. */
#define OUTSIZE_RATIO 1.25

struct ending {
    struct death death;      /* but for what examining it adds */
    const struct life *life; /* NULL for a container that was never scraped */
};
typedef VECTOR(struct ending) ending_list;

struct death_search {
    struct store *store;
    const char *service;
    const life_list *lives; /* the service's */
    int64_t since_unix_ns;  /* or 0 */
    const struct diff_options *options;
};

/* Adds them to *out, in no order. */
MUST_USE struct error *deaths_find(struct arena *arena, const struct death_search *search,
                                   ending_list *out);

/* Newest first. */
void endings_sort(ending_list *endings);
