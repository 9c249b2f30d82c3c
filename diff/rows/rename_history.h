/* Follows some rows through the releases of a service, whatever they are called in each.
 *
 * Releases are read one at a time, to bound memory, so what a row is called in the end is known
 * only once all have been seen. A first pass therefore takes each name to be a row of its own.
 * Mostly no followed row was renamed, and that pass is the answer. */
#pragma once

#include "diff/rows/grouping.h"

/* The rows to follow: those that a pattern matches by name or by leaf, or those of one name. */
struct followed {
    const char *pattern, *name; /* both NULL for no choice */
};

struct rename_history {
    struct arena *arena;
    struct regex *pattern; /* or NULL */
    const char *pattern_text;
    struct interner pattern_names; /* the names that it has turned out to hold */
    bool has_late_pattern;         /* after some release was read, so another pass is needed */
    const char *name;
    enum row_key by;
    size_t release_count;
    struct interner names;
    VECTOR(struct rename_history_row) rows; /* one for each name */
    struct name_list *lists;                /* the names in each release */
    uint32_t **finals;                      /* as from names_follow(), after the first pass */
    size_t final_count;                     /* the names that those cover */
};

/* Fails with ERROR_USAGE for a bad pattern. */
MUST_USE struct error *rename_history_open(struct arena *arena, struct followed followed,
                                           enum row_key by, size_t release_count,
                                           struct rename_history *out);

/* Learns the names of a release from a grouping of it alone. */
void rename_history_learn(struct rename_history *rename_history, size_t release,
                          const struct grouping *grouping);

/* Drops the sites that are not followed, and returns whether any stay. The grouping's sides are the
 * releases from `oldest` to `newest`, of which only the two ends are needed. */
bool rename_history_keep(struct rename_history *rename_history, size_t oldest, size_t newest,
                         struct grouping *grouping);

/* For the sites of a side, keys that are the same in every release. */
struct site_groups rename_history_map(struct rename_history *rename_history, size_t release,
                                      const struct grouping *grouping, size_t side);

/* The newest name of such a key. */
const char *rename_history_name(const struct rename_history *rename_history, uint32_t key);

/* Ends the first pass. Returns whether a followed row was renamed, so that another is needed. */
bool rename_history_pair_renames(struct rename_history *rename_history);
