/* Gives the frames of several sides one set of names: transformed, paired with what they became on
 * the newest side, and numbered, so that everything later compares integers. */
#pragma once

#include "base/map.h"
#include "diff/names/filter.h"
#include "diff/names/merging.h"

struct named_side {
    const struct stack_table *stack_table;
    const struct site *sites;       /* the stack table's, cut by the filters; see DROPPED_DEPTH */
    const uint32_t *function_names; /* before pairing */
    uint32_t *frame_names;          /* after pairing */
    uint8_t *frame_classes;         /* of its name and its library: enum symbol_class */
};

struct name_table {
    struct interner names;
    const uint8_t *classes;     /* of each name: enum symbol_class */
    struct former_name *former; /* of each name */
    struct named_side *sides;
    size_t side_count;
    bool has_entries; /* some name is a SYMBOL_ENTRY */
};

/* `stack_tables` are oldest first. */
MUST_USE struct error *name_table_build(struct arena *arena,
                                        const struct stack_table *const *stack_tables, size_t count,
                                        const struct diff_options *options, struct name_table *out);

/* Pairs each side's names with the next side's. Returns, for each side, an array that maps a name
 * to what it is called in the end, and fills `former`, which has room for every name. */
uint32_t **names_follow(struct arena *arena, const struct interner *names,
                        const struct name_list *sides, size_t side_count,
                        struct former_name *former);

/* The position in the site's stack of its first frame outside the standard library, else of its
 * first outside the runtime, else 0. What a native allocator or profiler calls is passed over. */
uint32_t name_table_find_owner(const struct name_table *name_table, size_t side,
                               const struct site *site);

/* The traits of all the frames of a site together. */
unsigned name_table_site_classes(const struct name_table *name_table, size_t side,
                                 const struct site *site);
