/* Looking after a store. All of this is safe beside a running collector, makes its own write
 * transactions, and must be called without an open one. */
#pragma once

#include "base/flags.h"
#include "base/units.h"
#include "store/store.h"

/* 0 turns a rule off. */
struct retention {
    int64_t keep_ns;
    int64_t keep_raw_ns;
    int64_t max_bytes;
};

/* Fills a struct retention: --keep, --keep-raw and --max-size. */
extern const struct flag retention_flags[];

struct prune_progress {
    size_t downsampled_count, deleted_count; /* snapshots */
    size_t unshipped_count; /* of those, dropped before they were shipped: warn loudly */
    int64_t freed_bytes;
    bool is_done;
    bool has_cost_pins; /* max_bytes left no room for other snapshots */
    bool is_put_off;    /* done for now, since a reader keeps the store from shrinking */
    bool is_behind;     /* done, but what arrived meanwhile needs another pass */
    bool is_over_size;  /* done, and what must stay is larger than max_bytes */
};

/* A reader that never ends makes the write-ahead log grow with every write. From now on, write
 * transactions fail rather than take it far past `max_bytes`, or past 64 MiB if that is more. 0 is
 * no cap. */
void store_cap_log(struct store *store, int64_t max_bytes);

/* Does one short step of retention, and adds it to *progress. Call it until is_done. */
MUST_USE struct error *store_prune_step(struct store *store, const struct retention *retention,
                                        int64_t now_unix_ns, struct prune_progress *progress);

/* Retention by age counts on the clock, so a collector tells the store when that may be wrong. The
 * time that a jump passed over counts towards no age. After a jump longer than this, nothing from
 * before it goes by age at all, until store_trust_clock(). */
#define STORE_LONG_JUMP_NS (14 * DAY_NS)

/* The wall clock moved ahead of the monotonic one. */
MUST_USE struct error *store_note_clock_jump(struct store *store, int64_t from_unix_ns,
                                             int64_t to_unix_ns);

/* A collector starts. If the store's newest data are older than a long jump, that counts as one. */
MUST_USE struct error *store_note_start(struct store *store, int64_t now_unix_ns);

/* The time up to which a long jump holds retention off; or 0. */
MUST_USE struct error *store_find_hold(struct store *store, int64_t now_unix_ns,
                                       int64_t *out_unix_ns);

/* Takes every jump that led to this time for real. */
MUST_USE struct error *store_trust_clock(struct store *store, int64_t now_unix_ns);

/* Pins the last snapshots of pushers that have fallen silent, of which nothing else tells. */
MUST_USE struct error *store_pin_silent(struct store *store, int64_t now_unix_ns);

/* Checks the file and the store's own invariants, and lists what is wrong. */
MUST_USE struct error *store_check(struct store *store, struct arena *arena, text_vector *out);

/* Writes a consistent copy, in one step. */
MUST_USE struct error *store_backup(struct store *store, const char *path);

/* Deletes the snapshots in the ranges, and the processes and releases that this leaves empty. */
MUST_USE struct error *store_delete(struct store *store, const struct series_range *ranges,
                                    size_t range_count, size_t *out_snapshot_count);
