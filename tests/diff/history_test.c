#include "tests/support/asking.h"

static void run_releases(struct fixture *fixture, const char *const *sites, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fixture_run_replicas(
            fixture, (struct test_process){NULL, arena_printf(&fixture->arena, "v%zu", 9 + i), NULL,
                                           (int64_t)i * HOUR_NS, 12, sites[i]});
}

static void history_names_the_release_and_its_biggest_mover(void **state)
{
    run_releases(*state,
                 (const char *const[]){"main.a=50 main.b=5", "main.a=50 main.b=5",
                                       "main.a=50 main.b=45", "main.a=50 main.b=45"},
                 4);
    const struct history_service *service =
        ask(*state, REQUEST_HISTORY, "--since=v10").history->services.items;
    assert_int_equal(service->releases.count, 3);
    const struct history_release *releases = service->releases.items;
    assert_false(releases[0].has_change);
    assert_string_equal(releases[1].info.name, "v11");
    assert_int_equal(releases[1].verdict, VERDICT_REGRESSED);
    assert_string_equal(releases[1].mover->location.name, "main.b");
    assert_near(releases[1].total, 95 * MIB, 1);
    assert_near(releases[1].points.items[0].value, 95 * MIB, 1);
    assert_int_equal(releases[2].verdict, VERDICT_NO_CHANGE);
    assert_int_equal(ask(*state, REQUEST_HISTORY, "--since=2026-01-01T01:30 --until=v11")
                         .history->services.items->releases.count,
                     1);
    assert_int_equal(
        ask(*state, REQUEST_HISTORY, "--since=previous").history->services.items->releases.count,
        2);
    struct result result;
    assert_error(try_asking(*state, REQUEST_HISTORY, "--since=v99", &result), ERROR_NOT_FOUND,
                 "v9, v10, v11, v12");
    assert_error(try_asking(*state, REQUEST_HISTORY, "--since=v11 --until=v9", &result),
                 ERROR_USAGE, "came after");
}

static const char *listed_releases(struct fixture *fixture, const char *flags)
{
    const struct history_result *history = ask(fixture, REQUEST_HISTORY, "%s", flags).history;
    text_vector names = {0};
    for (size_t i = 0; i < history->services.count; i++)
        for (size_t at = 0; at < history->services.items[i].releases.count; at++)
            VECTOR_PUSH(&fixture->arena, &names,
                        history->services.items[i].releases.items[at].info.name);
    return text_join(&fixture->arena, names.items, names.count, " ");
}

static void a_bound_names_the_release_that_a_side_would(void **state)
{
    const char *const deploys[] = {"previous", "v1", "v2", "v1"};
    for (size_t i = 0; i < COUNT_OF(deploys); i++)
        fixture_run_process(*state, (struct test_process){NULL, deploys[i], NULL,
                                                          (int64_t)i * HOUR_NS, 6, "main.a=5"});
    fixture_run_process(*state, (struct test_process){"mail", "m1", NULL, 0, 3, "main.a=5"});
    assert_string_equal(listed_releases(*state, "--since=release:previous"), "previous v1 v2");
    assert_string_equal(listed_releases(*state, "--since=previous"), "v1 v2");
    assert_string_equal(listed_releases(*state, "--since=previous --until=current"), "v1 v2");
    assert_string_equal(listed_releases(*state, "--since=previous --until=2026-01-01T01:30"), "v1");
    assert_string_equal(listed_releases(*state, "--since=mail@2026-01-01"), "m1");
    struct result result;
    assert_error(try_asking(*state, REQUEST_HISTORY, "--since=mail@previous", &result),
                 ERROR_NOT_FOUND, "no previous release");
    assert_error(try_asking(*state, REQUEST_HISTORY, "--since=mail@v1", &result), ERROR_NOT_FOUND,
                 "the releases are m1");
    assert_error(try_asking(*state, REQUEST_HISTORY, "--since=male@1h", &result), ERROR_NOT_FOUND,
                 "unknown service");
    assert_error(try_asking(*state, REQUEST_LIST, "snapshots --release=v3", &result),
                 ERROR_NOT_FOUND, "api@v2");
    assert_error(try_asking(*state, REQUEST_DIFF, "v1..v2", &result), ERROR_USAGE,
                 "separate operands");
}

static void snapshots_are_listed_by_a_release_of_any_name(void **state)
{
    fixture_run_process(*state, (struct test_process){NULL, "${TAG}", NULL, 0, 3, "main.a=5"});
    assert_int_equal(ask(*state, REQUEST_LIST, "snapshots --release=${TAG}").snapshots->count, 3);
}

static void slow_creep_shows_since_the_first_release(void **state)
{
    run_releases(
        *state,
        (const char *const[]){"main.a=100", "main.a=110", "main.a=120", "main.a=130", "main.a=140"},
        5);
    const struct history_service *service =
        ask(*state, REQUEST_HISTORY, "--service=api").history->services.items;
    for (size_t i = 1; i < service->releases.count; i++)
        assert_int_equal(service->releases.items[i].verdict, VERDICT_NO_CHANGE);
    assert_int_equal(service->overall_verdict, VERDICT_REGRESSED);
    assert_near(service->overall.delta, 40 * MIB, 1);
}

static void only_the_services_that_have_the_release_are_listed(void **state)
{
    run_releases(*state, (const char *const[]){"main.a=5", "main.a=5"}, 2);
    fixture_run_process(*state, (struct test_process){"mail", "m1", NULL, 0, 3, "main.a=5"});
    assert_int_equal(ask(*state, REQUEST_HISTORY, "--top=1").history->services.count, 2);
    assert_int_equal(ask(*state, REQUEST_HISTORY, "--since=v9").history->services.count, 1);
}

static void a_step_too_small_for_neighbours_is_found_across_a_rename(void **state)
{
    const char *low = "main.a=50 example.com/kit/v2.Load=20",
               *high = "main.a=50 example.com/kit/v2.Load=28",
               *moved = "main.a=50 example.com/kit/v3.Load=28";
    run_releases(*state, (const char *const[]){low, low, low, high, moved, moved}, 6);
    const struct history_service *service =
        ask(*state, REQUEST_HISTORY, "--function=Load").history->services.items;
    assert_int_equal(service->releases.items[3].verdict, VERDICT_NO_CHANGE);
    assert_near(service->releases.items[3].total, 28 * MIB, 1);
    assert_int_equal(service->change_points.count, 1);
    assert_string_equal(service->change_points.items[0].release, "v12");
    const struct why_result *why = ask(*state, REQUEST_WHY, "Load").why;
    assert_string_equal(why->history->change_points.items[0].release, "v12");
    assert_int_equal(why->processes.count, 6);
    assert_true(
        any_contains(&ask(*state, REQUEST_HISTORY, "--function=Lode").history->warnings, "no row"));
    assert_true(any_contains(&ask(*state, REQUEST_HISTORY, "--focus=Lode").history->warnings,
                             "leave nothing"));
    assert_true(any_contains(
        &ask(*state, REQUEST_CHECK, "--fail-on=any --max-growth=1GiB").diff->warnings, "replace"));
}

static void assert_totals(const struct history_service *service, double mib)
{
    for (size_t i = 0; i < service->releases.count; i++)
        assert_near(service->releases.items[i].total, mib * MIB, 1);
    assert_int_equal(service->change_points.count, 0);
}

static void a_followed_row_has_its_value_under_each_of_its_names(void **state)
{
    run_releases(*state,
                 (const char *const[]){"main.a=50 example.com/kit/v2.Load=20",
                                       "main.a=50 example.com/kit/v3.Load=20",
                                       "main.a=50 example.com/kit/v3.Load=20",
                                       "main.a=50 example.com/kit/v4.Load=20"},
                 4);
    const char *const keys[] = {"owner", "leaf", "stack", "package", "module", "line"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        for (int version = 2; version <= 4; version++)
            assert_totals(
                ask(*state, REQUEST_HISTORY, "--function=kit/v%d --by=%s", version, keys[i])
                    .history->services.items,
                20);
    assert_totals(ask(*state, REQUEST_WHY, "Load v10 v11").why->history, 20);
    const struct history_service *apart =
        ask(*state, REQUEST_HISTORY, "--function=kit/v3 --renames=off").history->services.items;
    assert_near(apart->releases.items[0].total, 0, 0);
}

static void the_history_of_why_is_of_its_row_alone(void **state)
{
    const char *sites = "net/http.serve;bufio.NewReader=10 main.parse;bufio.NewReader=30";
    run_releases(*state, (const char *const[]){sites, sites}, 2);
    const struct why_result *why = ask(*state, REQUEST_WHY, "bufio.NewReader").why;
    assert_near(why->row.estimate.new, 10 * MIB, 1);
    assert_totals(why->history, 10);
}

static void why_takes_the_caller_that_changed_most_under_either_name(void **state)
{
    fixture_save_heap(*state, "before",
                      "main.LoadIdle;main.a=1 example.com/kit/v2.LoadAll;main.b=4");
    fixture_save_heap(*state, "after",
                      "main.LoadIdle;main.a=1 example.com/kit/v3.LoadAll;main.b=30");
    const char *const names[] = {"Load", "LoadAll", "example.com/kit/v2.LoadAll"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct why_result *why = ask(*state, REQUEST_WHY, "%s before after", names[i]).why;
        assert_near(why->row.estimate.delta, 26 * MIB, 0);
        assert_string_equal(why->row.renamed_from, "example.com/kit/v2.LoadAll");
    }
}

static void why_breaks_a_row_down_by_caller_and_line(void **state)
{
    fixture_save_heap(*state, "before", "main.main;main.cart;main.(*Store).Put:10;bytes.grow=4");
    fixture_save_heap(*state, "after",
                      "main.main;main.cart;main.(*Store).Put:10;bytes.grow=5 "
                      "main.main;main.login;main.(*Store).Put:14=30");
    const struct why_result *why = ask(*state, REQUEST_WHY, "(*Store).Put before after").why;
    assert_near(why->row.estimate.delta, 31 * MIB, 0);
    assert_string_equal(why->callers.items[0].name, "main.login < main.main");
    assert_string_equal(why->lines.items[1].name, "main.go:10");
    assert_near(why->lines.items[1].base, 4 * MIB, 0);
    assert_string_equal(why->sizes.items[0].name, "1.0 KiB");
    assert_near(ask(*state, REQUEST_WHY, "bytes.grow before after").why->row.estimate.new, 5 * MIB,
                0);
    assert_near(ask(*state, REQUEST_WHY, "main.main before after").why->row.estimate.new, 35 * MIB,
                0);
    struct result result;
    assert_error(try_asking(*state, REQUEST_WHY, "nothing before after", &result), ERROR_NOT_FOUND,
                 "no function like");
}

static void a_row_is_followed_through_names_that_each_build_changes(void **state)
{
    run_releases(*state,
                 (const char *const[]){"f.llvm.1=5 f.llvm.2=5 g=50", "f.llvm.3=10 g=50",
                                       "f.llvm.4=20 f.llvm.5=20 g=50"},
                 3);
    const struct history_release *releases =
        ask(*state, REQUEST_HISTORY, "--function=f.llvm.4").history->services.items->releases.items;
    const double wanted_mib[] = {10, 10, 40};
    for (size_t i = 0; i < COUNT_OF(wanted_mib); i++)
        assert_near(releases[i].total, wanted_mib[i] * MIB, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(history_names_the_release_and_its_biggest_mover),
        TEST(a_bound_names_the_release_that_a_side_would),
        TEST(snapshots_are_listed_by_a_release_of_any_name),
        TEST(slow_creep_shows_since_the_first_release),
        TEST(only_the_services_that_have_the_release_are_listed),
        TEST(a_step_too_small_for_neighbours_is_found_across_a_rename),
        TEST(a_followed_row_has_its_value_under_each_of_its_names),
        TEST(the_history_of_why_is_of_its_row_alone),
        TEST(why_takes_the_caller_that_changed_most_under_either_name),
        TEST(why_breaks_a_row_down_by_caller_and_line),
        TEST(a_row_is_followed_through_names_that_each_build_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
