/* Makes one name of those that share a stable form. A function can have many on each side: one for
 * every line that was sampled, or for every process. After an edit they overlap, too, with line 11
 * now where line 10 was. So, unlike renames.h, this also merges names that are on both sides. */
#pragma once

#include "base/map.h"

/* What a name was on the oldest side that had it. */
struct former_name {
    const char *name, *rule; /* NULL if it was never renamed */
    const char *current_name;
};

/* The names that one side uses. */
struct name_list {
    const uint32_t *names; /* may repeat */
    size_t count;
};

/* The stable forms of these names, which the next function needs among them. */
text_vector names_stable_forms(struct arena *arena, const struct interner *names);

/* Maps each name to the one that stands for it, and fills `former`; or gives NULL if nothing
 * changes. Names that are on every side stay apart. Where no side has more than one name of a form,
 * the newest stands for them, and otherwise the form itself. */
const uint32_t *names_merge_unstable(struct arena *arena, const struct interner *names,
                                     const struct name_list *sides, size_t side_count,
                                     struct former_name *former);
