/* Each endpoint has a scrape loop, which goes round by itself: scheduled, fetching, waiting for the
 * probe, storing, and scheduled again. It never has two scrapes under way, so a slow target or a
 * slow disk costs no memory and delays no other target. The price is that rounds can be missed;
 * those are found from the distance between two recorded scrapes, whatever the cause, and stored as
 * a gap.
 *
 * All of this is guarded by the scraper's lock. */
#pragma once

#include "base/worker.h"
#include "collector/scrape/climb.h"
#include "collector/scrape/probe.h"
#include "collector/scrape/scraper.h"
#include "collector/scrape/timestamp.h"

enum loop_state { LOOP_SCHEDULED, LOOP_FETCHING, LOOP_WAITING, LOOP_STORING, LOOP_ENDED };

struct scrape_loop {
    struct active_target *active;
    const struct endpoint *endpoint;
    enum loop_state state;
    int64_t due_ns, round_count;
    int64_t submitted_ns;  /* when its last scrape went to the writer */
    int64_t round_due_ns;  /* of the last round, while the scrape is an extra one; else 0 */
    int64_t rest_until_ns; /* by its endpoint's least interval */

    /* The scrape under way. */
    struct pending pending;
    int64_t started_ns, fetch_ns;
    double in_use_bytes;    /* NAN unless it is a heap's level */
    int64_t probe_after_ns; /* only a probe that began since then describes its process */
    struct buffer body;
    struct error *failure;
    struct runtime_gauges runtime;
    char *release;
    struct ingest_item item;

    int64_t recorded_unix_ns; /* of the last scrape that the store knows of; or 0 */
    const char *missed_cause; /* why any since then were missed; or NULL */
    struct target_info health;
    struct departure departure; /* with a time of 0 until it has left discovery */
};

/* A target that is being polled. */
struct active_target {
    struct scraper *scraper;
    struct target *target;
    const char *group;
    uint64_t hash;
    struct probe probe;
    struct scrape_loop *main_loop; /* the heap's, else the first: it carries the gauges */
    uint32_t restart_bits;         /* one for each of its latest scrapes */
    struct climb climb;
    struct scrape_quota quota;
    bool is_go; /* net/http/pprof has answered */
    bool is_unsteady;
    bool is_in_demand; /* scraper_scrape_now() is using it */
    bool is_retired;   /* no longer a target; it is freed when it has nothing under way */
    size_t loop_count;
    struct scrape_loop loops[];
};

/* A binary heap, by due_ns. */
typedef VECTOR(struct scrape_loop *) schedule;

void schedule_push(struct arena *arena, schedule *loops, struct scrape_loop *loop);
struct scrape_loop *schedule_pop(schedule *loops);

struct scraper {
    struct worker worker;
    struct arena arena;
    struct ingest *ingest;
    struct transfers *transfers;
    int64_t round_count; /* 0 is no end */
    size_t max_reply_bytes;
    const char *config_path; /* in full; or NULL */
    VECTOR(struct active_target *) active_targets;
    size_t retired_count;
    schedule scheduled;
    size_t live_count; /* polls that have not ended */
    struct timestamp_clock clock;
    struct scrape_quota quota;
    size_t extra_count;
    bool is_discovered;
    int finished;

    /* What the store knew at the start, until discovery has been round once without a failure. */
    struct arena history_arena;
    struct interner history_keys;
    target_list history;
    target_list expected; /* those that this configuration was polling */
};

/* With the kind "", that of its instance. */
static inline const char *endpoint_key(struct arena *arena, const struct target_info *info,
                                       const char *kind)
{
    return arena_printf(arena, "%s\n%s\n%s", info->service, info->instance, kind);
}

/* Has the store note the terminations of the group's containers, retired ones included. */
void notices_report_terminations(struct scraper *scraper, const char *group,
                                 const struct target_builder *builder);

/* These have it note those of the endpoints that no active target polls. */
void notices_report_retired(struct scraper *scraper, struct active_target **retired, size_t count);
void notices_report_missing(struct scraper *scraper, const target_list *expected);

/* Takes over `target`. Its scrape loops are scheduled for `due_ns`, but not yet in the schedule. */
struct active_target *active_target_new(struct scraper *scraper, const char *group,
                                        struct target *target, int64_t due_ns);
void active_target_retire(struct active_target *active);
bool active_target_is_idle(const struct active_target *active);
void active_target_free(struct active_target *active);

/* For a scrape loop that was just taken from the schedule. */
void loop_start(struct scrape_loop *loop, int64_t timestamp_unix_ns);

/* Submits the waiting scrapes that the probe describes, and starts another for the rest. `context`
 * is their active target. */
void loop_advance_waiting(void *context);

/* Takes note of a scrape that ingest is done with. Returns when to make an extra one, or NEVER. */
int64_t extra_scrape_plan(struct scrape_loop *loop, int64_t next_round_ns);

/* Goes on from what the store knows of the endpoint. */
void health_resume(struct scrape_loop *loop, const struct target_info *known);

/* The rounds between the last recorded scrape and the one under way. */
struct gap_info health_find_missed(const struct scrape_loop *loop);

/* Takes note of a scrape that ingest is done with, and logs what changed. */
void health_update(struct scrape_loop *loop);
