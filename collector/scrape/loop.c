/* One scrape of one endpoint, from the request to the commit. */
#include "base/clock.h"
#include "collector/scrape/scraper_private.h"
#include "profile/sample_types.h"

#include <math.h>

/* How long a scrape waits to share a commit. Its endpoint's next round waits with it. */
static const int64_t longest_max_delay_ns = SECOND_NS;
static const int64_t short_max_delay_ns = 20 * MILLISECOND_NS;

static const int64_t least_slack_ns = 3 * SECOND_NS; /* after a profile's own duration */

static void loop_end(struct scrape_loop *loop)
{
    loop->state = LOOP_ENDED;
    loop->active->scraper->live_count--;
}

static void loop_schedule(struct scrape_loop *loop)
{
    struct scraper *scraper = loop->active->scraper;
    if (loop->active->is_retired ||
        (scraper->round_count && loop->round_count >= scraper->round_count)) {
        loop_end(loop);
    } else {
        loop->state = LOOP_SCHEDULED;
        schedule_push(&scraper->arena, &scraper->scheduled, loop);
    }
}

/* A late poll goes again at once, and keeps its place in the interval. */
static void loop_reschedule(struct scrape_loop *loop)
{
    int64_t interval_ns = loop->active->target->interval_ns;
    int64_t round_due_ns = loop->round_due_ns ?: loop->due_ns;
    int64_t extra_due_ns = extra_scrape_plan(loop, round_due_ns + interval_ns);
    if (extra_due_ns != NEVER) {
        loop->round_due_ns = round_due_ns;
        loop->due_ns = extra_due_ns;
        loop_schedule(loop);
        return;
    }
    loop->round_due_ns = 0;
    loop->due_ns = round_due_ns;
    int64_t skipped_count = MAX((clock_monotonic_ns() - loop->due_ns) / interval_ns - 1, 0);
    int64_t began_ns = loop->due_ns;
    loop->due_ns += (skipped_count + 1) * interval_ns;
    /* The rounds that a failure outlasted belong to it. After a slow success they are still owed.
     */
    loop->round_count += 1 + (loop->failure ? skipped_count : 0);
    if (loop->item.is_recorded && clock_monotonic_ns() > loop->due_ns) {
        /* The next scrape waits for this one to be stored, too. */
        loop->missed_cause =
            loop->submitted_ns - began_ns > clock_monotonic_ns() - loop->submitted_ns
                ? "a scrape took longer than the interval"
                : "the store was locked or slow";
        loop->recorded_unix_ns = loop->failure ? 0 : loop->recorded_unix_ns;
    }
    loop_schedule(loop);
}

/* On the writer thread. */
static void finish_storing(struct ingest_item *item)
{
    struct scrape_loop *loop = item->context;
    struct scraper *scraper = loop->active->scraper;
    WORKER_LOCKED(&scraper->worker);
    health_update(loop);
    loop_reschedule(loop);
    error_release(&item->error);
    error_release(&loop->failure);
    buffer_release(&loop->body);
    if (loop->state == LOOP_ENDED || scraper->scheduled.items[0] == loop)
        transfers_wake(scraper->transfers);
}

/* godeltaprof gives the change since it was last asked, and does not say when that was. */
static int64_t delta_duration_ns(const struct scrape_loop *loop)
{
    const struct origin *origin = &loop->item.origin;
    int64_t since_unix_ns = MAX(loop->health.last_success_unix_ns, origin->started_unix_ns);
    return since_unix_ns && since_unix_ns < origin->time_unix_ns
               ? origin->time_unix_ns - since_unix_ns
               : loop->active->target->interval_ns;
}

static double profile_in_use_bytes(const struct profile *profile)
{
    const struct sample_types *types = &profile->sample_types;
    uint32_t column = sample_types_find_metric(types, "inuse_space");
    if (column == NO_INDEX || types->metrics[column].temporality != TEMPORALITY_LEVEL)
        return NAN;
    double sum = 0;
    for (size_t i = 0; i < profile->stack_table.sites.count; i++)
        sum += (double)profile->values[i * types->metric_count + column];
    return sum;
}

/* On the writer thread. */
static struct error *prepare_profile(struct arena *arena, struct ingest_item *item,
                                     struct profile *profile)
{
    (void)arena;
    struct scrape_loop *loop = item->context;
    TRY(endpoint_check_kind(loop->endpoint, profile));
    if (loop->endpoint->has_delta_counters &&
        sample_types_take_counters_as_deltas(&profile->sample_types))
        profile->duration_ns = delta_duration_ns(loop);
    loop->in_use_bytes = profile_in_use_bytes(profile);
    return endpoint_keep_types(loop->endpoint, profile);
}

static void loop_submit(struct scrape_loop *loop)
{
    const struct active_target *active = loop->active;
    struct ingest_item *item = &loop->item;
    item->body = buffer_bytes(&loop->body);
    item->outcome.error = loop->failure ? loop->failure->message : NULL;
    item->missed = health_find_missed(loop);
    /* This last scrape would make the target present again, and take its pins away. */
    item->departures.items = &loop->departure;
    item->departures.count = loop->departure.time_unix_ns != 0;
    item->pins_on_failure =
        loop == active->main_loop && loop->health.failing_count + 1 == COLLECTOR_DOWN_COUNT;
    loop->state = LOOP_STORING;
    loop->submitted_ns = clock_monotonic_ns();
    bool is_hurried =
        loop->endpoint->duration_ns || loop->round_count + 1 == active->scraper->round_count;
    ingest_submit(active->scraper->ingest, item,
                  MIN(active->target->interval_ns / 8,
                      is_hurried ? short_max_delay_ns : longest_max_delay_ns),
                  finish_storing);
}

/* Copies, since the probe may run again before the scrape is stored. */
static void take_findings(struct scrape_loop *loop, const struct probe *probe)
{
    struct origin *origin = &loop->item.origin;
    free(loop->release);
    origin->release = loop->release = probe->release ? memory_copy_text(probe->release) : NULL;
    origin->release_source = probe->release_source;
    origin->started_unix_ns = probe->runtime.started_unix_ns;
    if (loop == loop->active->main_loop) {
        loop->runtime = probe->runtime;
        gauges_attach(&loop->runtime, origin);
    }
}

void loop_advance_waiting(void *context)
{
    struct active_target *active = context;
    if (active->probe.is_running)
        return;
    bool needs_probe = false;
    for (size_t i = 0; i < active->loop_count; i++) {
        struct scrape_loop *loop = &active->loops[i];
        if (loop->state != LOOP_WAITING)
            continue;
        if (active->probe.started_ns < loop->probe_after_ns) {
            needs_probe = true;
            continue;
        }
        take_findings(loop, &active->probe);
        loop_submit(loop);
    }
    if (!needs_probe)
        return;
    const struct scrape_loop *main_loop = active->main_loop;
    active->probe.may_read_text_heap =
        active->is_go && (main_loop->state == LOOP_WAITING ||
                          (main_loop->state == LOOP_FETCHING && !main_loop->endpoint->forces_gc));
    probe_start(&active->probe);
}

static void receive_profile(void *context, struct error *error, struct http_reply *reply)
{
    struct scrape_loop *loop = context;
    loop->failure = error ? error : endpoint_check_reply(reply);
    if (error && error->kind == ERROR_TOO_LARGE) {
        loop->failure = error_new(error->kind, "%s; see --max-scrape-size", error->message);
        error_free(error);
    }
    if (loop->failure) {
        loop_submit(loop);
        return;
    }
    loop->fetch_ns = clock_monotonic_ns() - loop->started_ns;
    loop->active->is_go |= reply->is_from_go_pprof;
    loop->body = reply->body;
    reply->body = (struct buffer){0};
    if (loop->endpoint->forces_gc)
        loop->probe_after_ns = clock_monotonic_ns();
    loop->state = LOOP_WAITING;
    loop_advance_waiting(loop->active);
}

static struct ingest_item item_new(struct scrape_loop *loop, int64_t time_unix_ns)
{
    const struct target *target = loop->active->target;
    const struct endpoint *endpoint = loop->endpoint;
    return (struct ingest_item){
        .origin = {.transport = TRANSPORT_SCRAPE,
                   .service = target->service,
                   .instance = target->instance,
                   .labels = target->labels,
                   .time_unix_ns = time_unix_ns},
        .kind = endpoint->imposes_kind ? endpoint->kind : NULL,
        .prepare = prepare_profile,
        .context = loop,
        .outcome = {.service = target->service,
                    .instance = target->instance,
                    .kind = endpoint->kind,
                    .url = endpoint->shown_url,
                    .time_unix_ns = time_unix_ns,
                    .config_path = *loop->active->group ? loop->active->scraper->config_path : NULL,
                    .component = target->component}};
}

/* Once the target seems down a resting endpoint is asked too, until it answers, so that all of them
 * show it. */
static bool loop_is_resting(const struct scrape_loop *loop, int64_t now_ns)
{
    const struct target_info *main_health = &loop->active->main_loop->health;
    int64_t half_round_ns = loop->active->target->interval_ns / 2;
    bool seems_down =
        main_health->failing_count > 1 &&
        loop->health.last_success_unix_ns < main_health->last_success_unix_ns + half_round_ns;
    return loop->endpoint->least_interval_ns && now_ns + half_round_ns < loop->rest_until_ns &&
           !seems_down;
}

static void loop_skip_round(struct scrape_loop *loop, int64_t timestamp_unix_ns)
{
    loop->recorded_unix_ns = timestamp_unix_ns;
    loop->missed_cause = NULL;
    loop->due_ns += loop->active->target->interval_ns;
    loop->round_count++;
    loop_schedule(loop);
    transfers_wake(loop->active->scraper->transfers);
}

void loop_start(struct scrape_loop *loop, int64_t timestamp_unix_ns)
{
    struct scraper *scraper = loop->active->scraper;
    const struct target *target = loop->active->target;
    int64_t now_ns = clock_monotonic_ns(), duration_ns = loop->endpoint->duration_ns;
    int64_t late_ns = now_ns - loop->due_ns;
    if (late_ns > target->interval_ns / 2 && !loop->missed_cause)
        loop->missed_cause = "the collector fell behind";
    loop->due_ns += late_ns / target->interval_ns * target->interval_ns;
    if (loop_is_resting(loop, now_ns)) {
        loop_skip_round(loop, timestamp_unix_ns);
        return;
    }
    scraper->extra_count += loop->round_due_ns != 0;
    loop->rest_until_ns = now_ns + loop->endpoint->least_interval_ns;
    loop->item = item_new(loop, timestamp_unix_ns);
    loop->started_ns = loop->probe_after_ns = now_ns;
    loop->state = LOOP_FETCHING;
    loop->pending = (struct pending){.finish = receive_profile, .context = loop};
    struct http_request request = {
        .url = loop->endpoint->url,
        .client = target->client,
        .timeout_ns = MAX(target->timeout_ns, duration_ns ? duration_ns + least_slack_ns : 0),
        .max_reply_bytes = scraper->max_reply_bytes};
    transfers_start(scraper->transfers, request, &loop->pending);
}
