#include "base/file.h"
#include "request/run.h"
#include "tests/support/asking.h"

#include <inttypes.h>

static double total_mib(struct fixture *fixture, const char *side)
{
    return ask(fixture, REQUEST_TOP, "%s", side).top->side.total / MIB;
}

static void run(struct fixture *fixture, const char *release, const char *instance,
                int start_minute, int minute_count, int mib)
{
    fixture_run_process(fixture,
                        (struct test_process){NULL, release, instance, start_minute * MINUTE_NS,
                                              minute_count,
                                              arena_printf(&fixture->arena, "main.a=%d", mib)});
}

static void assert_rollout(struct fixture *fixture, const char *previous, const char *current)
{
    const struct diff_result *diff = ask(fixture, REQUEST_DIFF, "--top=1").diff;
    assert_string_equal(diff->sides[0].release, previous);
    assert_string_equal(diff->sides[1].release, current);
}

static void current_and_previous_follow_deploys_canaries_and_rollbacks(void **state)
{
    struct result result;
    run(*state, "v9", "a", 0, 30, 1);
    assert_error(try_asking(*state, REQUEST_DIFF, "", &result), ERROR_NOT_FOUND,
                 "no previous release, only v9");
    run(*state, "v10", "a", 30, 60, 1);
    assert_rollout(*state, "v9", "v10");
    run(*state, "canary", "b", 50, 10, 1); /* came and went */
    assert_rollout(*state, "v9", "v10");
    run(*state, "v11", "b", 80, 9, 1); /* still beside v10, a scrape behind */
    assert_rollout(*state, "v10", "v11");
    run(*state, "v11", "a", 90, 20, 1);
    run(*state, "v10", "a", 110, 1, 1); /* rolled back a moment ago */
    assert_rollout(*state, "v11", "v10");
}

static void a_release_with_one_snapshot_is_current(void **state)
{
    fixture_run_process(*state, (struct test_process){NULL, "v1", "a", 0, 31, "main.a=1"});
    fixture_run_process(
        *state,
        (struct test_process){NULL, "v2", "b", 30 * MINUTE_NS - 20 * SECOND_NS, 1, "main.a=1"});
    assert_rollout(*state, "v1", "v2");
}

static void the_current_release_alone_does_not_pass_against_itself(void **state)
{
    run(*state, "v1", "a", 0, 30, 100);
    run(*state, "v2", "a", 30, 30, 100);
    assert_int_equal(ask(*state, REQUEST_CHECK, "v2").diff->gate->outcome, GATE_UNDECIDED);
    assert_int_equal(ask(*state, REQUEST_CHECK, "v1").diff->gate->outcome, GATE_PASSED);
    assert_true(any_contains(&ask(*state, REQUEST_DIFF, "api").diff->warnings, "with itself"));
    struct result result;
    assert_error(try_asking(*state, REQUEST_CHECK, "--limit=1MiB", &result), ERROR_USAGE,
                 "--max-growth");
}

static void a_matcher_that_gives_up_is_an_error(void **state)
{
    run(*state, "v1", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-b", 0, 2, 10);
    struct result result;
    assert_error(try_asking(*state, REQUEST_TOP, "{instance!~\"(a+)+b\"}", &result),
                 ERROR_TOO_LARGE, "limit");
}

static void a_side_is_a_mean_per_process_not_per_snapshot(void **state)
{
    run(*state, "v1", "a", 0, 40, 10);
    run(*state, "v1", "b", 0, 4, 30);
    assert_near(total_mib(*state, "v1"), 20, 0);
}

static void windows_snapshots_and_matchers_narrow_a_side(void **state)
{
    fixture_run_process(
        *state, (struct test_process){NULL, "v1", "pod-1", 0, 100, "main.a=0+1", "region=eu"});
    fixture_run_process(
        *state, (struct test_process){NULL, "v1", "vm-2", 0, 90, "main.a=500", "region=us"});
    assert_near(total_mib(*state, "2026-01-01T01:00..2026-01-01T01:10{region=\"eu\"}"), 65, 0);
    assert_near(total_mib(*state, "api@2026-01-01T03:30+02:00..now"), 94.5, 0);
    assert_near(total_mib(*state, "v1{instance!~'pod-.*',missing=\"\"}"), 500, 0);
    assert_near(total_mib(*state, "{region!=eu}"), 500, 0);
    assert_near(total_mib(*state, "latest"), 99, 0);
    assert_near(total_mib(*state, "latest{region=us}"), 500, 0);
    const snapshot_list *listed =
        ask(*state, REQUEST_LIST, "snapshots v1{region=eu} --last=3").snapshots;
    assert_int_equal(listed->count, 3);
    assert_near(ask(*state, REQUEST_TOP, "%" PRId64, listed->items[0].id).top->side.total, 97 * MIB,
                0);
}

static void a_path_wins_over_a_release_and_that_over_a_number(void **state)
{
    run(*state, "v1", "a", 0, 5, 10);
    run(*state, "2", "a", 10, 5, 20);
    run(*state, "shop@sha256:ab", "a", 20, 5, 30);
    fixture_save_heap(*state, "v1", "main.a=7");
    assert_near(total_mib(*state, "v1"), 7, 0);
    assert_near(total_mib(*state, "release:v1"), 10, 0);
    assert_near(total_mib(*state, "2"), 20, 0);
    assert_near(total_mib(*state, "snap:2"), 10, 0);
    assert_near(total_mib(*state, "shop@sha256:ab"), 30, 0);
    assert_near(total_mib(*state, "api"), 30, 0);
}

static void a_side_that_cannot_be_resolved_says_what_there_is(void **state)
{
    struct result result;
    assert_error(try_asking(*state, REQUEST_TOP, "heap.pb.gz", &result), ERROR_NOT_FOUND,
                 "heap.pb.gz: no such file");
    assert_false(file_exists(fixture_path(*state, "history.db")));
    run(*state, "v1", "a", 0, 5, 10);
    fixture_run_process(*state, (struct test_process){"mail", "v1", NULL, 0, 5, "main.a=1"});
    fixture_run_process(*state, (struct test_process){"mail", "v2", NULL, HOUR_NS, 5, "main.a=2"});
    static const struct {
        const char *side, *message;
        enum error_kind kind;
    } cases[] = {
        {"v3", "api@v1, mail@v1, mail@v2", ERROR_NOT_FOUND},
        {"v1", "several services (api, mail)", ERROR_USAGE},
        {"shop@v1", "the services are api, mail", ERROR_NOT_FOUND},
        {"v2{zone=\"x\"}", "no process matches", ERROR_NOT_FOUND},
        {"v2{zone=\"x}", "quote", ERROR_USAGE},
        {"v2{zone=x", "brace", ERROR_USAGE},
        {"v2{zone}", "key=\"value\"", ERROR_USAGE},
        {"api@1h..2h", "ends before it begins", ERROR_USAGE},
        {"api@1h..now", "no snapshots", ERROR_NOT_FOUND},
        {"api@soon..now", "not a time", ERROR_USAGE},
        {"2026-01-01T00:01", "a window such as 2026-01-01T00:01..now", ERROR_NOT_FOUND},
        {"snap:999", "no snapshot 999", ERROR_NOT_FOUND},
        {"snap:0", "no snapshot", ERROR_NOT_FOUND},
        {"v2 --kind=cpu", "no cpu profiles, only heap", ERROR_NOT_FOUND},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_error(try_asking(*state, REQUEST_TOP, cases[i].side, &result), cases[i].kind,
                     cases[i].message);
    assert_near(ask(*state, REQUEST_DIFF, "v1 mail@v2").diff->total.delta, MIB, 0);
    assert_near(ask(*state, REQUEST_DIFF, "v1 v2").diff->total.delta, MIB, 0);
    assert_near(ask(*state, REQUEST_DIFF, "previous v2").diff->total.delta, MIB, 0);
}

static void a_remote_request_reads_no_file(void **state)
{
    struct fixture *fixture = *state;
    run(fixture, "v1", "a", 0, 5, 10);
    fixture_save_heap(fixture, "heap", "main.a=7");
    const char *const sides[] = {
        fixture_path(fixture, "heap"),
        arena_printf(&fixture->arena, "file:%s", fixture_path(fixture, "heap")), "-"};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        struct request *request = request_new(&fixture->arena, REQUEST_TOP);
        request->db = fixture_path(fixture, "history.db");
        request->is_remote = true;
        VECTOR_PUSH(&fixture->arena, &request->operands, sides[i]);
        struct result result;
        assert_error(request_run(&fixture->arena, request, &result),
                     i ? ERROR_USAGE : ERROR_NOT_FOUND, i ? "never a file" : "unknown release");
        assert_error(request_set(&fixture->arena, request, "json", "x"), ERROR_USAGE,
                     "command line only");
    }
}

static void an_export_of_several_snapshots_is_their_mean(void **state)
{
    fixture_run_process(*state,
                        (struct test_process){NULL, "v1", "a", 0, 201, "main.main;main.a:3=10"});
    fixture_run_process(
        *state, (struct test_process){NULL, "v1", "b", 0, 201, "main.main;main.a:3=30 main.b=2"});
    fixture_save(*state, "mean", ask(*state, REQUEST_EXPORT, "v1").profile);
    assert_near(total_mib(*state, "mean"), 21, 0);
    assert_near(total_mib(*state, "mean --metric=alloc_space"), 1.5 * 190, 0);
    fixture_save(*state, "part", ask(*state, REQUEST_EXPORT, "v1 --ignore=main.a$").profile);
    assert_near(total_mib(*state, "part"), 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(current_and_previous_follow_deploys_canaries_and_rollbacks),
        TEST(a_release_with_one_snapshot_is_current),
        TEST(the_current_release_alone_does_not_pass_against_itself),
        TEST(a_matcher_that_gives_up_is_an_error),
        TEST(a_side_is_a_mean_per_process_not_per_snapshot),
        TEST(windows_snapshots_and_matchers_narrow_a_side),
        TEST(a_path_wins_over_a_release_and_that_over_a_number),
        TEST(a_side_that_cannot_be_resolved_says_what_there_is),
        TEST(a_remote_request_reads_no_file),
        TEST(an_export_of_several_snapshots_is_their_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
