/* The call tree of a V8 profile. Files nest it under "head", or list it in "nodes" with ids; both
 * become one array in which a node knows its parent. */
#pragma once

#include "base/json.h"
#include "profile/builder.h"
#include "profile/id_table.h"

struct v8_node {
    const json_t *json;
    uint32_t parent; /* or NO_INDEX */
    uint32_t frame;
};

/* Lives in the builder's scratch arena, and borrows from the document. */
struct v8_tree {
    VECTOR(struct v8_node) nodes;
    struct id_table ids; /* filled by v8_tree_index() */
};

MUST_USE struct error *v8_tree_read(struct builder *builder, const json_t *document,
                                    struct v8_tree *out);

/* Makes v8_tree_find() work; calling it again is harmless. */
MUST_USE struct error *v8_tree_index(struct builder *builder, struct v8_tree *tree);
MUST_USE struct error *v8_tree_find(const struct v8_tree *tree, const json_t *id, uint32_t *out);

/* Adds a site for the path to a node, without "(root)", which is no call. */
MUST_USE struct error *v8_tree_add_site(struct builder *builder, const struct v8_tree *tree,
                                        uint32_t node, const int64_t *values);
