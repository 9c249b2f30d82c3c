#include "tests/support/lifelike.h"

#include <math.h>

enum { HOLDER_COUNT = 10, WORKER_COUNT = 5, SITE_COUNT = HOLDER_COUNT + WORKER_COUNT + 1 };

static const double sample_mib = 0.5, turnover = 0.03;

static double poisson(struct fixture *fixture, double mean)
{
    if (mean > 40)
        return fmax(0, round(mean + sqrt(mean) * random_normal(fixture)));
    double count = 0, sum = -log(random_uniform(fixture));
    while (sum < mean) {
        sum -= log(random_uniform(fixture));
        count++;
    }
    return count;
}

struct run {
    struct fixture *fixture;
    const struct lifelike *process;
    double minute, requests, rate;
    double stray, files_mib, bursts[3];
    double truth[SITE_COUNT], kept[SITE_COUNT], drawn[SITE_COUNT];
};

static double shape_at(struct run *run, const struct shape *shape, double *bursts)
{
    double age = shape->is_by_requests ? run->requests / 6000 : run->minute;
    double rising = fmax(0, fmin(age, shape->until_minute ? shape->until_minute : INFINITY) -
                                shape->from_minute);
    if (shape->period_minutes)
        rising = fmod(rising, shape->period_minutes);
    if (shape->burst_minutes && rising > 0)
        rising =
            shape->burst_minutes * (*bursts += poisson(run->fixture, 1 / shape->burst_minutes));
    return shape->level * (shape->fill_minutes ? -expm1(-age / shape->fill_minutes) : 1) +
           shape->per_minute * rising;
}

/* Samples stay while their objects live. */
static void resample(struct run *run, size_t site, double mib, double dying_share)
{
    dying_share = fmax(dying_share, 1 - mib / fmax(run->truth[site], 1e-9));
    double died = 0, kept = run->kept[site];
    if (kept > 400)
        died = round(kept * dying_share +
                     sqrt(kept * dying_share * (1 - dying_share)) * random_normal(run->fixture));
    for (int i = 0; kept <= 400 && i < (int)kept; i++)
        died += random_uniform(run->fixture) < dying_share;
    double born = poisson(run->fixture, (mib - (1 - dying_share) * run->truth[site]) / sample_mib);
    run->kept[site] = fmax(0, kept - died) + born;
    run->drawn[site] += born + (site >= HOLDER_COUNT && site < SITE_COUNT - 1 ? 20 : 0);
    run->truth[site] = mib;
}

static double live_a_minute(struct run *run, double phase)
{
    const struct lifelike *process = run->process;
    run->minute++;
    run->rate = 100 *
                ((process->traffic ? process->traffic : 1) + process->traffic_gain * run->minute) *
                (1 + 0.1 * sin(run->minute / 8 + phase)) * (1 + 0.05 * random_normal(run->fixture));
    run->rate *= process->traffic_at ? process->traffic_at(run->minute) : 1;
    run->requests += 60 * run->rate;
    run->stray = 0.9 * run->stray + sqrt(1 - 0.9 * 0.9) * random_normal(run->fixture);
    if (random_uniform(run->fixture) < 0.1)
        run->files_mib = 25 * random_uniform(run->fixture);
    double live = 0;
    for (size_t site = 0; site < SITE_COUNT; site++) {
        if (site < HOLDER_COUNT)
            resample(run, site,
                     0.8 * process->heap_mib * (double)(site + 1) / 55 *
                         (1 + process->wander * run->stray),
                     turnover);
        else if (site < SITE_COUNT - 1)
            resample(run, site, 0.2 * process->heap_mib / WORKER_COUNT * run->rate / 100, 1);
        else
            resample(run, site,
                     process->suspect_at ? process->suspect_at(run->minute)
                                         : shape_at(run, &process->suspect, &run->bursts[0]),
                     turnover);
        live += run->truth[site];
    }
    return live * (1 + 0.01 * random_normal(run->fixture));
}

static void read_gauges(struct run *run, double live, double gauges[GAUGE_COUNT])
{
    const struct lifelike *process = run->process;
    double goroutines = 30 + poisson(run->fixture, run->rate / 4) +
                        round(shape_at(run, &process->goroutines, &run->bursts[1]));
    double gogc = process->gogc ? process->gogc : 100, stacks = goroutines / 128;
    double heap = live * (1 + gogc / 100) * (1 + 0.03 * random_normal(run->fixture));
    if (process->gomemlimit_mib)
        heap = fmax(live, fmin(heap, 0.9 * process->gomemlimit_mib));
    double fragments = process->fragments_at ? process->fragments_at(run->minute) : 0;
    double held = heap + fragments + stacks + 4 + heap / 50;
    gauge_reading_clear(gauges);
    gauges[GAUGE_LIVE_HEAP_BYTES] = round(live * MIB);
    gauges[GAUGE_GOGC_PERCENT] = gogc;
    gauges[GAUGE_GOROUTINES] = goroutines;
    gauges[GAUGE_REQUESTS] = round(run->requests);
    gauges[GAUGE_HEAP_INUSE_BYTES] = round((0.75 * heap + fragments) * MIB);
    gauges[GAUGE_HEAP_IDLE_BYTES] = round(0.25 * heap * MIB);
    gauges[GAUGE_HEAP_RELEASED_BYTES] = 0;
    gauges[GAUGE_STACK_SYS_BYTES] = round(stacks * MIB);
    gauges[GAUGE_SYS_BYTES] = round(held * MIB);
    gauges[GAUGE_RSS_BYTES] =
        round((held + run->files_mib + shape_at(run, &process->outside, &run->bursts[2])) * MIB);
    gauges[GAUGE_CONTAINER_LIMIT_BYTES] =
        process->container_mib ? process->container_mib * MIB : NAN;
    gauges[GAUGE_MEMORY_LIMIT_BYTES] =
        process->gomemlimit_mib ? process->gomemlimit_mib * MIB : NAN;
    if (process->lacks_live_heap)
        gauges[GAUGE_LIVE_HEAP_BYTES] = NAN;
    if (process->has_old_page || process->lacks_live_heap || process->fragments_at) {
        gauges[GAUGE_NEXT_GC_BYTES] = round(heap * MIB);
        gauges[GAUGE_HEAP_ALLOC_BYTES] = round(0.75 * heap * MIB);
    }
    if (process->has_old_page)
        gauges[GAUGE_LIVE_HEAP_BYTES] = gauges[GAUGE_GOGC_PERCENT] =
            gauges[GAUGE_MEMORY_LIMIT_BYTES] = NAN;
}

void lifelike_put(struct fixture *fixture, struct store *store, struct lifelike process)
{
    struct run run = {fixture, &process, .stray = random_normal(fixture), .files_mib = 12};
    double gauges[GAUGE_COUNT], phase = (double)process.start_minute / 8;
    struct origin origin = {TRANSPORT_SCRAPE,
                            process.service ? process.service : "api",
                            process.instance ? process.instance : "a",
                            .release = process.release ? process.release : "v1",
                            .started_unix_ns = TEST_EPOCH_NS + process.start_minute * MINUTE_NS,
                            .gauges = process.lacks_gauges ? NULL : gauges,
                            .request_counter = "http_requests_total"};
    for (int minute = 1; minute <= process.minute_count; minute++) {
        SCOPED(arena_release) struct arena scratch = {0};
        read_gauges(&run, live_a_minute(&run, phase), gauges);
        if (minute <= process.unseen_minute_count)
            continue;
        if (process.last_page_minute && minute > process.last_page_minute)
            origin.gauges = NULL;
        origin.time_unix_ns = origin.started_unix_ns + minute * MINUTE_NS;
        struct profile *profile = test_profile_new(&scratch, "heap", origin.time_unix_ns);
        for (size_t site = 0; site < SITE_COUNT; site++)
            test_heap_add(&scratch, profile,
                          site == SITE_COUNT - 1
                              ? "main.main;main.suspect:7"
                              : arena_printf(&scratch, "main.main;main.site%zu", site),
                          llround(run.kept[site] * sample_mib * MIB),
                          llround(run.drawn[site] * sample_mib * MIB));
        struct put_result result;
        assert_ok(store_put(store, &origin, profile, &result));
    }
}

void lifelike_run(struct fixture *fixture, struct lifelike process, int replica_count)
{
    SCOPED(store_close) struct store *store = NULL;
    assert_ok(store_open(fixture_path(fixture, "history.db"), STORE_CREATE, &store));
    assert_ok(store_begin(store));
    const char *given = process.instance;
    for (int i = 0; i < replica_count; i++) {
        process.instance =
            given ? given : arena_printf(&fixture->arena, "%c%.0d", 'a' + i % 26, i / 26);
        lifelike_put(fixture, store, process);
    }
    assert_ok(store_commit(store));
}
