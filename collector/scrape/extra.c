/* Extra scrapes of a heap between its rounds, so that a process that is killed leaves a recent
 * profile. */
#include "base/clock.h"
#include "base/log.h"
#include "collector/scrape/scraper_private.h"

#include <math.h>

/* A target spends at most one part in so many of its time on them. */
enum { PAUSE_FACTOR = 20 };

static void observe_round(struct scrape_loop *loop)
{
    struct active_target *active = loop->active;
    const struct target *target = active->target;
    const double *gauges = loop->runtime.gauges;
    double live = gauges[GAUGE_LIVE_HEAP_BYTES], limit = (double)target->memory_limit_bytes;
    enum urgency earlier = active->climb.urgency;
    climb_observe(&active->climb,
                  (struct memory_use){gauges[GAUGE_RSS_BYTES], limit > 0 ? limit : NAN,
                                      isnan(live) ? loop->in_use_bytes : live,
                                      gauges[GAUGE_MEMORY_LIMIT_BYTES]});
    if (active->climb.urgency && !earlier)
        log_event(LOG_LEVEL_INFO, "scraping more often", "service", target->service, "instance",
                  target->instance, "cause",
                  active->climb.urgency == URGENCY_CLIMBING ? "memory climbs quickly"
                                                            : "memory is near its limit",
                  NULL);
}

int64_t extra_scrape_plan(struct scrape_loop *loop, int64_t next_round_ns)
{
    struct active_target *active = loop->active;
    struct scraper *scraper = active->scraper;
    const struct target *target = active->target;
    if (loop != active->main_loop || !target->fast_interval_ns || scraper->round_count ||
        2 * target->fast_interval_ns > target->interval_ns || loop->failure || loop->item.error ||
        isnan(loop->in_use_bytes))
        return NEVER;
    if (loop->item.put_result.is_new_process)
        active->climb = (struct climb){0};
    if (!loop->round_due_ns)
        observe_round(loop);
    int64_t pause_ns = MAX(target->fast_interval_ns, PAUSE_FACTOR * loop->fetch_ns);
    int64_t due_ns = loop->started_ns + pause_ns;
    if (due_ns + pause_ns / 2 > next_round_ns ||
        !scrape_quotas_take(&active->quota, &scraper->quota, active->climb.urgency,
                            clock_monotonic_ns()))
        return NEVER;
    return due_ns;
}
