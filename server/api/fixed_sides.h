/* The one or two sides that `fixed_sides` was started on. A client may choose among them but never
 * name another. Standard input, pipes and URLs are read once, at the start, and kept in memory:
 * they cannot be read again, and no request may make the server fetch anything. */
#pragma once

#include "server/api/query.h"

struct fixed_side {
    const char *name;    /* as the user wrote it */
    const char *operand; /* the same, or the path of the copy */
    int copy_descriptor; /* or -1 */
};

struct fixed_sides {
    struct fixed_side sides[2];
    size_t side_count;
    const char *db, *service; /* for stored sides; or NULL */
};

/* Adds a side, and fails if it cannot be reported on. */
MUST_USE struct error *fixed_sides_add(struct arena *arena, struct fixed_sides *fixed_sides,
                                       const char *name, const struct parse_options *parse);

/* Replaces the query's sides by the view's own, and lets its request read them. A side that the
 * client gave must be the name of one of them. */
MUST_USE struct error *fixed_sides_bind(struct arena *arena, const struct fixed_sides *fixed_sides,
                                        const struct query_shape *shape, struct api_query *query);

/* Makes a result speak of the sides by their names, and not of their copies. */
void fixed_sides_restore_names(struct arena *arena, const struct fixed_sides *fixed_sides,
                               struct result *result);

/* For SCOPED too. */
void fixed_sides_release(struct fixed_sides *fixed_sides);
