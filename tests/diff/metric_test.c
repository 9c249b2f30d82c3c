/* Which column a comparison is of, and in what unit. */
#include "profile/sample_types.h"
#include "tests/support/asking.h"

/* `columns` are "name/unit ...", and so is `period` after its number. Rows are
 * "function=value,value ...". */
static void save(struct fixture *fixture, const char *name, const char *columns, const char *period,
                 const char *rows)
{
    struct arena *arena = &fixture->arena;
    struct profile *profile = test_profile_new(arena, "cpu", TEST_EPOCH_NS);
    struct sample_types *sample_types = &profile->sample_types;
    text_vector list = text_split(arena, columns, ' ');
    sample_types->metrics = ARENA_ARRAY(arena, struct metric, list.count);
    sample_types->metric_count = list.count;
    sample_types->default_metric = list.count - 1;
    for (size_t i = 0; i < list.count; i++) {
        text_vector parts = text_split(arena, list.items[i], '/');
        sample_types->metrics[i] = (struct metric){parts.items[0], parts.items[1]};
    }
    char *end;
    sample_types->period = strtoll(period, &end, 10);
    text_vector parts = text_split(arena, end, '/');
    sample_types->period_type = parts.items[0];
    sample_types->period_unit = parts.items[1];
    sample_types_guess(sample_types, 0);
    list = text_split(arena, rows, ' ');
    for (size_t i = 0; i < list.count; i++) {
        int64_t values[8] = {0};
        end = strchr(list.items[i], '=');
        const char *stack = arena_text_part(arena, list.items[i], (size_t)(end - list.items[i]));
        for (size_t column = 0; *end; column++)
            values[column] = strtoll(end + 1, &end, 10);
        test_profile_add(arena, profile, stack, 0, values);
    }
    fixture_save(fixture, name, profile);
}

static const struct diff_result *check(struct fixture *fixture, const char *words)
{
    return ask(fixture, REQUEST_CHECK, "%s --noise=off --min-change=0", words).diff;
}

#define MIXED_COLUMNS "cpu/nanoseconds alloc_size/bytes lock_count/count lock_time/nanoseconds"

static void an_empty_or_minor_default_gives_way(void **state)
{
    static const char *const cases[][3] = {
        {"f=1000", "f=3000", "cpu"},
        {"f=1000 g=0,0,1,5", "f=3000 g=0,0,1,5", "cpu"},
        {"f=1000", "f=3000 g=0,0,1,2000", "cpu"},
        {"f=0,1000", "f=0,3000", "alloc_size"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save(*state, "a", MIXED_COLUMNS, "1 RealTime/Nanoseconds", cases[i][0]);
        save(*state, "b", MIXED_COLUMNS, "1 RealTime/Nanoseconds", cases[i][1]);
        const struct diff_result *diff = check(*state, "a b");
        assert_string_equal(diff->measure.metric, cases[i][2]);
        assert_near(diff->total.delta, 2000, 0);
        assert_int_equal(diff->gate->outcome, GATE_FAILED);
    }
    assert_string_equal(check(*state, "a b --metric=lock_time")->measure.metric, "lock_time");
}

static void a_full_default_stays_and_the_kind_picks_a_column(void **state)
{
    save(*state, "one/a", MIXED_COLUMNS, "1 RealTime/Nanoseconds", "f=1000,64 g=0,0,1,900");
    const struct diff_result *diff = check(*state, "one one");
    assert_string_equal(diff->measure.metric, "lock_time");
    assert_true(any_contains(&diff->warnings, "--metric cpu"));
    assert_string_equal(check(*state, "one one --kind=cpu")->measure.metric, "cpu");
    assert_string_equal(check(*state, "one one --kind=heap")->measure.metric, "alloc_size");
}

static void an_empty_heap_is_an_answer(void **state)
{
    save(*state, "a", "alloc_space/bytes inuse_space/bytes", "1 space/bytes", "f=1000,0");
    assert_string_equal(check(*state, "a a")->measure.metric, "inuse_space");
}

static void equal_work_is_equal_however_it_was_recorded(void **state)
{
    /* Each is two seconds. */
    static const char *const forms[][3] = {
        {"samples/count", "10000000 cpu/nanoseconds", "f=200"},
        {"samples/count", "1000 cpu/microseconds", "f=2000"},
        {"samples/count cpu/nanoseconds", "4000000 cpu/nanoseconds", "f=500,2000000000"},
        {"CPU/microseconds", "10000 CPU/microseconds", "f=2000000"},
        {"cpu-time/ms", "10 cpu-time/ms", "f=2000"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        for (size_t j = 0; j < COUNT_OF(forms); j++) {
            save(*state, "a", forms[i][0], forms[i][1], forms[i][2]);
            save(*state, "b", forms[j][0], forms[j][1], forms[j][2]);
            const struct diff_result *diff = check(*state, "a b");
            assert_near(diff->total.delta, 0, 0);
            if (i != j)
                assert_near(diff->total.new, 2e9, 0);
        }
    }
    save(*state, "a", "inuse_space/bytes", "1 space/bytes", "f=2048");
    save(*state, "b", "space/kilobytes", "1 space/bytes", "f=3");
    assert_near(check(*state, "a b")->total.delta, 1024, 0);
    save(*state, "a", "samples/count", "1000 cycles/count", "f=30");
    save(*state, "b", "samples/count", "100 cycles/count", "f=310");
    assert_near(check(*state, "a b")->total.delta, 1000, 0);
}

static void rates_may_differ_within_a_side_and_keep_their_own_noise(void **state)
{
    save(*state, "both/x/a", "samples/count", "10000000 cpu/nanoseconds", "f=200");
    save(*state, "both/y/a", "samples/count", "1000000 cpu/nanoseconds", "f=2000");
    assert_near(ask(*state, REQUEST_TOP, "both").top->side.total, 2e9, 0);
    assert_near(ask(*state, REQUEST_TOP, "both/y/a").top->side.total, 2000, 0);
    save(*state, "few", "samples/count", "1000000000 cpu/nanoseconds", "f=1");
    assert_false(ask(*state, REQUEST_DIFF, "few both/y/a").diff->total.is_significant);
}

static void what_cannot_be_converted_is_refused(void **state)
{
    struct result result;
    fixture_write(*state, "a", bytes_of("a 7 1.5: cycles: 4011 f (/a)\n"));
    fixture_write(*state, "b", bytes_of("a 7 1.5: 9000 cycles: 4011 f (/a)\n"));
    assert_error(try_asking(*state, REQUEST_DIFF, "a b", &result), ERROR_BAD_INPUT, "+period");
    assert_near(check(*state, "a b --metric=samples")->total.delta, 0, 0);
    assert_near(check(*state, "b b --metric=cpu_core/cycles/P")->total.new, 9000, 0);
    save(*state, "a", "work/bytes", "0 work/bytes", "f=1");
    save(*state, "b", "work/seconds", "0 work/seconds", "f=1");
    assert_error(try_asking(*state, REQUEST_DIFF, "a b", &result), ERROR_BAD_INPUT, "is in bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_empty_or_minor_default_gives_way),
        TEST(a_full_default_stays_and_the_kind_picks_a_column),
        TEST(an_empty_heap_is_an_answer),
        TEST(equal_work_is_equal_however_it_was_recorded),
        TEST(rates_may_differ_within_a_side_and_keep_their_own_noise),
        TEST(what_cannot_be_converted_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
