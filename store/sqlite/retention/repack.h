/* Removing snapshots from between others leaves the pages of the table `change` part empty, and
 * SQLite gives back only whole pages. Rewriting the file would stop a collector for minutes. So the
 * rows around those that went are taken out and put back, a few at a time, which fills the pages.
 */
#pragma once

#include "store/sqlite/records.h"

/* {0} has nothing to do. */
struct repack {
    struct arena arena;
    struct map is_noted; /* of each block of snapshot ids */
    id_list blocks;
    size_t done_count;
    int64_t last_id; /* the snapshots up to this one are done; 0 before the first step */
};

void repack_note_removed(struct repack *repack, const struct snapshot *snapshots, size_t count);

/* Needs an open write transaction. Note nothing more until it is done and released. */
MUST_USE struct error *repack_step(struct sqlite_store *db, struct repack *repack,
                                   bool *out_is_done);

/* Leaves it {0}. */
void repack_release(struct repack *repack);
