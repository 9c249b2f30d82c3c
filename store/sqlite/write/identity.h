/* Who a profile came from: its instance, its binary and the rest of its identity. */
#pragma once

#include "store/content_hash.h"
#include "store/sqlite/records.h"

/* The release that the origin states, as against one that its transport found; or NULL. */
const char *origin_release_label(const struct origin *origin);

MUST_USE struct error *instance_intern(struct sqlite_store *db, const struct origin *origin,
                                       int64_t *out_id);

/* The identity of a profile. Its binary is added if it is new; `likely_executable`, which may be 0,
 * is taken unless the profile rules it out. */
MUST_USE struct error *identity_of_profile(struct sqlite_store *db, struct arena *arena,
                                           const struct origin *origin,
                                           const struct content_hashes *content, const char *kind,
                                           int64_t likely_executable, struct process_identity *out);

MUST_USE struct error *identity_intern(struct sqlite_store *db, int64_t instance,
                                       const struct process_identity *identity, int64_t *out_id);
MUST_USE struct error *identity_load(struct sqlite_store *db, struct arena *arena, int64_t id,
                                     struct process_identity *out);
