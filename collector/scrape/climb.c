#include "collector/scrape/climb.h"

#include "base/units.h"

#include <math.h>

static const double near_share = 0.9;
static const double quick_share = 0.1, least_quick_bytes = 16 * MIB;

enum {
    LOOK_AHEAD_ROUNDS = 5,
    START_UP_ROUNDS = 2,
    TARGET_BURST_COUNT = 120,
    COLLECTOR_BURST_COUNT = 100,
};
static const int64_t target_refill_ns = MINUTE_NS, collector_refill_ns = SECOND_NS / 10;

/* Only what lies above the earlier peak is a rise, so the collector's sawtooth is none. */
static enum urgency level_urgency(double bytes, double limit, int64_t round_count, double *peak)
{
    double rise = *peak > 0 ? bytes - *peak : 0;
    bool is_quick =
        round_count >= START_UP_ROUNDS && rise >= MAX(quick_share * *peak, least_quick_bytes);
    *peak = fmax(*peak, bytes);
    if (is_quick || (rise > 0 && bytes + LOOK_AHEAD_ROUNDS * rise >= limit))
        return URGENCY_CLIMBING;
    return bytes >= near_share * limit ? URGENCY_NEAR_LIMIT : URGENCY_NONE;
}

/* GOMEMLIMIT is held against the live heap: a healthy process fills the rest with garbage. */
void climb_observe(struct climb *climb, struct memory_use use)
{
    enum urgency of_rss =
        level_urgency(use.rss, use.container_limit, climb->round_count, &climb->peak_rss);
    enum urgency of_heap = level_urgency(use.heap, fmin(use.gomemlimit, use.container_limit),
                                         climb->round_count, &climb->peak_heap);
    climb->urgency = MAX(of_rss, of_heap);
    climb->round_count++;
}

/* A process that only lives near its limit leaves half of each for one that climbs. */
bool scrape_quotas_take(struct scrape_quota *of_target, struct scrape_quota *of_collector,
                        enum urgency urgency, int64_t now_ns)
{
    int64_t divisor = urgency == URGENCY_CLIMBING ? 1 : 2;
    int64_t target_ns = MAX(of_target->full_ns, now_ns) + target_refill_ns;
    int64_t collector_ns = MAX(of_collector->full_ns, now_ns) + collector_refill_ns;
    if (urgency == URGENCY_NONE ||
        target_ns - now_ns > TARGET_BURST_COUNT / divisor * target_refill_ns ||
        collector_ns - now_ns > COLLECTOR_BURST_COUNT / divisor * collector_refill_ns)
        return false;
    of_target->full_ns = target_ns;
    of_collector->full_ns = collector_ns;
    return true;
}
