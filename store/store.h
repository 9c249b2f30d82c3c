/* The history store: opening it and asking it questions. Writing is in store/write.h and
 * maintenance in store/maintenance.h.
 *
 * Questions are typed and answers are summed rows. No SQL crosses this interface, so a second
 * engine fits behind it. A `struct store` is one connection, for one thread at a time; any number
 * of them may read a file while one writes. Answers live as long as the arena that was passed.
 * Errors name the store. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"
#include "store/gauges.h"

struct store;

enum store_access {
    STORE_READ,   /* never creates a store: ERROR_NOT_FOUND */
    STORE_UPDATE, /* writes to one that exists */
    STORE_CREATE, /* makes it, and its directory, if need be */
};

/* Optional: tunes SQLite for the whole program. For main(), before any thread starts; never for a
 * library, whose host may use SQLite too. */
void store_configure_program(void);

/* `given` if not NULL, else $PPROF_DIFF_DB, else the user's store, else the system service's if
 * only that exists. */
const char *store_locate(struct arena *arena, const char *given);

/* Whether a location is the URL of a cluster, which can only be read, and may hold a password. */
bool store_is_cluster(const char *location);

/* Whether a file is a store that is or was written to, or one of those beside it. Do not open such
 * a file: closing it ends every lock that SQLite holds on it in this program. */
bool store_uses_file(const char *path);

/* For a file that is about to be replaced: fails with ERROR_USAGE if it is one of those, or a
 * backup or any other SQLite database. Call it before opening a store. */
MUST_USE struct error *store_spare_file(const char *path);

/* `location` is a path or a clickhouse:// URL. Migrates an older format; refuses a newer one and
 * any file that is not a store, and leaves those untouched. */
MUST_USE struct error *store_open(const char *location, enum store_access access,
                                  struct store **out);

/* An empty store that lasts until it is closed. A directory of profiles is read through one, so it
 * gives the answers that it would give after an import. */
MUST_USE struct error *store_open_scratch(struct store **out);

/* Rolls back an open write transaction, and sets *store to NULL. Accepts that NULL. For SCOPED too.
 */
void store_close(struct store **store);

/* Questions between these two calls see one state of the store. Past `deadline_monotonic_ns`,
 * unless it is 0, they fail with ERROR_TIMEOUT. */
MUST_USE struct error *store_begin_read(struct store *store, int64_t deadline_monotonic_ns);
void store_end_read(struct store *store);

/* Where a release's name came from, strongest first. These numbers are stored. */
enum release_source {
    RELEASE_FROM_LABEL = 0, /* a label or --release */
    RELEASE_FROM_MARK = 1,
    RELEASE_FROM_ENDPOINT = 2, /* a configured URL or metric */
    RELEASE_FROM_BUILD_INFO = 3,
    RELEASE_FROM_POD = 4,
    RELEASE_FROM_BUILD_ID = 5,
    RELEASE_FROM_FINGERPRINT = 6,
};

/* "label", "mark", "endpoint", "build_info", "pod", "build ID" or "fingerprint". */
const char *release_source_name(enum release_source source);

struct service_info {
    const char *name;
    int64_t first_unix_ns, last_unix_ns;
    size_t release_count, process_count, snapshot_count;
};
typedef VECTOR(struct service_info) service_list;

struct release_info {
    const char *service, *name;
    enum release_source source;
    int64_t first_unix_ns, last_unix_ns;
    size_t process_count, snapshot_count;
};
typedef VECTOR(struct release_info) release_list;

/* By name. */
MUST_USE struct error *store_list_services(struct store *store, struct arena *arena,
                                           service_list *out);

/* By service, then by first sighting. `service` may be NULL. */
MUST_USE struct error *store_list_releases(struct store *store, struct arena *arena,
                                           const char *service, release_list *out);

/* NULL and 0 match everything. Both ends of the window are included. */
struct store_filter {
    const char *service, *release, *kind;
    int64_t since_unix_ns, until_unix_ns;
    int64_t snapshot;
};

struct snapshot_info {
    int64_t id, process;
    const char *service, *release, *instance, *kind;
    const char *metric, *unit; /* the preferred metric, which `total` is of */
    int64_t time_unix_ns, total;
    bool is_stale, is_pinned;
};
typedef VECTOR(struct snapshot_info) snapshot_list;

struct snapshot_query {
    struct store_filter filter;
    size_t newest_count; /* only this many of the newest; 0 is all */
    int64_t step_ns;     /* for charts: only each series' last in every such period; 0 is all */
    bool only_pinned;
};

/* Oldest first. */
MUST_USE struct error *store_list_snapshots(struct store *store, struct arena *arena,
                                            const struct snapshot_query *query, snapshot_list *out);

/* One snapshot as it was stored, with its time and duration. */
MUST_USE struct error *store_read_snapshot(struct store *store, struct arena *arena, int64_t id,
                                           struct profile **out);

/* The snapshots of one process that share sample types. */
struct series {
    int64_t id, process;
    const char *service, *release, *instance;
    struct label_set labels; /* of the process: text, sorted by key */
    const struct sample_types *sample_types;
    const char *binary;      /* equal for processes that ran the same binary; "" if unknown */
    bool is_binary_certain;  /* `binary` is a build ID; a code fingerprint can miss a small edit */
    int64_t started_unix_ns; /* the process's start if that is known, else its first sighting */

    /* Within the filter's window. Snapshots that live on in rollups only are counted too. */
    int64_t first_unix_ns, last_unix_ns;
    size_t snapshot_count, stale_count;

    /* The family on the process's metrics page that GAUGE_REQUESTS counts; or NULL. If that changed
     * it is the latest, and what others counted is absent. */
    const char *request_counter;

    const char *executable; /* the file of `binary`; NULL or "" if unknown */

    /* Grows whenever snapshots or sums of the series are added, changed or removed. 0 in a cluster.
     */
    int64_t edition;
};
typedef VECTOR(struct series) series_list;

/* The series that have a snapshot within the filter, ordered by first_unix_ns, then instance. */
MUST_USE struct error *store_list_series(struct store *store, struct arena *arena,
                                         const struct store_filter *filter, series_list *out);

/* Part of a series: the snapshots in a window, both ends included, or the one `snapshot`. */
struct series_range {
    const struct series *series;
    int64_t since_unix_ns, until_unix_ns;
    int64_t snapshot;
};

/* The sum of consecutive snapshots of a series. A site appears at most once in what the store
 * returns, and not at all if its values are 0. */
struct observation {
    int64_t time_unix_ns;  /* the snapshots' mean */
    int64_t duration_ns;   /* the sum of their durations, for TEMPORALITY_DELTA */
    size_t snapshot_count; /* divide a level by this */
    size_t row_count;
    const uint32_t *sites; /* of each row, in the stack table; NULL if row i is site i */
    const int64_t *values; /* a row has one value for each metric of the series' sample types */
};

/* What was read of one range. */
struct series_data {
    const struct series *series;
    const struct observation *observations; /* oldest first; at least one */
    size_t observation_count;
    size_t fresh_count; /* the snapshots in the range that are not stale */
    bool has_levels;    /* the level and delta columns are filled in */
    bool has_counters;  /* the counter columns are; then each observation is one snapshot */
};

struct dataset {
    struct stack_table stack_table;  /* the sites that the series use */
    struct series_data *series_data; /* one for each range, in their order */
    size_t series_count;
};

enum { STORE_RAW_SNAPSHOT_COUNT = 120 };

struct read_plan {
    bool wants_counters;      /* otherwise levels and deltas */
    size_t observation_count; /* the least that is useful, where a long range can give that many */
    size_t raw_count;         /* in place of STORE_RAW_SNAPSHOT_COUNT; or 0 */
    bool only_measures;       /* only the counts are wanted, so sites and values may be left out */
};

/* Reads ranges, leaving stale snapshots out. (A heap snapshot is stale if every total repeats the
 * snapshot before it in time, as when no garbage collection ran.) A range without a fresh snapshot
 * gives its last one, or failing that the last one before it, with fresh_count 0.
 *
 * Up to STORE_RAW_SNAPSHOT_COUNT fresh snapshots come one to an observation, with every column.
 * A longer range costs about the same however long it is. For levels and deltas, each snapshot is
 * in exactly one of a few observations, summed from rollups where they fit. For counters, the
 * observations are the first snapshot, the last, and a few spread between them. */
MUST_USE struct error *store_read(struct store *store, struct arena *arena,
                                  const struct series_range *ranges, size_t range_count,
                                  const struct read_plan *plan, struct dataset *out);

/* About how many rollups store_read() adds up for the levels of a range of that length. */
size_t store_count_rollups(const struct read_plan *plan, int64_t length_ns);

struct gauge_summary {
    size_t count; /* 0 if the gauge was never read */
    double mean, variance, minimum, maximum;
};

/* What a process's runtime said of itself. */
struct gauge_set {
    struct gauge_summary of[GAUGE_COUNT];
};

/* For each range, the readings of its process within its window, or the one beside its `snapshot`.
 */
MUST_USE struct error *store_read_gauges(struct store *store, const struct series_range *ranges,
                                         size_t range_count, struct gauge_set *out);

/* The mean of consecutive readings, at their mean time. */
struct gauge_point {
    int64_t time_unix_ns;
    size_t reading_count;
    double
        of[GAUGE_COUNT]; /* NAN where absent; a counter also where some of the readings lack it */
};
typedef VECTOR(struct gauge_point) gauge_point_list;

/* The same readings through time, oldest first: one list for each range. Those beside stale
 * snapshots count too. Up to `max_point_count` readings come one to a point, unless they live on
 * only in rollups. More come as at most that many points, which are about equally far apart and
 * cost about the same however long the range is. */
MUST_USE struct error *store_read_gauge_points(struct store *store, struct arena *arena,
                                               const struct series_range *ranges,
                                               size_t range_count, size_t max_point_count,
                                               gauge_point_list *out);

/* Someone's word that a release's rises are meant. */
struct acceptance {
    const char *service, *release, *reason; /* the release may not have been seen yet */
    bool excuses_leaks;
    int64_t time_unix_ns;
};
typedef VECTOR(struct acceptance) acceptance_list;

/* By service, then oldest first. `service` may be NULL. */
MUST_USE struct error *store_list_acceptances(struct store *store, struct arena *arena,
                                              const char *service, acceptance_list *out);

/* One endpoint that is or was scraped. Times are 0 for never. */
struct target_info {
    const char *service, *instance, *kind;
    const char *url; /* without secrets */
    int64_t last_success_unix_ns, last_error_unix_ns;
    const char *last_error; /* or NULL */
    size_t success_count, error_count;
    size_t failing_count; /* errors since the last success */
    int64_t left_unix_ns; /* when it was found to have left discovery, unless it is back */

    /* As in struct scrape_outcome. A cluster keeps neither. */
    const char *config_path, *component;
};
typedef VECTOR(struct target_info) target_list;

/* By service, instance and kind. */
MUST_USE struct error *store_list_targets(struct store *store, struct arena *arena,
                                          target_list *out);

/* Consecutive scrapes of a target that failed or were skipped for one cause. */
struct gap_info {
    const char *service, *instance, *kind, *cause;
    int64_t first_unix_ns, last_unix_ns;
    size_t scrape_count;
};
typedef VECTOR(struct gap_info) gap_list;

/* The `newest_count` latest that overlap the filter (0 is all), oldest first. */
MUST_USE struct error *store_list_gaps(struct store *store, struct arena *arena,
                                       const struct store_filter *filter, size_t newest_count,
                                       gap_list *out);

/* The end of a container, on its platform's word; or of an instance's time in discovery. */
struct termination {
    const char *service, *instance;
    int64_t time_unix_ns; /* whole seconds by the platform's clock; or when discovery saw it go */

    /* It was deleted, scaled down or the like, and the rest is "" and 0. A container that ends for
     * good, as a job's does, gives one termination of each sort. */
    bool has_left_discovery;

    const char *reason; /* such as TERMINATION_OUT_OF_MEMORY, "Error", "Completed" or "Evicted" */
    int64_t exit_code;
    int64_t restart_count; /* of the container, when this was seen; a pod remembers only its last */
};
typedef VECTOR(struct termination) termination_list;

#define TERMINATION_OUT_OF_MEMORY "OOMKilled"

/* Those of the filter's service and window, oldest first. Some may be from before the instance was
 * first scraped. */
MUST_USE struct error *store_list_terminations(struct store *store, struct arena *arena,
                                               const struct store_filter *filter,
                                               termination_list *out);

struct store_info {
    const char *location; /* without secrets */
    int64_t format_version;
    int64_t size_bytes; /* with the write-ahead log */
};

MUST_USE struct error *store_describe(struct store *store, struct arena *arena,
                                      struct store_info *out);
