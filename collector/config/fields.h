/* Mappings read into structs by tables, as flags are. A table knows all its keys, so a misspelt one
 * is an error with a suggestion. No error quotes a value that might be a secret. */
#pragma once

#include "collector/config/oauth.h"
#include "collector/config/tree.h"
#include "collector/labels.h"

struct config_context {
    struct arena *arena;   /* for what is read; strings may also point into the document */
    const char *directory; /* of the file, with a final slash: paths are relative to it */
    oauth_grants *grants;  /* gets each oauth2 of a configuration; NULL for other documents */
};

struct config_context config_context_of_file(struct arena *arena, const char *path);

/* Stores a node in `field`. A null never reaches a reader: the field keeps its default. */
typedef struct error *field_reader(const struct config_context *context, const struct node *node,
                                   void *field);

/* A table ends with {0}. */
struct field {
    const char *key;
    field_reader *read; /* NULL for a key that is known but not supported */
    size_t offset;
    bool is_list;                 /* `read` gets each item, as from fields_read_each() */
    const struct field *included; /* in place of a key: the table of the struct at `offset` */
};

MUST_USE struct error *fields_read(const struct config_context *context, const struct node *mapping,
                                   const struct field *table, void *object);

/* Calls `read` on each item of a list, with the same `field`. A lone value is a list of one. */
MUST_USE struct error *fields_read_each(const struct config_context *context,
                                        const struct node *list, field_reader *read, void *field);

MUST_USE struct error *node_expect(const struct node *node, enum node_type type);

/* The position of the node's text in `choices`, which ends with NULL; case does not matter. */
MUST_USE struct error *node_choose(const struct node *node, const char *const *choices, int *out);

field_reader field_ignore;
field_reader field_read_text;          /* const char * */
field_reader field_read_optional;      /* const char *; an empty one keeps the default */
field_reader field_read_path;          /* the same, resolved against the file's directory */
field_reader field_read_texts;         /* text_vector */
field_reader field_read_bool;          /* bool */
field_reader field_read_count;         /* int64_t */
field_reader field_read_port;          /* const char * */
field_reader field_read_period;        /* int64_t, in nanoseconds; 0 keeps the default */
field_reader field_read_period_or_off; /* int64_t, as from period_or_off_parse() */
field_reader field_read_labels;        /* label_list */

/* Whether a duration can be an interval or a timeout. Fails with ERROR_USAGE. */
MUST_USE struct error *period_check(int64_t duration_ns);

enum { PERIOD_OFF = -1 };

/* Such a duration; or PERIOD_OFF for "off", "false" or 0. */
MUST_USE struct error *period_or_off_parse(const char *text, int64_t *out_ns);
