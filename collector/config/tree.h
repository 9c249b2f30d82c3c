/* YAML or JSON as one kind of tree, with lines for error messages. Aliases and merge keys are
 * resolved, and a key that is given twice is refused. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

enum { TREE_LIMIT_BYTES = 16 * MIB };

enum node_type { NODE_NULL, NODE_SCALAR, NODE_LIST, NODE_MAPPING };

struct node {
    enum node_type type;
    size_t line;                       /* 0 if unknown */
    const char *text;                  /* of a scalar; otherwise "" */
    VECTOR(const struct node *) items; /* of a mapping: keys and values in turn */
    size_t weight;                     /* the nodes in it, with aliases expanded */
};

/* These fail with ERROR_BAD_INPUT and the line, or ERROR_TOO_LARGE. Empty YAML is NODE_NULL. */
MUST_USE struct error *tree_parse_yaml(struct arena *arena, const char *text,
                                       const struct node **out);
MUST_USE struct error *tree_parse_json(struct arena *arena, struct bytes text,
                                       const struct node **out);

/* A mapping's value. A NODE_NULL stands in for one that is absent, so calls can be chained. */
const struct node *node_get(const struct node *mapping, const char *key);

/* ERROR_BAD_INPUT, at the node's line. */
MUST_USE PRINTF(2, 3) struct error *node_error(const struct node *node, const char *format, ...);

/* Puts the node's line in front of an error from elsewhere. Accepts NULL. */
MUST_USE struct error *node_blame(const struct node *node, struct error *error);
