/* The alerts that fire, as one look at the store found them and changes them. A change and its
 * notifications are one transaction, so no crash comes between the two. */
#pragma once

#include "base/map.h"
#include "server/alerts/receiver.h"
#include "store/alerts.h"

struct ledger_entry {
    struct alert alert; /* as last seen firing; ALERT_RESOLVED once it has ended */
    int64_t since_unix_ns;
    text_vector told; /* the names of receivers */
};

struct ledger {
    struct arena arena;
    struct store *store;
    const receiver_list *receivers;
    struct interner keys;
    VECTOR(struct ledger_entry *) entries; /* by the index of their key */
};

/* Fills in a ledger that has only its store and its receivers. */
MUST_USE struct error *ledger_read(struct ledger *ledger);

/* For SCOPED. */
void ledger_release(struct ledger *ledger);

/* NULL unless that alert fires. */
const struct ledger_entry *ledger_find(struct ledger *ledger, const struct alert *alert);

/* Records what differs, and notifies the receivers that do not know it. An alert that fires for
 * another release begins anew. */
MUST_USE struct error *ledger_note(struct ledger *ledger, const struct alert *alert);

/* False for NULL. */
bool ledger_was_told(const struct ledger_entry *entry, const struct alert_receiver *receiver);
