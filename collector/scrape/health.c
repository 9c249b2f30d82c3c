/* An endpoint's record of successes, failures and missed rounds. The log gets changes only, so a
 * target that is down for a week costs two lines. */
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "collector/scrape/scraper_private.h"

/* So many restarts within so many scrapes are more likely replicas that take turns. */
enum { UNSTEADY_RESTARTS = 3, RECENT_SCRAPES = 12 };

void health_resume(struct scrape_loop *loop, const struct target_info *known)
{
    loop->health.last_success_unix_ns = known->last_success_unix_ns;
    loop->health.last_error_unix_ns = known->last_error_unix_ns;
    loop->health.failing_count = known->failing_count;
    if (loop == loop->active->main_loop)
        probe_resume(&loop->active->probe, known->last_success_unix_ns);
    /* Runs of so many rounds are started from outside, on a schedule that is not known here. */
    if (loop->active->scraper->round_count)
        return;
    loop->recorded_unix_ns = MAX(known->last_success_unix_ns, known->last_error_unix_ns);
    loop->missed_cause = "the collector was not running";
}

struct gap_info health_find_missed(const struct scrape_loop *loop)
{
    int64_t period_ns = loop->active->target->interval_ns;
    if (loop->endpoint->least_interval_ns && !loop->round_count)
        period_ns = MAX(period_ns, loop->endpoint->least_interval_ns);
    if (loop->endpoint->duration_ns)
        period_ns = MAX(period_ns, loop->endpoint->duration_ns + SECOND_NS);
    int64_t distance_ns = loop->item.origin.time_unix_ns - loop->recorded_unix_ns;
    int64_t count = (distance_ns + period_ns / 3) / period_ns - 1;
    if (!loop->recorded_unix_ns || count <= 0)
        return (struct gap_info){0};
    const char *cause = loop->missed_cause;
    return (struct gap_info){.service = loop->health.service,
                             .instance = loop->health.instance,
                             .kind = loop->health.kind,
                             .cause =
                                 cause ? cause : "the collector was paused, or its clock stepped",
                             .first_unix_ns = loop->recorded_unix_ns + period_ns,
                             .last_unix_ns = loop->recorded_unix_ns + count * period_ns,
                             .scrape_count = (size_t)count};
}

static void note_failure(struct target_info *health, const char *cause, int64_t time_unix_ns)
{
    if (!health->failing_count || !text_equal(health->last_error, cause)) {
        log_event(LOG_LEVEL_WARN, "scrape failed", "service", health->service, "instance",
                  health->instance, "url", health->url, "error", cause, NULL);
        free((void *)health->last_error);
        health->last_error = memory_copy_text(cause);
    }
    health->last_error_unix_ns = time_unix_ns;
    health->error_count++;
    health->failing_count++;
}

static void note_success(struct target_info *health, int64_t time_unix_ns)
{
    if (health->failing_count)
        log_event(LOG_LEVEL_INFO, "scrape recovered", "service", health->service, "instance",
                  health->instance, "url", health->url, NULL);
    health->last_success_unix_ns = time_unix_ns;
    health->success_count++;
    health->failing_count = 0;
}

static void note_restart(struct active_target *active, bool has_restarted)
{
    active->restart_bits =
        (active->restart_bits << 1 | has_restarted) & ((1U << RECENT_SCRAPES) - 1);
    if (!active->restart_bits)
        active->is_unsteady = false;
    if (active->is_unsteady || __builtin_popcount(active->restart_bits) < UNSTEADY_RESTARTS)
        return;
    active->is_unsteady = true;
    log_event(LOG_LEVEL_WARN,
              "one address answers for several processes, as a load balancer or a crash loop does",
              "service", active->target->service, "instance", active->target->instance, "advice",
              "poll each replica at its own address", NULL);
}

void health_update(struct scrape_loop *loop)
{
    const struct ingest_item *item = &loop->item;
    int64_t time_unix_ns = item->origin.time_unix_ns;
    const struct error *failure = loop->failure;
    if (item->is_recorded) {
        loop->recorded_unix_ns = time_unix_ns;
        loop->missed_cause = NULL;
        failure = failure ? failure : item->error;
    } else {
        if (!loop->recorded_unix_ns)
            loop->recorded_unix_ns = time_unix_ns - loop->active->target->interval_ns;
        loop->missed_cause = "the store could not be written";
    }
    if (failure)
        note_failure(&loop->health, failure->message, time_unix_ns);
    else
        note_success(&loop->health, time_unix_ns);

    bool has_restarted = item->put_result.is_new_process && item->put_result.restart_cause;
    if (has_restarted || (failure && loop == loop->active->main_loop))
        probe_forget_misses(&loop->active->probe);
    if (has_restarted || (!failure && loop == loop->active->main_loop))
        note_restart(loop->active, has_restarted);
}
