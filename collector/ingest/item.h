/* One scrape or push on its way into the store. */
#pragma once

#include "profile/profile.h"
#include "store/write.h"

/* The submitter owns an item and all that it points to, and leaves both alone until it is done. */
struct ingest_item {
    struct origin origin; /* a time of 0 means the profile's own, else fallback_unix_ns, else now */
    int64_t fallback_unix_ns;
    struct bytes body; /* in any format that profile_parse() reads; empty stores nothing */
    const char *kind;  /* replaces the parser's guess; or NULL */

    /* Optional. Runs on the writer thread after all of the above is applied, and may change the
     * profile and item->origin. `arena` is the profile's. An error refuses the item. */
    struct error *(*prepare)(struct arena *arena, struct ingest_item *item,
                             struct profile *profile);
    void *context;

    /* For scrapes only. */
    struct scrape_outcome outcome; /* noted if it has a URL; a refused body becomes its error */
    struct gap_info missed;        /* before it; noted if it counts any scrapes */
    bool pins_on_failure;          /* the instance has gone down, unless the body is a profile */

    /* What discovery says; noted last. */
    termination_list terminations;
    VECTOR(struct departure) departures;

    /* Set once the item is done. The submitter frees `error`: ERROR_BAD_INPUT or ERROR_TOO_LARGE
     * if the profile was refused, and any other kind if the store failed. */
    struct error *error;
    bool is_recorded;             /* the store holds the snapshot, or the note of its failure */
    struct put_result put_result; /* its `release` may be NULL */

    /* Private to the queue. */
    struct ingest_item *next;
    void (*finish)(struct ingest_item *item);
    bool is_done;
};
