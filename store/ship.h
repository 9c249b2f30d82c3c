/* Sending a store's content to a ClickHouse cluster; docs/cluster.md describes it.
 *
 * The store is the buffer. It records how far each destination has got once the cluster has the
 * rows, so a shipment that is cut off goes on from there, and retention waits for it. Errors and
 * the store name a destination without its credentials. */
#pragma once

#include "store/store.h"

#include <stdatomic.h>

struct ship_options {
    const char *url;

    /* The cluster's own retention, which is kept there. Negative leaves it as it is; 0 is for ever.
     */
    int64_t keep_ns, keep_raw_ns;

    const atomic_bool *is_cancelled; /* optional; makes a request under way fail */
};

/* Fails with ERROR_USAGE, or if a file that the URL names cannot be read. Sends nothing. */
MUST_USE struct error *ship_url_check(const char *url);

/* For one thread at a time. */
struct shipper;

/* Checks the URL, and sends nothing yet. `store` must be writable and outlive the shipper, and have
 * no write transaction open during any call here. */
MUST_USE struct error *shipper_open(struct store *store, const struct ship_options *options,
                                    struct shipper **out);

const char *shipper_destination(const struct shipper *shipper);

/* Makes retention wait for the destination from now on. Otherwise that begins when it answers. */
MUST_USE struct error *shipper_reserve(struct shipper *shipper);

struct ship_progress {
    size_t snapshot_count; /* that were new to the destination */
    size_t waiting_count;  /* at most this many are left */
    bool is_done;          /* it has all that the store held when the last step began */
};

/* Does one short step and adds it to *progress, which begins as {0}. Call it until is_done. After
 * an error, begin again. Shippers of one store take turns. A deadline of 0 is none. */
MUST_USE struct error *shipper_step(struct shipper *shipper, int64_t deadline_monotonic_ns,
                                    struct ship_progress *progress);

/* Sets *shipper to NULL, and accepts that NULL. For SCOPED too. */
void shipper_close(struct shipper **shipper);

struct destination_info {
    const char *name;
    size_t waiting_count;     /* snapshots */
    int64_t complete_unix_ns; /* when it last had everything, or 0 */
};
typedef VECTOR(struct destination_info) destination_list;

MUST_USE struct error *store_list_destinations(struct store *store, struct arena *arena,
                                               destination_list *out);

/* Retention no longer waits for the cluster at the URL. Fails with ERROR_NOT_FOUND. */
MUST_USE struct error *store_forget_destination(struct store *store, const char *url);
