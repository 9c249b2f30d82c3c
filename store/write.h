/* Writing to the store. Every function here but store_begin() needs an open write transaction. A
 * write transaction is stored whole or not at all; after an error other than ERROR_BAD_INPUT or
 * ERROR_TOO_LARGE, which refuse that one call and change nothing, roll it back. */
#pragma once

#include "store/store.h"

/* Waits a while for other writers, then fails with ERROR_BUSY. */
MUST_USE struct error *store_begin(struct store *store);

/* Once this succeeds the write transaction survives a crash. If it fails, the write transaction is
 * rolled back. */
MUST_USE struct error *store_commit(struct store *store);

/* Harmless without an open write transaction. */
void store_rollback(struct store *store);

/* These numbers are stored. */
enum transport { TRANSPORT_IMPORT = 0, TRANSPORT_SCRAPE = 1, TRANSPORT_PUSH = 2 };

/* Where a profile came from. */
struct origin {
    enum transport transport;
    const char *service, *instance;
    struct label_set labels; /* text, in any order; part of the instance's identity */
    int64_t time_unix_ns;

    /* A name that the transport found, or NULL. Only RELEASE_FROM_LABEL outranks a mark. Without a
     * name the store tells releases apart by build ID, else by code fingerprint. */
    const char *release;
    enum release_source release_source;

    /* Evidence of a restart, beside a counter that falls and a binary that changes or moves. */
    int64_t started_unix_ns; /* or 0 */

    /* Or NULL. Each is a process of its own, also while others push under the same name. */
    const char *session;

    const double *gauges;        /* GAUGE_COUNT values, NAN where absent; or NULL */
    const char *request_counter; /* the family that GAUGE_REQUESTS counts; or NULL */
};

struct put_result {
    int64_t snapshot, process;
    const char *release; /* valid until the next call on the store */
    enum release_source release_source;
    bool is_duplicate; /* the same values were stored before, for this instance and time */
    bool is_stale;
    bool is_new_release;
    bool is_new_process;
    const char *restart_cause; /* if the new process follows another: a few fixed words */
};

/* Stores a snapshot under profile->sample_types.kind, and finds its process and release. The order
 * of calls does not matter: a late snapshot gives the processes, stale marks and answers that it
 * would have given on time. A process's last snapshots are pinned when another follows it. */
MUST_USE struct error *store_put(struct store *store, const struct origin *origin,
                                 const struct profile *profile, struct put_result *out);

/* For a collector, before it puts a scrape that it has just taken. If earlier scrapes were stamped
 * by a clock that was far ahead, moves them back and says by how much; otherwise gives 0.
 * `target_unix_ns` is the time in the new profile, or 0. */
MUST_USE struct error *store_correct_times(struct store *store, int64_t now_unix_ns,
                                           int64_t target_unix_ns, int64_t *out_shift_ns);

struct scrape_outcome {
    const char *service, *instance, *kind;
    const char *url; /* without secrets */
    int64_t time_unix_ns;
    const char *error; /* NULL for a success; without secrets */

    /* What the collector needs to know of the target at its next start; or NULL. */
    const char *config_path; /* of the configuration that found it */
    const char *component;   /* of a Kubernetes application */
};

/* Updates the target's health, and records a failure as a gap. */
MUST_USE struct error *store_note_scrape(struct store *store, const struct scrape_outcome *outcome);

/* Records scrapes that never happened, of a target that has been noted. Its health is unchanged. */
MUST_USE struct error *store_note_gap(struct store *store, const struct gap_info *gap);

/* Noting one twice stores it once. */
MUST_USE struct error *store_note_termination(struct store *store,
                                              const struct termination *termination);

/* An endpoint is no longer to be polled; or, with a NULL kind, a whole instance. */
struct departure {
    const char *service, *instance, *kind;
    int64_t time_unix_ns;
};

/* Marks the targets until their next scrape. An instance also gets a termination, and is pinned. */
MUST_USE struct error *store_note_departure(struct store *store, const struct departure *departure);

/* An instance went down: pins the last snapshots of its newest process. */
MUST_USE struct error *store_pin_last(struct store *store, const char *service,
                                      const char *instance);

/* Names the release of the service's processes that start at `from_unix_ns` or later, until the
 * next mark, those already stored included. A NULL service means every service. */
MUST_USE struct error *store_mark(struct store *store, const char *service, const char *name,
                                  int64_t from_unix_ns);

/* Renames a release, or merges it into one of that name. Later processes of the same binary get the
 * new name. Fails with ERROR_NOT_FOUND. */
MUST_USE struct error *store_rename_release(struct store *store, const char *service,
                                            const char *old_name, const char *new_name);

/* Records that a release's rises are meant, in place of what was said of it before. The release
 * need not be known. The acceptance follows store_rename_release(), and never expires. */
MUST_USE struct error *store_accept(struct store *store, const char *service, const char *release,
                                    const char *reason, bool excuses_leaks, int64_t time_unix_ns);

/* Fails with ERROR_NOT_FOUND, and changes nothing, if the release is not accepted. */
MUST_USE struct error *store_withdraw_acceptance(struct store *store, const char *service,
                                                 const char *release, int64_t time_unix_ns);
