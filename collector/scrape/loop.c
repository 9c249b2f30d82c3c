/* One scrape of one endpoint, from the request to the commit. */
#include "base/clock.h"
#include "collector/scrape/scraper_private.h"
#include "profile/sample_types.h"

#include <string.h>

/* How long a scrape waits to share a commit. Its endpoint's next round waits with it. */
static const int64_t longest_patience_ns = SECOND_NS;
static const int64_t short_patience_ns = 20 * MILLISECOND_NS;

static const int64_t least_slack_ns = 3 * SECOND_NS; /* after a profile's own duration */

static void poll_end(struct poll *poll)
{
    poll->state = POLL_ENDED;
    poll->watch->scraper->live_count--;
}

/* A late poll goes again at once, and keeps its place in the interval. */
static void poll_reschedule(struct poll *poll)
{
    struct scraper *scraper = poll->watch->scraper;
    int64_t interval_ns = poll->watch->target->interval_ns;
    int64_t skipped_count = MAX((clock_monotonic_ns() - poll->due_ns) / interval_ns - 1, 0);
    poll->due_ns += (skipped_count + 1) * interval_ns;
    /* The rounds that a failure outlasted belong to it. After a slow success they are still owed.
     */
    poll->round_count += 1 + (poll->failure ? skipped_count : 0);
    if (poll->item.is_recorded && clock_monotonic_ns() > poll->due_ns) {
        poll->missed_cause = "a scrape took longer than the interval";
        poll->recorded_unix_ns = poll->failure ? 0 : poll->recorded_unix_ns;
    }
    if (poll->watch->is_retired ||
        (scraper->round_count && poll->round_count >= scraper->round_count)) {
        poll_end(poll);
    } else {
        poll->state = POLL_SCHEDULED;
        schedule_push(&scraper->arena, &scraper->scheduled, poll);
    }
}

/* On the writer thread. */
static void finish_storing(struct ingest_item *item)
{
    struct poll *poll = item->context;
    struct scraper *scraper = poll->watch->scraper;
    WORKER_LOCKED(&scraper->worker);
    health_update(poll);
    poll_reschedule(poll);
    error_release(&item->error);
    error_release(&poll->failure);
    buffer_release(&poll->body);
    if (poll->state == POLL_ENDED || scraper->scheduled.items[0] == poll)
        transfers_wake(scraper->transfers);
}

/* godeltaprof gives the change since it was last asked, and does not say when that was. */
static int64_t delta_duration_ns(const struct poll *poll)
{
    const struct origin *origin = &poll->item.origin;
    int64_t since_unix_ns = MAX(poll->health.last_success_unix_ns, origin->started_unix_ns);
    return since_unix_ns && since_unix_ns < origin->time_unix_ns
               ? origin->time_unix_ns - since_unix_ns
               : poll->watch->target->interval_ns;
}

/* On the writer thread. */
static struct error *prepare_profile(struct arena *arena, struct ingest_item *item,
                                     struct profile *profile)
{
    (void)arena;
    const struct poll *poll = item->context;
    TRY(endpoint_check_kind(poll->endpoint, profile));
    if (poll->endpoint->has_delta_counters && layout_take_counters_as_deltas(&profile->layout))
        profile->duration_ns = delta_duration_ns(poll);
    return endpoint_keep_types(poll->endpoint, profile);
}

static void poll_submit(struct poll *poll)
{
    const struct watch *watch = poll->watch;
    struct ingest_item *item = &poll->item;
    item->body = buffer_bytes(&poll->body);
    item->outcome.error = poll->failure ? poll->failure->message : NULL;
    item->missed = health_find_missed(poll);
    item->pins_last = watch->has_left; /* or this last scrape would take the pins away */
    item->pins_on_failure =
        poll == watch->main_poll && poll->health.failing_count + 1 == COLLECTOR_DARK_COUNT;
    poll->state = POLL_STORING;
    bool is_hurried =
        poll->endpoint->duration_ns || poll->round_count + 1 == watch->scraper->round_count;
    ingest_submit(
        watch->scraper->ingest, item,
        MIN(watch->target->interval_ns / 8, is_hurried ? short_patience_ns : longest_patience_ns),
        finish_storing);
}

/* Copies, since the probe may run again before the scrape is stored. */
static void take_findings(struct poll *poll, const struct probe *probe)
{
    struct origin *origin = &poll->item.origin;
    free(poll->release);
    origin->release = poll->release = probe->release ? memory_copy_text(probe->release) : NULL;
    origin->release_source = probe->release_source;
    origin->started_unix_ns = probe->readings.started_unix_ns;
    if (probe->readings.has_any && poll == poll->watch->main_poll)
        origin->gauges = memcpy(poll->gauges, probe->readings.gauges, sizeof poll->gauges);
}

void poll_advance_waiting(void *context)
{
    struct watch *watch = context;
    if (watch->probe.is_running)
        return;
    bool needs_probe = false;
    for (size_t i = 0; i < watch->poll_count; i++) {
        struct poll *poll = &watch->polls[i];
        if (poll->state != POLL_WAITING)
            continue;
        if (watch->probe.started_ns < poll->probe_after_ns) {
            needs_probe = true;
            continue;
        }
        take_findings(poll, &watch->probe);
        poll_submit(poll);
    }
    if (needs_probe)
        probe_start(&watch->probe);
}

static void receive_profile(void *context, struct error *error, struct http_reply *reply)
{
    struct poll *poll = context;
    poll->failure = error ? error : endpoint_check_reply(reply);
    if (error && error->kind == ERROR_TOO_LARGE) {
        poll->failure = error_new(error->kind, "%s; see --max-scrape-size", error->message);
        error_free(error);
    }
    if (poll->failure) {
        poll_submit(poll);
        return;
    }
    poll->body = reply->body;
    reply->body = (struct buffer){0};
    if (poll->endpoint->forces_gc)
        poll->probe_after_ns = clock_monotonic_ns();
    poll->state = POLL_WAITING;
    poll_advance_waiting(poll->watch);
}

static struct ingest_item item_new(struct poll *poll, int64_t time_unix_ns)
{
    const struct target *target = poll->watch->target;
    const struct endpoint *endpoint = poll->endpoint;
    return (struct ingest_item){.origin = {.transport = TRANSPORT_SCRAPE,
                                           .service = target->service,
                                           .instance = target->instance,
                                           .labels = target->labels,
                                           .time_unix_ns = time_unix_ns},
                                .kind = endpoint->imposes_kind ? endpoint->kind : NULL,
                                .prepare = prepare_profile,
                                .context = poll,
                                .outcome = {.service = target->service,
                                            .instance = target->instance,
                                            .kind = endpoint->kind,
                                            .url = endpoint->shown_url,
                                            .time_unix_ns = time_unix_ns}};
}

void poll_start(struct poll *poll, int64_t stamp_unix_ns)
{
    struct scraper *scraper = poll->watch->scraper;
    const struct target *target = poll->watch->target;
    int64_t now_ns = clock_monotonic_ns(), duration_ns = poll->endpoint->duration_ns;
    int64_t late_ns = now_ns - poll->due_ns;
    if (late_ns > target->interval_ns / 2 && !poll->missed_cause)
        poll->missed_cause = "the collector fell behind";
    poll->due_ns += late_ns / target->interval_ns * target->interval_ns;
    poll->item = item_new(poll, stamp_unix_ns);
    poll->probe_after_ns = now_ns;
    poll->state = POLL_FETCHING;
    poll->pending = (struct pending){.finish = receive_profile, .context = poll};
    struct http_request request = {
        .url = poll->endpoint->url,
        .client = target->client,
        .timeout_ns = MAX(target->timeout_ns, duration_ns ? duration_ns + least_slack_ns : 0),
        .max_reply_bytes = scraper->max_reply_bytes};
    transfers_start(scraper->transfers, request, &poll->pending);
}
