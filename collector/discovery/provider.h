/* Where a job's targets come from. Every kind of source has parts (a file, a DNS name, a namespace)
 * that are read one by one, so that a part which fails keeps its last targets and harms no other.
 */
#pragma once

#include "base/http.h"
#include "collector/config/fields.h"

/* Each has __address__. */
typedef VECTOR(label_list) address_list;

struct source_part {
    const char *name; /* unique within its source, and without secrets */
    uint64_t version; /* if not 0, the part is read again only when this changes */
};
typedef VECTOR(struct source_part) source_parts;

struct source {
    const struct source_type *type;
    const void *settings; /* the type's own */
    int64_t refresh_ns;   /* 0 for never */
};
typedef VECTOR(struct source) source_list;

struct source_type {
    const char *name;
    bool is_local; /* needs no network */
    source_parts (*list)(struct arena *arena, const struct source *source);

    /* *out lives as long as `arena`, and points into nothing else. */
    struct error *(*read)(struct arena *arena, const struct source *source, const char *part,
                          const atomic_bool *is_cancelled, address_list *out);
};

/* The keys of a job that add to its source_list. */
extern const struct field source_fields[];

/* Each adds one source to a source_list. */
field_reader source_read_file, source_read_http, source_read_dns, source_read_kubernetes;

/* Parts with these names, and no versions. */
source_parts source_parts_named(struct arena *arena, const char *const *names, size_t count);

/* Reads [{targets, labels}...], the document of static, file and HTTP sources. Each address also
 * gets the label `key`, unless that is NULL. Copies every string. */
MUST_USE struct error *source_read_groups(struct arena *arena, const struct node *groups,
                                          const char *key, const char *text, address_list *out);
