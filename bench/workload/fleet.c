#include "bench/workload/fleet.h"

#include "base/clock.h"
#include "base/hash.h"
#include "bench/workload/program.h"

#include <math.h>

enum { SITE_COUNT = 220, REPLICA_COUNT = 3, FAULT_EVERY = 30 };
enum { LEAKS, HOLDS_MORE, RESTARTS };

struct replica {
    const struct stack_table *program;
    int64_t service, instance, interval_ns;
    bool is_new;
};

/* About a normal deviate. */
static double noise(uint64_t *state)
{
    *state = hash_mix(*state + 1);
    return ((double)(*state & 0xffff) + (double)(*state >> 16 & 0xffff) +
            (double)(*state >> 32 & 0xffff)) /
               32768 -
           3;
}

static void read_gauges(double live, double age_seconds, uint64_t *state,
                        double gauges[GAUGE_COUNT])
{
    double heap = round(2 * live * (1 + 0.02 * noise(state))), stacks = 8 * MIB, runtime = 6 * MIB;
    gauge_reading_clear(gauges);
    gauges[GAUGE_NEXT_GC_BYTES] = round(2 * live * (1 + 0.02 * noise(state)));
    gauges[GAUGE_GOGC_PERCENT] = 100;
    gauges[GAUGE_GOROUTINES] = round(200 + 10 * noise(state));
    gauges[GAUGE_HEAP_ALLOC_BYTES] = gauges[GAUGE_HEAP_INUSE_BYTES] = round(0.75 * heap);
    gauges[GAUGE_HEAP_IDLE_BYTES] = round(0.25 * heap);
    gauges[GAUGE_HEAP_RELEASED_BYTES] = 0;
    gauges[GAUGE_STACK_SYS_BYTES] = gauges[GAUGE_STACK_INUSE_BYTES] = stacks;
    gauges[GAUGE_RUNTIME_METADATA_BYTES] = runtime;
    gauges[GAUGE_SYS_BYTES] = heap + stacks + runtime;
    gauges[GAUGE_RSS_BYTES] = heap + stacks + runtime + 20 * MIB;
    gauges[GAUGE_REQUESTS] = round(100 * age_seconds);
    gauges[GAUGE_ALLOCATED_BYTES] = round(5e6 * age_seconds);
    gauges[GAUGE_CPU_SECONDS] = round(0.3 * age_seconds);
}

static struct error *run_process(struct store *store, const struct replica *replica,
                                 int64_t start_unix_ns, int64_t end_unix_ns)
{
    SCOPED(arena_release) struct arena arena = {0};
    uint64_t state =
        (uint64_t)(start_unix_ns + replica->service * REPLICA_COUNT + replica->instance);
    struct simulated_process process = process_start(&arena, replica->program, state);
    int64_t fault = replica->is_new ? replica->service % FAULT_EVERY : -1;
    double level = (double)(100 + replica->service % 7 * 50) * MIB * (1 + 0.01 * noise(&state)),
           gauges[GAUGE_COUNT];
    struct origin origin = {TRANSPORT_SCRAPE,
                            arena_printf(&arena, "s%d", (int)replica->service),
                            arena_printf(&arena, "i%d", (int)replica->instance),
                            .release = replica->is_new ? "v2" : "v1",
                            .started_unix_ns = start_unix_ns,
                            .gauges = gauges,
                            .request_counter = "http_requests_total"};
    for (int64_t age_ns = replica->interval_ns; start_unix_ns + age_ns <= end_unix_ns;
         age_ns += replica->interval_ns) {
        double held = level * (1 + (fault == LEAKS        ? (double)age_ns / DAY_NS
                                    : fault == HOLDS_MORE ? 0.5
                                                          : 0));
        process_advance(&process, replica->interval_ns / SECOND_NS);
        read_gauges(process_hold(&process, held), (double)age_ns / SECOND_NS, &state, gauges);
        origin.time_unix_ns = process.profile.time_unix_ns = start_unix_ns + age_ns;
        struct put_result put_result;
        TRY(store_put(store, &origin, &process.profile, &put_result));
    }
    return NULL;
}

struct error *fleet_generate(struct store *store, int64_t service_count, int64_t interval_seconds)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct stack_table program = program_new(&arena, SITE_COUNT);
    int64_t now_ns = clock_unix_ns(), deploy_ns = now_ns - 7 * DAY_NS / 2;
    for (int64_t i = 0; i < service_count * REPLICA_COUNT; i++) {
        struct replica replica = {&program, i / REPLICA_COUNT, i % REPLICA_COUNT,
                                  interval_seconds * SECOND_NS};
        bool restarts = replica.service % FAULT_EVERY == RESTARTS && !replica.instance;
        TRY(store_begin(store));
        TRY(run_process(store, &replica, now_ns - 7 * DAY_NS, deploy_ns));
        replica.is_new = true;
        TRY(run_process(store, &replica, deploy_ns, restarts ? now_ns - DAY_NS : now_ns));
        if (restarts)
            TRY(run_process(store, &replica, now_ns - DAY_NS, now_ns));
        TRY(store_commit(store));
    }
    return NULL;
}
