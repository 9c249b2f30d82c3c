#include "tests/support/asking.h"

/* The state's name, or "absent". */
static const char *state_of(const struct diff_result *diff, const char *id)
{
    for (size_t i = 0; i < diff->findings.count; i++)
        if (text_equal(diff->findings.items[i].id, id))
            return finding_state_name(diff->findings.items[i].state);
    return "absent";
}

static void findings_are_new_resolved_or_persistent(void **state)
{
    fixture_save_heap(
        *state, "before",
        "runtime.doInit;example.com/aws.init=30 main.load;encoding/json.Unmarshal=30 main.a=20");
    fixture_save_heap(*state, "after", "main.load;encoding/json.Unmarshal=30 main.a=90");
    const struct diff_result *diff = ask(*state, REQUEST_DIFF, "before after").diff;
    assert_string_equal(state_of(diff, "heavy-initialization"), "resolved");
    assert_string_equal(state_of(diff, "dominant-site"), "new");
    assert_string_equal(state_of(diff, "heavy-json-or-reflection"), "persistent");
    assert_string_equal(state_of(diff, "allocation-churn"), "absent");
    assert_int_equal(ask(*state, REQUEST_DIFF, "before after --findings=off").diff->findings.count,
                     0);
}

static void a_value_that_wavers_about_a_threshold_is_not_new(void **state)
{
    fixture_save_heap(*state, "before", "main.a=48 main.b=26 main.c=26");
    fixture_save_heap(*state, "after", "main.a=52 main.b=24 main.c=24");
    assert_string_equal(state_of(ask(*state, REQUEST_DIFF, "before after").diff, "dominant-site"),
                        "persistent");
    assert_string_equal(state_of(ask(*state, REQUEST_DIFF, "after before").diff, "dominant-site"),
                        "persistent");
}

static void a_site_that_was_only_outgrown_is_not_resolved(void **state)
{
    fixture_save_heap(*state, "before", "main.a=60 main.b=20 main.c=20");
    fixture_save_heap(*state, "after", "main.a=60 main.b=70 main.c=70");
    assert_int_equal(ask(*state, REQUEST_DIFF, "before after").diff->findings.count, 0);
    assert_int_equal(ask(*state, REQUEST_DIFF, "after before").diff->findings.count, 0);
}

static void run_release(struct fixture *fixture, const char *release, int64_t badness)
{
    struct arena *arena = &fixture->arena;
    struct store *store;
    assert_ok(store_open(fixture_path(fixture, "history.db"), STORE_CREATE, &store));
    assert_ok(store_begin(store));
    for (int64_t minute = 0; minute < 30; minute++) {
        int64_t time = TEST_EPOCH_NS + minute * MINUTE_NS, bad = badness * minute;
        struct profile *profiles[] = {
            test_profile_new(arena, "heap", time), test_profile_new(arena, "goroutine", time),
            test_profile_new(arena, "mutex", time), test_profile_new(arena, "block", time)};
        test_heap_add(arena, profiles[0], "main.keep", (10 + 3 * bad) * MIB,
                      (10 + minute + 3 * bad) * MIB);
        test_heap_add(arena, profiles[0], "main.match;regexp.MustCompile;regexp.compile", 0,
                      300 * bad * MIB);
        test_profile_add(arena, profiles[1], "main.watch;runtime.gopark", 0,
                         (const int64_t[]){5 + 20 * bad});
        test_profile_add(
            arena, profiles[2], "main.save;sync.(*Mutex).Unlock", 0,
            (const int64_t[]){60 * minute, (minute + 11 * bad) * 600 * MILLISECOND_NS});
        test_profile_add(arena, profiles[3], "main.wait;runtime.chanrecv", 0,
                         (const int64_t[]){120 * minute, minute * 6 * SECOND_NS});
        for (size_t i = 0; i < COUNT_OF(profiles); i++) {
            struct put_result put_result;
            assert_ok(store_put(store,
                                &(struct origin){TRANSPORT_SCRAPE, "api", "a", .time_unix_ns = time,
                                                 .release = release},
                                profiles[i], &put_result));
        }
    }
    assert_ok(store_commit(store));
    store_close(&store);
}

static const struct context_figure *figure_of(const struct diff_result *diff, const char *id)
{
    for (size_t i = 0; i < diff->context.count; i++)
        if (text_equal(diff->context.items[i].id, id))
            return &diff->context.items[i];
    test_fail(__FILE__, __LINE__, "no figure %s", id);
}

static void findings_and_waits_draw_on_every_kind_of_profile(void **state)
{
    run_release(*state, "good", 0);
    run_release(*state, "bad", 1);
    const struct diff_result *worse = ask(*state, REQUEST_DIFF, "good bad").diff,
                             *better = ask(*state, REQUEST_DIFF, "bad good").diff;
    static const char *const ids[] = {"steady-growth", "goroutine-pileup", "allocation-churn",
                                      "regexp-compiled-on-hot-path", "lock-contention"};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        assert_string_equal(state_of(worse, ids[i]), "new");
        assert_string_equal(state_of(better, ids[i]), "resolved");
    }
    assert_near(figure_of(worse, "lock_wait_count")->new, 1, 1e-9);
    assert_near(figure_of(worse, "lock_wait_mean")->base, 10e6, 1e-3);
    assert_near(figure_of(worse, "lock_wait_mean")->new, 120e6, 1e-3);
    assert_near(figure_of(worse, "block_wait_mean")->new, 50e6, 1e-3);
    assert_int_equal(ask(*state, REQUEST_DIFF, "good bad --kind=mutex").diff->verdict,
                     VERDICT_REGRESSED);
    assert_int_equal(ask(*state, REQUEST_DIFF, "good bad --kind=block").diff->verdict,
                     VERDICT_NO_CHANGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(findings_are_new_resolved_or_persistent),
        TEST(a_value_that_wavers_about_a_threshold_is_not_new),
        TEST(a_site_that_was_only_outgrown_is_not_resolved),
        TEST(findings_and_waits_draw_on_every_kind_of_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
