/* Where a job's targets come from. Every kind of provider has parts (a file, a DNS name, a
 * namespace) that are read one by one, so that a part which fails keeps its last targets and harms
 * no other.
 */
#pragma once

#include "base/http.h"
#include "collector/config/fields.h"

/* Each has __address__. */
typedef VECTOR(label_list) address_list;

struct provider_part {
    const char *name; /* unique within its provider, and without secrets */
    uint64_t version; /* if not 0, the part is read again only when this changes */
};
typedef VECTOR(struct provider_part) provider_parts;

struct provider {
    const struct provider_type *type;
    const void *settings; /* the type's own */
    int64_t refresh_ns;   /* 0 for never */
};
typedef VECTOR(struct provider) provider_list;

struct provider_type {
    const char *name;
    bool is_local; /* needs no network */
    provider_parts (*list)(struct arena *arena, const struct provider *provider);

    /* *out lives as long as `arena`, and points into nothing else. */
    struct error *(*read)(struct arena *arena, const struct provider *provider, const char *part,
                          const atomic_bool *is_cancelled, address_list *out);

    /* Optional: adds what the settings name and is not there. It may appear later. */
    void (*find_missing)(struct arena *arena, const struct provider *provider, text_vector *out);
};

/* The files of these providers that are not there. */
text_vector providers_find_missing(struct arena *arena, const provider_list *providers);

/* The keys of a job that add to its provider_list. */
extern const struct field provider_fields[];

/* Each adds one provider to a provider_list. */
field_reader provider_read_file, provider_read_http, provider_read_dns, provider_read_kubernetes;

/* Parts with these names, and no versions. */
provider_parts provider_parts_named(struct arena *arena, const char *const *names, size_t count);

/* Reads [{targets, labels}...], the document of static, file and HTTP providers. Each address also
 * gets the label `key`, unless that is NULL. Copies every string. */
MUST_USE struct error *provider_read_groups(struct arena *arena, const struct node *groups,
                                            const char *key, const char *text, address_list *out);
