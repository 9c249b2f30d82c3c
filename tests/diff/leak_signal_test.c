/* The gate's signal `leak`, on deploys whose truth is known, asked every minute as a gate that
 * waits asks. DEPLOY_COUNT=200 in the environment runs more deploys, and prints their rates. */
#include "diff/analysis/leak_signal.h"
#include "tests/support/lifelike.h"

#include <math.h>
#include <stdio.h>

enum { FIRST_LOOK = 5, MIN_AGE = 10, LAST_LOOK = 44 };

struct deploy {
    const char *name;
    struct lifelike base, new;
    bool is_first_only; /* the other new replicas are like the old ones */
    const char *cause;
};

struct tally {
    size_t deploy_count, failed_count, look_count, undecided_count, early_pass_count;
    size_t minute_sum; /* until each first failed */
};

static struct side side_until(struct arena *arena, struct store *store, const char *release,
                              int64_t minute)
{
    series_list series;
    struct store_filter filter = {"api", release,
                                  .until_unix_ns = TEST_EPOCH_NS + minute * MINUTE_NS};
    assert_ok(store_list_series(store, arena, &filter, &series));
    return side_of_store(arena, store, release, ranges_of(arena, &series, NULL, 0));
}

static struct signal look(struct fixture *fixture, struct arena *arena, struct store *store,
                          int64_t minute)
{
    struct side base = side_until(arena, store, "v1", minute),
                new = side_until(arena, store, "v2", minute);
    struct signal signal;
    assert_ok(leak_signal_judge(arena, &base, &new,
                                &request_new(&fixture->arena, REQUEST_LEAKS)->diff, 0.05, &signal));
    return signal;
}

/* Returns the minute at which the new release starts. */
static int64_t put_deploy(struct fixture *fixture, struct store *store, struct deploy deploy)
{
    static const char *const instances[] = {"a", "b", "c", "d"};
    size_t replica_count = 1 + random_below(fixture, COUNT_OF(instances));
    struct lifelike *base = &deploy.base, *new = &deploy.new;
    base->heap_mib = new->heap_mib = 30 * pow(10, random_uniform(fixture));
    base->wander = new->wander = 0.03 * random_uniform(fixture);
    base->lacks_gauges = new->lacks_gauges;
    base->minute_count = base->minute_count ? base->minute_count : 60;
    base->start_minute = (int64_t)random_below(fixture, 50);
    new->start_minute =
        base->start_minute + base->minute_count + (int64_t)random_below(fixture, 50);
    new->minute_count = LAST_LOOK;
    new->release = "v2";
    assert_ok(store_begin(store));
    for (size_t i = 0; i < replica_count; i++) {
        base->instance = new->instance = instances[i];
        lifelike_put(fixture, store, *base);
        lifelike_put(fixture, store, *new);
        if (deploy.is_first_only)
            new->suspect = base->suspect;
    }
    assert_ok(store_commit(store));
    return new->start_minute;
}

static struct tally try_deploys(struct fixture *fixture, const struct deploy *deploy)
{
    const char *wanted = getenv("DEPLOY_COUNT");
    struct tally tally = {.deploy_count = wanted ? strtoul(wanted, NULL, 10) : 1};
    for (size_t i = 0; i < tally.deploy_count; i++) {
        SCOPED(store_close) struct store *store = NULL;
        assert_ok(store_open_scratch(&store));
        int64_t start = put_deploy(fixture, store, *deploy);
        for (int minute = FIRST_LOOK; minute <= LAST_LOOK; minute++) {
            SCOPED(arena_release) struct arena scratch = {0};
            struct signal signal = look(fixture, &scratch, store, start + minute);
            tally.look_count += minute >= MIN_AGE;
            tally.undecided_count += minute >= MIN_AGE && signal.outcome == SIGNAL_UNDECIDED;
            tally.early_pass_count += minute == MIN_AGE && signal.outcome == SIGNAL_PASSED;
            if (signal.outcome != SIGNAL_FAILED)
                continue;
            tally.failed_count += !deploy->cause || text_equal(signal.cause, deploy->cause);
            tally.minute_sum += (size_t)minute;
            break;
        }
    }
    if (wanted)
        printf("%-36s failed %zu of %zu, after %.0f minutes; %.2f%% of looks undecided; %zu passed "
               "at 10 minutes\n",
               deploy->name, tally.failed_count, tally.deploy_count,
               (double)tally.minute_sum / fmax(1, (double)tally.failed_count),
               100 * (double)tally.undecided_count / (double)tally.look_count,
               tally.early_pass_count);
    return tally;
}

static void good_deploys_do_not_fail_however_often_they_are_asked(void **state)
{
    const struct shape cache = {100, 12}, served = {100, 12, .is_by_requests = true},
                       old_leak = {.per_minute = 2, .is_by_requests = true};
    const struct deploy deploys[] = {
        {"unchanged"},
        {"unchanged, without gauges", .new.lacks_gauges = true},
        {"a canary's traffic grows", .new = {.traffic = 0.1, .traffic_gain = 0.05}},
        {"a cache fills as before", {.suspect = cache}, {.suspect = cache}},
        {"it fills with more traffic", {.suspect = served}, {.suspect = served, .traffic = 2.5}},
        {"it fills with less traffic", {.suspect = served}, {.suspect = served, .traffic = 0.4}},
        {"the baseline was only seen full",
         {.suspect = cache, .minute_count = 200, .unseen_minute_count = 120},
         {.suspect = cache}},
        {"an old leak", {.suspect = old_leak}, {.suspect = old_leak, .traffic = 1.5}},
        {"a buffer is flushed every 25 minutes",
         {.suspect = {.per_minute = 3, .period_minutes = 25}},
         {.suspect = {.per_minute = 3, .from_minute = 7, .period_minutes = 25}}},
        {"one jump", .new.suspect = {.per_minute = 80, .from_minute = 20, .until_minute = 21}},
    };
    size_t failed_count = 0, deploy_count = 0, undecided_count = 0, look_count = 0;
    for (size_t i = 0; i < COUNT_OF(deploys); i++) {
        struct tally tally = try_deploys(*state, &deploys[i]);
        failed_count += tally.failed_count;
        deploy_count += tally.deploy_count;
        undecided_count += tally.undecided_count;
        look_count += tally.look_count;
    }
    assert_true((double)failed_count <= 0.003 * (double)deploy_count);
    assert_true((double)undecided_count <= 0.05 * (double)look_count);
}

static void leaks_fail_with_their_cause(void **state)
{
    const struct shape leak = {.per_minute = 3};
    const struct deploy deploys[] = {
        {"3 MiB a minute", .new.suspect = leak, .cause = "main.suspect"},
        {"the same without gauges", .new = {.suspect = leak, .lacks_gauges = true},
         .cause = "main.suspect"},
        {"the same in one replica", .new.suspect = leak, .is_first_only = true,
         .cause = "main.suspect"},
        {"the same from minute 25", .new.suspect = {.per_minute = 3, .from_minute = 25},
         .cause = "main.suspect"},
        {"the same as traffic grows",
         .new = {.suspect = leak, .traffic = 0.5, .traffic_gain = 0.02}, .cause = "main.suspect"},
        {"1 MiB a minute", .new.suspect.per_minute = 1, .cause = "main.suspect"},
        {"in bursts of 20 MiB", .new.suspect = {.per_minute = 10, .burst_minutes = 2},
         .cause = "main.suspect"},
        {"an old leak, three times as fast",
         {.suspect.per_minute = 2},
         {.suspect.per_minute = 6},
         .cause = "main.suspect"},
        {"a cache three times as large",
         {.suspect = {100, 12}},
         {.suspect = {300, 36}},
         .cause = "main.suspect"},
        {"20 goroutines a minute", .new.goroutines.per_minute = 20},
        {"8 MiB a minute outside Go", .new.outside.per_minute = 8},
    };
    size_t failed_count = 0, deploy_count = 0;
    for (size_t i = 0; i < COUNT_OF(deploys); i++) {
        struct tally tally = try_deploys(*state, &deploys[i]);
        failed_count += tally.failed_count;
        deploy_count += tally.deploy_count;
    }
    assert_true((double)failed_count >= 0.9 * (double)deploy_count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(good_deploys_do_not_fail_however_often_they_are_asked),
        TEST(leaks_fail_with_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
