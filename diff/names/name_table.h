/* Gives the frames of several sides one set of names: transformed, paired with what they became on
 * the newest side, and numbered, so that everything later compares integers. */
#pragma once

#include "base/map.h"
#include "diff/names/filter.h"

struct named_side {
    const struct catalog *catalog;
    const struct site *sites;       /* the catalog's, cut by the filters; see DROPPED_DEPTH */
    const uint32_t *function_names; /* before pairing */
    uint32_t *frame_names;          /* after pairing */
};

/* What a name was on the oldest side that had it. */
struct former_name {
    const char *name, *rule; /* NULL if it was never renamed */
    const char *current_name;
};

struct naming {
    struct interner names;
    const uint8_t *traits;      /* of each name: enum symbol_trait */
    struct former_name *former; /* of each name */
    struct named_side *sides;
    size_t side_count;
};

/* `catalogs` are oldest first. */
MUST_USE struct error *naming_build(struct arena *arena, const struct catalog *const *catalogs,
                                    size_t count, const struct diff_options *options,
                                    struct naming *out);

/* The names that one side uses. */
struct name_list {
    const uint32_t *names; /* may repeat */
    size_t count;
};

/* Pairs each side's names with the next side's. Returns, for each side, an array that maps a name
 * to what it is called in the end, and fills `former`, which has room for every name. */
uint32_t **names_follow(struct arena *arena, const struct interner *names,
                        const struct name_list *sides, size_t side_count,
                        struct former_name *former);

/* The position in the site's stack of its first frame outside the standard library, else of its
 * first outside the runtime, else 0. */
uint32_t naming_find_owner(const struct naming *naming, size_t side, const struct site *site);

/* The traits of all the frames of a site together. */
unsigned naming_site_traits(const struct naming *naming, size_t side, const struct site *site);
