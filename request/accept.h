/* `accept`: someone's word that a release's rises are meant. */
#pragma once

#include "base/flags.h"
#include "store/store.h"

struct accept_request {
    const char *release; /* its name, `SERVICE@NAME`, or `current`; set by the caller */
    const char *service, *reason, *signals;
    bool is_undone;
};

/* Fills a struct accept_request. */
extern const struct flag accept_flags[];

/* Records or withdraws the acceptance, and says in a sentence what it did. */
MUST_USE struct error *accept_run(struct arena *arena, struct store *store,
                                  const struct accept_request *request, const char **out);
