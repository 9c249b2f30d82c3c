/* Deleting the dictionary rows that nothing uses any more. Counting uses, or indexing values by
 * site, would tax every write; so this garbage collection reads all values once, in steps, and
 * marks their sites in memory. Others may write meanwhile. If another removes anything, the
 * collection gives up until the next pass. */
#pragma once

#include "store/sqlite/sqlite_store.h"

/* {0} is one that has not begun. */
struct gc {
    uint8_t *is_used; /* a bit for each site up to last_site */
    int64_t last_site;
    int64_t removal_count;
    int64_t bucket, snapshot, site; /* how far each has been gone through */
    size_t statement;               /* the next in schema/sqlite/gc/ */
};

/* Needs an open write transaction. */
MUST_USE struct error *gc_step(struct sqlite_store *db, struct gc *gc, bool *out_is_done);

/* Leaves it {0}. */
void gc_release(struct gc *gc);
