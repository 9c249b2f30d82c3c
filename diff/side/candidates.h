/* The services and releases that a store has to choose from, and the errors that list them. */
#pragma once

#include "store/store.h"

/* Fails with ERROR_NOT_FOUND unless the store has a service of that name. Accepts NULL. */
MUST_USE struct error *candidates_check_service(struct arena *arena, struct store *store,
                                                const char *service);

MUST_USE struct error *candidates_list_services(struct arena *arena, struct store *store,
                                                text_vector *out);

/* The services that have a release of that name. */
text_vector candidates_with_release(struct arena *arena, const release_list *releases,
                                    const char *name);

/* The only candidate, or else `likely` (which may be NULL) if it is one. Otherwise fails with
 * ERROR_USAGE, saying how to write `side`; or with ERROR_NOT_FOUND if there is none. */
MUST_USE struct error *candidates_settle_service(struct arena *arena, const text_vector *candidates,
                                                 const char *likely, const char *side,
                                                 const char **out);

/* The ERROR_NOT_FOUND for a release that is not among `known`. */
MUST_USE struct error *candidates_unknown_release(struct arena *arena, const char *name,
                                                  const release_list *known);
