/* The alert `dark`: an instance that answers with no profile. */
#pragma once

#include "server/alerts/ledger.h"

/* The instances that this collector has seen down. Start with {0}. */
struct target_watch {
    struct arena arena;
    struct interner down;
};

/* `endpoints` are those that are polled now. `is_settled` says that discovery has had its time. */
MUST_USE struct error *target_watch_look(struct target_watch *watch, const target_list *endpoints,
                                         const char *external_url, bool is_settled,
                                         struct ledger *ledger);
