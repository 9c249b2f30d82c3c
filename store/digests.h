/* A digest is what `history` has worked out about one release, kept so that it need not read the
 * release again. Its key and its content mean nothing to the store, which drops it with its
 * release. Only a store in a file has digests. */
#pragma once

#include "store/store.h"

struct digest {
    const char *release;
    uint64_t key;
    struct bytes content;
};
typedef VECTOR(struct digest) digest_list;

/* In no order. A cluster has none. */
MUST_USE struct error *store_list_digests(struct store *store, struct arena *arena,
                                          const char *service, digest_list *out);

/* Replaces those of the same releases, in a write transaction of its own. */
MUST_USE struct error *store_put_digests(struct store *store, const char *service,
                                         const digest_list *digests);
