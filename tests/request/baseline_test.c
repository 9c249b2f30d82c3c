#include "base/base64.h"
#include "request/run.h"
#include "tests/support/asking.h"
#include "tests/support/parsing.h"

static void save_baseline(struct fixture *fixture, const char *name, const struct result *top)
{
    SCOPED(buffer_release) struct buffer json = {0};
    assert_ok(report_render(top, &(struct report_options){.format = FORMAT_JSON}, &json));
    fixture_write(fixture, name, buffer_bytes(&json));
}

static void a_saved_baseline_compares_as_its_side_does(void **state)
{
    fixture_run_replicas(*state,
                         (struct test_process){NULL, "old", NULL, 0, 200,
                                               "main.main;main.a:4=20+0.01 main.b=5", NULL, 25});
    fixture_run_replicas(*state, (struct test_process){NULL, "new", NULL, 5 * HOUR_NS, 200,
                                                       "main.main;main.a:9=40+0.2", NULL, 60});
    struct result top = ask(*state, REQUEST_TOP, "old --top=1 --by=package");
    save_baseline(*state, "saved.json", &top);
    const char *const flags[] = {"--by=stack", "--metric=alloc_space",
                                 "--metric=inuse_objects --by=line"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const struct diff_result *direct =
            ask(*state, REQUEST_DIFF, "old new --all %s", flags[i]).diff;
        const struct diff_result *saved =
            ask(*state, REQUEST_DIFF, "saved.json new --all %s", flags[i]).diff;
        assert_int_equal(saved->verdict, direct->verdict);
        assert_int_equal(saved->sides[0].snapshot_count, 600);
        assert_int_equal(saved->gauge != NULL, i == 0);
        assert_int_equal(saved->rows.count, direct->rows.count);
        for (size_t row = 0; row < direct->rows.count; row++) {
            assert_string_equal(saved->rows.items[row].location.name,
                                direct->rows.items[row].location.name);
            assert_near(saved->rows.items[row].estimate.low, direct->rows.items[row].estimate.low,
                        1e-3);
        }
    }
}

static void a_damaged_or_unsaved_baseline_is_refused(void **state)
{
    struct result result;
    fixture_write(*state, "plain.json", bytes_of("{\"version\": 1, \"rows\": []}"));
    assert_error(try_asking(*state, REQUEST_TOP, "plain.json", &result), ERROR_BAD_INPUT,
                 "top SIDE --json");
    fixture_write(*state, "cut.json", bytes_of("{\"version\": 1, \"saved\": \"H4sIAAAA\"}"));
    assert_error(try_asking(*state, REQUEST_TOP, "cut.json", &result), ERROR_BAD_INPUT,
                 "cut.json: reading the saved baseline");
}

/* tests/fixtures/README.md says how the file was made. It must read in every later version. */
static void a_baseline_of_the_first_format_still_reads(void **state)
{
    static const char path[] = "file:" TESTS_DIRECTORY "/fixtures/baseline-1.json";
    struct arena *arena = &((struct fixture *)*state)->arena;
    const char *const metrics[] = {"inuse_space", "alloc_space"};
    const double totals[] = {105.5 * KIB, MIB / 60.0};
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        struct request *request = request_new(arena, REQUEST_TOP);
        struct result result;
        request->diff.metric = metrics[i];
        VECTOR_PUSH(arena, &request->operands, path);
        assert_ok(request_run(arena, request, &result));
        assert_int_equal(result.top->side.snapshot_count, 200);
        assert_string_equal(result.top->rows.items[0].location.name, "main.work");
        assert_near(result.top->rows.items[0].flat, totals[i], 1e-6);
    }
}

static void collections_that_were_merged_do_not_count_towards_a_leak(void **state)
{
    fixture_run_process(*state, (struct test_process){NULL, "v1", NULL, 0, 200, "main.a=0+1"});
    struct result top = ask(*state, REQUEST_TOP, "v1");
    save_baseline(*state, "saved.json", &top);
    const struct leaks_result *leaks = ask(*state, REQUEST_LEAKS, "saved.json").leaks;
    assert_int_equal(leaks->verdict, VERDICT_INSUFFICIENT);
    assert_true(leaks->collection_count < leaks->needed_count);
    assert_contains(leaks->advice, "merged");
}

static void save_as_baseline(struct fixture *fixture, const char *name, const char *inside)
{
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_add_text(&text, "{\"version\": 1, \"saved\": \"");
    base64_encode(gzipped(fixture, bytes_of(inside)), &text);
    buffer_add_text(&text, "\"}");
    fixture_write(fixture, name, buffer_bytes(&text));
}

static void a_baseline_keeps_to_the_limit_on_memory(void **state)
{
    struct arena *arena = &((struct fixture *)*state)->arena;
    const char *objects = arena_printf(arena, "[%s{}]", repeated(*state, "{},", 10000));
    save_as_baseline(*state, "objects", objects);
    save_as_baseline(*state, "numbers",
                     arena_printf(arena, "{\"rows\":\"%s\"}", repeated(*state, "0 ", 200000)));
    fixture_write(*state, "outside", bytes_of(arena_printf(arena, "{\"version\": %s}", objects)));
    const char *const names[] = {"objects", "numbers", "outside"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct result result;
        assert_error(try_asking(*state, REQUEST_TOP,
                                arena_printf(arena, "%s --max-profile-memory=1MiB", names[i]),
                                &result),
                     ERROR_TOO_LARGE, "limit");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_saved_baseline_compares_as_its_side_does),
        TEST(a_damaged_or_unsaved_baseline_is_refused),
        TEST(a_baseline_of_the_first_format_still_reads),
        TEST(collections_that_were_merged_do_not_count_towards_a_leak),
        TEST(a_baseline_keeps_to_the_limit_on_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
