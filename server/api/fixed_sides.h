/* The one or two sides that `view` was started on. A client may choose among them but never name
 * another. Standard input, pipes and URLs are read once, at the start, and kept in memory: they
 * cannot be read again, and no request may make the server fetch anything. */
#pragma once

#include "server/api/query.h"

struct view_side {
    const char *name;    /* as the user wrote it */
    const char *operand; /* the same, or the path of the copy */
    int copy_descriptor; /* or -1 */
};

struct view {
    struct view_side sides[2];
    size_t side_count;
    const char *db, *service; /* for stored sides; or NULL */
};

/* Adds a side, and fails if it cannot be reported on. */
MUST_USE struct error *view_add_side(struct arena *arena, struct view *view, const char *name,
                                     const struct parse_options *parse);

/* Replaces the query's sides by the view's own, and lets its request read them. A side that the
 * client gave must be the name of one of them. */
MUST_USE struct error *view_bind(struct arena *arena, const struct view *view,
                                 const struct query_shape *shape, struct query *query);

/* Makes a result speak of the sides by their names, and not of their copies. */
void view_restore_names(struct arena *arena, const struct view *view, struct result *result);

/* For SCOPED too. */
void view_release(struct view *view);
