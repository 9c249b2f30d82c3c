/* Whatever happens to a store, `history` says the same with its digests as without them. */
#include "request/digests.h"

#include "diff/analysis/digest.h"
#include "report/formats.h"
#include "store/digests.h"
#include "tests/support/deploys.h"
#include "tests/support/stores.h"

enum { RELEASE_COUNT = 6, RELEASE_MINUTES = 20 };

static struct store *open_history(struct fixture *fixture)
{
    struct store *store;
    assert_ok(store_open(fixture_path(fixture, "history.db"), STORE_UPDATE, &store));
    return store;
}

static const char *run_sql(struct fixture *fixture, const char *script)
{
    return test_sql(&fixture->arena, fixture_path(fixture, "history.db"), script);
}

static void renew(struct fixture *fixture)
{
    SCOPED(store_close) struct store *store = open_history(fixture);
    bool is_done;
    assert_ok(digests_renew(store, NULL, INT64_MAX, &is_done));
    assert_true(is_done);
}

/* v1 to v6, with noise to learn. v4 begins to hold memory in main.extra. */
static struct deployment *deploy(struct fixture *fixture)
{
    struct deployment *deployment = deployment_new(
        fixture, (struct temperament){.replica_spread = 0.02, .deploy_spread = 0.02});
    for (int i = 1; i <= RELEASE_COUNT; i++) {
        deployment_release(deployment, arena_printf(&fixture->arena, "v%d", i),
                           (struct release_plan){.extra_mib = i < 4 ? 0 : 150, .replica_count = 2});
        deployment_run(deployment, RELEASE_MINUTES);
    }
    renew(fixture);
    return deployment;
}

static const char *history(struct fixture *fixture, const char *flags)
{
    struct result result = ask(fixture, REQUEST_HISTORY, "%s", flags);
    SCOPED(buffer_release) struct buffer json = {0};
    assert_ok(report_render(&result, &(struct report_options){.format = FORMAT_JSON}, &json));
    return arena_text(&fixture->arena, buffer_text(&json));
}

static const char *history_from_data(struct fixture *fixture, const char *flags)
{
    run_sql(fixture, "UPDATE digest SET key = ~key");
    const char *answer = history(fixture, flags);
    run_sql(fixture, "UPDATE digest SET key = ~key");
    return answer;
}

/* With the digests from before a change, and with new ones. The change must show in *answer. */
static void assert_follows(struct fixture *fixture, const char **answer)
{
    const char *wanted = history_from_data(fixture, "");
    assert_string_not_equal(wanted, *answer);
    assert_string_equal(history(fixture, ""), wanted);
    renew(fixture);
    assert_string_equal(history(fixture, ""), wanted);
    *answer = wanted;
}

static void history_reads_digests_in_place_of_data(void **state)
{
    deploy(*state);
    assert_string_equal(run_sql(*state, "SELECT count(*) FROM digest"), "4\n");
    assert_string_equal(history(*state, ""), history_from_data(*state, ""));
    /* No command does this, so only a report that reads v4 can notice. */
    run_sql(*state, "UPDATE function SET name = replace(name, 'extra', 'other')");
    static const char *const flags[] = {"", "--top=3", "--until=v5", "--since=v2"};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        assert_contains(history(*state, flags[i]), "main.extra");
    assert_lacks(history_from_data(*state, ""), "main.extra");
}

static void other_options_get_their_own_answers(void **state)
{
    deploy(*state);
    static const char *const flags[] = {
        "--metric=alloc_space", "--kind=cpu",          "--by=package",
        "--ignore=extra",       "--warmup=12m",        "--normalize",
        "--min-change=1GiB",    "--since=v3",          "--since=2026-01-01T00:50",
        "--function=extra",     "--replica-spread=40%"};
    const char *usual = history(*state, "");
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const char *wanted = history_from_data(*state, flags[i]);
        assert_string_not_equal(wanted, usual);
        assert_string_equal(history(*state, flags[i]), wanted);
    }
}

static void digests_follow_late_snapshots_and_deletions(void **state)
{
    struct fixture *fixture = *state;
    deploy(fixture);
    const char *answer = history(fixture, "");
    /* v1 has no digest, but the later ones learned their noise from it. */
    fixture_run_process(fixture, (struct test_process){NULL, "v1", "late", 0, 15, "main.a=260"});
    assert_follows(fixture, &answer);
    fixture_run_process(
        fixture, (struct test_process){NULL, "v2.1", "late", 30 * MINUTE_NS, 9, "main.a=190"});
    assert_follows(fixture, &answer);

    SCOPED(store_close) struct store *store = open_history(fixture);
    series_list series =
        test_series(store, &fixture->arena, (struct store_filter){"api", "v3", "heap"});
    size_t count;
    assert_ok(store_delete(store, &(struct series_range){series.items, AT(50), AT(52)}, 1, &count));
    assert_follows(fixture, &answer);
    series = test_series(store, &fixture->arena, (struct store_filter){"api", "v2.1"});
    assert_ok(store_delete(store, &(struct series_range){series.items}, 1, &count));
    assert_string_equal(run_sql(fixture, "SELECT count(*) FROM digest"), "4\n");
    assert_follows(fixture, &answer);
}

/* These leave every count and time as it was. */
static void digests_follow_retention(void **state)
{
    struct fixture *fixture = *state;
    deploy(fixture);
    const char *answer = history(fixture, "");
    SCOPED(store_close) struct store *store = open_history(fixture);
    assert_true(
        test_prune(store, (struct retention){.keep_raw_ns = HOUR_NS}, AT(125)).downsampled_count >
        0);
    assert_follows(fixture, &answer);
    assert_true(test_prune(store, (struct retention){.keep_ns = HOUR_NS}, AT(145)).deleted_count >
                0);
    assert_follows(fixture, &answer);
}

static void digests_follow_names_acceptances_and_rollbacks(void **state)
{
    struct fixture *fixture = *state;
    struct deployment *deployment = deploy(fixture);
    const char *answer = history(fixture, "");
    deployment_accept(deployment, "v4");
    assert_follows(fixture, &answer);

    SCOPED(store_close) struct store *store = open_history(fixture);
    static const char *const renames[][2] = {{"v3", "three"}, {"v2", "v1"}};
    for (size_t i = 0; i < COUNT_OF(renames); i++) {
        assert_ok(store_begin(store));
        assert_ok(store_rename_release(store, "api", renames[i][0], renames[i][1]));
        assert_ok(store_commit(store));
        assert_follows(fixture, &answer);
    }
    deployment_release(deployment, "v4", (struct release_plan){.extra_mib = 90});
    deployment_run(deployment, RELEASE_MINUTES);
    assert_follows(fixture, &answer);
}

static void digests_follow_marks(void **state)
{
    struct fixture *fixture = *state;
    for (int64_t i = 0; i < 5; i++)
        fixture_run_process(
            fixture, (struct test_process){NULL, NULL, arena_printf(&fixture->arena, "p%d", (int)i),
                                           i * HOUR_NS, 9,
                                           arena_printf(&fixture->arena, "main.a=%d", 10 << i)});
    SCOPED(store_close) struct store *store = open_history(fixture);
    const char *answer = "";
    static const int hours[] = {1, 3, 4, 2};
    for (size_t i = 0; i < COUNT_OF(hours); i++) {
        assert_ok(store_begin(store));
        assert_ok(store_mark(store, "api", arena_printf(&fixture->arena, "m%d", hours[i]),
                             AT(hours[i] * 60 - 1)));
        assert_ok(store_commit(store));
        assert_follows(fixture, &answer);
    }
}

static void a_new_release_costs_one_digest(void **state)
{
    struct deployment *deployment = deploy(*state);
    run_sql(*state, "CREATE TABLE earlier AS SELECT * FROM digest");
    deployment_release(deployment, "v7", (struct release_plan){0});
    deployment_run(deployment, 5);
    renew(*state);
    assert_string_equal(run_sql(*state, "SELECT count(*), sum(key IN (SELECT key FROM earlier))"
                                        " FROM digest"),
                        "5|4\n");
}

static void a_damaged_digest_is_passed_over(void **state)
{
    struct fixture *fixture = *state;
    deploy(fixture);
    const char *wanted = history(fixture, "");
    SCOPED(store_close) struct store *store = open_history(fixture);
    digest_list digests;
    assert_ok(store_list_digests(store, &fixture->arena, "api", &digests));
    struct bytes whole = digests.items[2].content;
    struct release_digest digest;
    assert_true(digest_unpack(&fixture->arena, whole, &digest));
    for (size_t i = 0; i < whole.size; i++) {
        SCOPED(arena_release) struct arena scratch = {0};
        uint8_t *flipped = arena_copy(&scratch, whole.data, whole.size);
        flipped[i] ^= 0x40;
        assert_false(digest_unpack(&scratch, (struct bytes){flipped, whole.size}, &digest));
        assert_false(digest_unpack(&scratch, (struct bytes){whole.data, i}, &digest));
    }
    run_sql(fixture, "UPDATE digest SET content = substr(content, 1, 99)");
    assert_string_equal(history(fixture, ""), wanted);
}

static void why_follows_its_row_through_the_releases_around_its_sides(void **state)
{
    struct fixture *fixture = *state;
    for (int i = 1; i <= 30; i++)
        fixture_run_process(
            fixture, (struct test_process){NULL, arena_printf(&fixture->arena, "v%d", i), NULL,
                                           i * HOUR_NS, 4, i < 20 ? "main.a=10" : "main.a=50"});
    const struct why_result *why = ask(fixture, REQUEST_WHY, "main.a v19 v20").why;
    assert_int_equal(why->history->releases.count, 16);
    assert_string_equal(why->history->releases.items[15].info.name, "v24");
    assert_true(any_contains(&why->notes, "16 of 30 releases"));
    why = ask(fixture, REQUEST_WHY, "main.a v2 v28").why;
    assert_string_equal(why->history->releases.items[0].info.name, "v2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(history_reads_digests_in_place_of_data),
        TEST(other_options_get_their_own_answers),
        TEST(digests_follow_late_snapshots_and_deletions),
        TEST(digests_follow_retention),
        TEST(digests_follow_names_acceptances_and_rollbacks),
        TEST(digests_follow_marks),
        TEST(a_new_release_costs_one_digest),
        TEST(a_damaged_digest_is_passed_over),
        TEST(why_follows_its_row_through_the_releases_around_its_sides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
