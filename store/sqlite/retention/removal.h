/* Retention. A pass is a series of short write transactions, so that a collector can write between
 * them:
 *
 *     expire -> downsample -> repack -> gc -> shrink -> measure, and again while it is too large
 *
 * Downsampling and expiry first roll up what they remove, so counts and means stay as they were. */
#pragma once

#include "store/maintenance.h"
#include "store/sqlite/records.h"

/* Forgets the pass in hand. The next step begins a new one. */
void retention_pass_end(struct sqlite_store *db);

/* Which series keep the rates of their counters. Counter checkpoints take as much room as dozens of
 * the snapshots that they replace, so a store that must shrink cannot always afford them. */
enum checkpoint_rule { CHECKPOINT_ALL, CHECKPOINT_LONG_SERIES, CHECKPOINT_NONE };

/* Which snapshots may go. */
struct removal_rule {
    int64_t before_unix_ns;
    int64_t held_unix_ns; /* those up to here stay, and so does a series that began by then */
    int64_t last_id;      /* later ones wait to be shipped, or for their turn */
    bool spares_pins;
    int64_t running_since_unix_ns; /* a series seen since then keeps its newest, unless pinned */
    enum checkpoint_rule checkpoint_rule;
};

#define BIND_RULE(rule)                                     \
    BIND_INTEGER("before_unix_ns", (rule)->before_unix_ns), \
        BIND_INTEGER("last_id", (rule)->last_id),           \
        BIND_INTEGER("spares_pins", (rule)->spares_pins),   \
        BIND_INTEGER("running_since_unix_ns", (rule)->running_since_unix_ns)

/* Each of these does a bounded piece of work on one series, adds what it removed to *progress, and
 * sets *out_has_more if it should be called for that series again. */

/* Leaves one scrape or push to each bucket, besides pins and the ends of the series. */
MUST_USE struct error *series_downsample(struct sqlite_store *db,
                                         const struct series_record *series,
                                         const struct removal_rule *rule,
                                         struct prune_progress *progress, bool *out_has_more);

/* Replaces snapshots with a summary: a few buckets, and two counter checkpoints for the rates of
 * counters. */
MUST_USE struct error *series_expire(struct sqlite_store *db, const struct series_record *series,
                                     const struct removal_rule *rule,
                                     struct prune_progress *progress, bool *out_has_more);

/* The id up to which every destination has the snapshots; INT64_MAX if there is none. */
MUST_USE struct error *shipped_through(struct sqlite_store *db, int64_t *out_id);
