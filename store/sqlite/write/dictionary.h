/* From a profile's stack table to the store's dictionaries. A site is looked up by its content
 * hash, first in memory, so a profile whose sites are known costs no SQL at all. */
#pragma once

#include "store/content_hash.h"
#include "store/sqlite/sqlite_store.h"

/* The profile's values by stored site, adding the sites that are new, and the hash of the values.
 */
MUST_USE struct error *dictionary_translate(struct sqlite_store *db, struct arena *arena,
                                            const struct profile *profile,
                                            const struct content_hashes *content, struct rows *out,
                                            uint64_t *out_hash);
