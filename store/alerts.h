/* The alerts that fire, and the notifications that wait for a receiver. Both are kept in the store
 * so that a restart repeats none and loses none. Their texts mean nothing to it. Only a store in a
 * file has them; a change needs a write transaction. */
#pragma once

#include "store/store.h"

struct alert_record {
    const char *key, *state;
    const char *document; /* or NULL */
};
typedef VECTOR(struct alert_record) alert_record_list;

/* By key. */
MUST_USE struct error *store_list_alerts(struct store *store, struct arena *arena,
                                         alert_record_list *out);

/* A state of "" forgets the alert. */
MUST_USE struct error *store_set_alert(struct store *store, const struct alert_record *record);

struct notification {
    int64_t id, time_unix_ns;
    const char *document;
};
typedef VECTOR(struct notification) notification_list;

MUST_USE struct error *store_add_notification(struct store *store, const char *receiver,
                                              int64_t time_unix_ns, const char *document);

/* The receiver's oldest, at most `count` of them, and how many it has in all. */
MUST_USE struct error *store_list_notifications(struct store *store, struct arena *arena,
                                                const char *receiver, size_t count,
                                                notification_list *out, size_t *out_total);

/* Up to that one, and with it. */
MUST_USE struct error *store_remove_notifications(struct store *store, const char *receiver,
                                                  int64_t last_id);
