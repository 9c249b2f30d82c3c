/* Who a profile came from: its instance, its binary and the rest of its traits. */
#pragma once

#include "store/content_hash.h"
#include "store/sqlite/records.h"

/* The release that the origin states, as against one that its transport found; or NULL. */
const char *origin_release_label(const struct origin *origin);

MUST_USE struct error *instance_intern(struct database *db, const struct origin *origin,
                                       int64_t *out_id);

/* The traits of a profile. Its binary is added if it is new; `likely_executable`, which may be 0,
 * is taken unless the profile rules it out. */
MUST_USE struct error *traits_identify(struct database *db, struct arena *arena,
                                       const struct origin *origin, const struct content *content,
                                       const char *kind, int64_t likely_executable,
                                       struct traits *out);

MUST_USE struct error *traits_intern(struct database *db, int64_t instance,
                                     const struct traits *traits, int64_t *out_id);
MUST_USE struct error *traits_load(struct database *db, struct arena *arena, int64_t id,
                                   struct traits *out);
