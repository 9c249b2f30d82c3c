#include "tests/support/deploys.h"

#include <math.h>

enum { TABLE_COUNT = 10, STEP_COUNT = 12, PLUGIN_COUNT = 24, MOST_REPLICAS = 8 };
enum {
    EXTRA = TABLE_COUNT + STEP_COUNT,
    INDEX,
    SHARDS,
    FIRST_PLUGIN,
    SITE_COUNT = FIRST_PLUGIN + PLUGIN_COUNT
};

/* What one sampled object of 1 KiB stands for. */
static const double sample_bytes = 524800;
static const double usual_traffic = 200;

struct replica {
    double size, speed, traffic_share;
    double wander;                                  /* of its traffic, which is slow to forget */
    double kept[SITE_COUNT], allocated[SITE_COUNT]; /* in samples */
    double gauges[GAUGE_COUNT];
};

struct deployment {
    struct fixture *fixture;
    struct temperament temperament;
    double weights[EXTRA];
    int64_t now_unix_ns, started_unix_ns;
    const char *release;
    struct release_plan plan;
    struct replica replicas[MOST_REPLICAS];
};

static double stray(const struct deployment *deployment, double spread)
{
    struct fixture *fixture = deployment->fixture;
    double value = random_normal(fixture), squares = 0;
    for (int i = 0; i < 3; i++)
        squares += pow(random_normal(fixture), 2) / 3;
    return exp(spread * (deployment->temperament.has_heavy_tails ? value / sqrt(squares) : value));
}

struct deployment *deployment_new(struct fixture *fixture, struct temperament temperament)
{
    struct deployment *deployment = ARENA_NEW(&fixture->arena, struct deployment);
    *deployment = (struct deployment){fixture, temperament, .now_unix_ns = TEST_EPOCH_NS};
    double sums[2] = {0};
    for (size_t i = 0; i < EXTRA; i++)
        sums[i >= TABLE_COUNT] += deployment->weights[i] = exp(0.7 * random_normal(fixture));
    for (size_t i = 0; i < EXTRA; i++)
        deployment->weights[i] /= sums[i >= TABLE_COUNT];
    return deployment;
}

static double held_bytes(const struct deployment *deployment, size_t site)
{
    const struct release_plan *plan = &deployment->plan;
    double mib = site < TABLE_COUNT ? 120 * deployment->weights[site]
                 : site < EXTRA     ? 0
                 : site == EXTRA    ? plan->extra_mib
                 : site == INDEX    ? 40 - plan->moved_mib
                 : site == SHARDS   ? plan->moved_mib
                                    : (1 + plan->plugin_gain);
    return mib * MIB * (1 + plan->heap_gain);
}

static bool counts_requests(const struct deployment *deployment)
{
    return !deployment->temperament.lacks_request_counter &&
           !deployment->plan.loses_request_counter;
}

void deployment_release(struct deployment *deployment, const char *name, struct release_plan plan)
{
    const struct temperament *temperament = &deployment->temperament;
    deployment->release = arena_text(&deployment->fixture->arena, name);
    deployment->plan = plan;
    deployment->plan.replica_count = plan.replica_count ?: 3;
    deployment->started_unix_ns = deployment->now_unix_ns;
    double size = stray(deployment, temperament->deploy_spread),
           speed = stray(deployment, 2 * temperament->deploy_spread);
    for (int i = 0; i < deployment->plan.replica_count; i++) {
        double lead = 1 + (i ? 0 : temperament->leader_gain);
        struct replica *replica = &deployment->replicas[i];
        *replica = (struct replica){lead * size * stray(deployment, temperament->replica_spread),
                                    speed * stray(deployment, 2 * temperament->replica_spread),
                                    lead * stray(deployment, 0.03)};
        for (size_t site = 0; site < SITE_COUNT; site++)
            replica->allocated[site] = replica->kept[site] = random_poisson(
                deployment->fixture, replica->size * held_bytes(deployment, site) / sample_bytes);
        for (size_t gauge = 0; gauge < GAUGE_COUNT; gauge++)
            replica->gauges[gauge] = NAN;
        replica->gauges[GAUGE_ALLOCATED_BYTES] = replica->gauges[GAUGE_CPU_SECONDS] = 0;
        replica->gauges[GAUGE_REQUESTS] = counts_requests(deployment) ? 0 : NAN;
    }
}

void deployment_change(struct deployment *deployment, struct release_plan plan)
{
    struct deployment before = *deployment;
    deployment->plan = plan;
    deployment->plan.replica_count = before.plan.replica_count;
    for (int i = 0; i < before.plan.replica_count; i++) {
        struct replica *replica = &deployment->replicas[i];
        for (size_t site = 0; site < SITE_COUNT; site++) {
            double rise = fmax(0, held_bytes(deployment, site) - held_bytes(&before, site)),
                   added = random_poisson(deployment->fixture, replica->size * rise / sample_bytes);
            replica->kept[site] += added;
            replica->allocated[site] += added;
        }
    }
}

static const char *stack_of(struct arena *arena, size_t site)
{
    if (site < TABLE_COUNT)
        return arena_printf(arena, "main.main;main.load%zu;main.table%zu", site % 3, site);
    if (site < EXTRA)
        return arena_printf(arena, "main.serve;main.handler%zu;main.step%zu", site % 4, site);
    if (site >= FIRST_PLUGIN)
        return arena_printf(arena, "main.main;main.loadPlugins;main.plugin%zu", site);
    return site == EXTRA   ? "main.main;main.extra"
           : site == INDEX ? "main.main;main.openIndex;main.buildIndex"
                           : "main.main;main.openIndex;main.fillShards";
}

/* In units of the usual traffic. */
static double next_load(const struct deployment *deployment, struct replica *replica)
{
    struct fixture *fixture = deployment->fixture;
    double day = (double)(deployment->now_unix_ns - TEST_EPOCH_NS) / (double)DAY_NS;
    bool is_burst = deployment->temperament.has_heavy_tails && random_below(fixture, 30) == 0;
    replica->wander = 0.7 * replica->wander + 0.06 * random_normal(fixture);
    return (1 + deployment->plan.traffic_gain) * replica->traffic_share * exp(replica->wander) *
           (1 + deployment->temperament.daily_swing * sin(2 * M_PI * day)) * (is_burst ? 1.8 : 1);
}

static void set_levels(const struct deployment *deployment, double live, double load,
                       double *gauges)
{
    const struct release_plan *plan = &deployment->plan;
    double gogc = plan->gogc > 0 ? plan->gogc : 100, goal = live * (1 + gogc / 100);
    double goroutines = round((150 + 50 * load) * (1 + plan->goroutine_gain)),
           stacks = goroutines * 16 * KIB;
    gauges[GAUGE_LIVE_HEAP_BYTES] = round(live);
    gauges[GAUGE_GOGC_PERCENT] = gogc;
    gauges[GAUGE_GOROUTINES] = goroutines;
    gauges[GAUGE_STACK_SYS_BYTES] = stacks;
    gauges[GAUGE_HEAP_INUSE_BYTES] = round((live + goal) / 2);
    gauges[GAUGE_HEAP_IDLE_BYTES] = round((goal - live) / 2);
    gauges[GAUGE_HEAP_RELEASED_BYTES] = 0;
    gauges[GAUGE_SYS_BYTES] = round(goal + stacks + 8 * MIB);
    gauges[GAUGE_RSS_BYTES] = round(goal + stacks + (28 + plan->outside_mib) * MIB);
}

static void observe_heap(const struct deployment *deployment, struct replica *replica, double load,
                         struct profile *heap)
{
    struct fixture *fixture = deployment->fixture;
    const struct release_plan *plan = &deployment->plan;
    double live = 0;
    for (size_t site = 0; site < SITE_COUNT; site++) {
        double share = site >= TABLE_COUNT && site < EXTRA ? deployment->weights[site] : 0;
        double in_flight = 16 * MIB * share * (1 + plan->heap_gain) *
                           pow(load, 1 + deployment->temperament.crowding);
        double garbage = 720 * MIB * share * (0.15 + 0.85 * load) * sqrt(replica->speed) *
                         (1 + plan->allocation_gain + (site % 4 ? 0 : plan->handler_gain));
        double passing = random_poisson(fixture, in_flight / sample_bytes);
        replica->allocated[site] += passing + random_poisson(fixture, garbage / sample_bytes);
        replica->gauges[GAUGE_ALLOCATED_BYTES] += round(garbage + in_flight);
        live += replica->size * held_bytes(deployment, site) + in_flight;
        int64_t *values = heap->values + 4 * site;
        values[1] = llround(replica->allocated[site] * sample_bytes);
        values[3] = llround((replica->kept[site] + passing) * sample_bytes);
        values[0] = values[1] / KIB;
        values[2] = values[3] / KIB;
    }
    set_levels(deployment, live * stray(deployment, 0.01), load, replica->gauges);
    replica->gauges[GAUGE_REQUESTS] += round(60 * usual_traffic * load);
}

static void observe_cpu(const struct deployment *deployment, struct replica *replica, double load,
                        struct profile *cpu)
{
    double cores = (0.04 + 0.4 * load) * replica->speed * (1 + deployment->plan.cpu_gain) *
                   stray(deployment, 0.03);
    replica->gauges[GAUGE_CPU_SECONDS] += 60 * cores;
    for (size_t step = 0; step < STEP_COUNT; step++) {
        int64_t ticks = llround(random_poisson(
            deployment->fixture, 1000 * cores * deployment->weights[TABLE_COUNT + step]));
        cpu->values[2 * step] = ticks;
        cpu->values[2 * step + 1] = ticks * 10 * MILLISECOND_NS;
    }
}

static struct store *open_store(struct fixture *fixture)
{
    struct store *store;
    assert_ok(store_open(fixture_path(fixture, "history.db"), STORE_CREATE, &store));
    assert_ok(store_begin(store));
    return store;
}

void deployment_run(struct deployment *deployment, int minute_count)
{
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(store_close) struct store *store = open_store(deployment->fixture);
    struct profile *heap = test_profile_new(&scratch, "heap", 0),
                   *cpu = test_profile_new(&scratch, "cpu", 0);
    for (size_t site = 0; site < SITE_COUNT; site++)
        test_heap_add(&scratch, heap, stack_of(&scratch, site), 0, 0);
    for (size_t site = TABLE_COUNT; site < EXTRA; site++)
        test_profile_add(&scratch, cpu, stack_of(&scratch, site), 0, (const int64_t[2]){0});
    for (int minute = 0; minute < minute_count; minute++) {
        deployment_skip(deployment, 1);
        for (int i = 0; i < deployment->plan.replica_count; i++) {
            struct replica *replica = &deployment->replicas[i];
            double load = next_load(deployment, replica);
            observe_heap(deployment, replica, load, heap);
            observe_cpu(deployment, replica, load, cpu);
            struct origin origin = {TRANSPORT_SCRAPE,
                                    "api",
                                    arena_printf(&scratch, "pod-%d", i),
                                    .time_unix_ns = deployment->now_unix_ns,
                                    deployment->release,
                                    RELEASE_FROM_LABEL,
                                    deployment->started_unix_ns,
                                    .gauges = deployment->temperament.lacks_gauges ||
                                                      deployment->plan.loses_page
                                                  ? NULL
                                                  : replica->gauges,
                                    counts_requests(deployment) ? "http_requests_total" : NULL};
            struct put_result result;
            assert_ok(store_put(store, &origin, heap, &result));
            origin.gauges = NULL;
            if (deployment->now_unix_ns / MINUTE_NS % 2)
                assert_ok(store_put(store, &origin, cpu, &result));
        }
    }
    assert_ok(store_commit(store));
}

void deployment_skip(struct deployment *deployment, int minute_count)
{
    deployment->now_unix_ns += minute_count * MINUTE_NS;
}

void deployment_repeat(struct deployment *deployment, int release_count, struct release_plan plan)
{
    for (int i = 1; i <= release_count; i++) {
        deployment_release(deployment, arena_printf(&deployment->fixture->arena, "v%d", i), plan);
        deployment_run(deployment, 20);
    }
}

void deployment_accept(struct deployment *deployment, const char *release)
{
    SCOPED(store_close) struct store *store = open_store(deployment->fixture);
    assert_ok(store_accept(store, "api", release, "it is meant", false, deployment->now_unix_ns));
    assert_ok(store_commit(store));
}
