#include "base/subprocess.h"
#include "base/units.h"
#include "library/pprofdiff.h"
#include "profile/parse.h"
#include "tests/support/profiles.h"
#include "tests/support/test.h"

#include <locale.h>

static const char *write_heap(struct fixture *fixture, const char *name, int64_t cache_bytes)
{
    struct profile *profile = test_profile_new(&fixture->arena, "heap", 0);
    test_heap_add(&fixture->arena, profile, "main.main;cache.Put:40", cache_bytes, cache_bytes);
    test_heap_add(&fixture->arena, profile, "main.main;main.load:7", 8 * MIB, 8 * MIB);
    SCOPED(buffer_release) struct buffer file = {0};
    assert_ok(profile_write(profile, &file));
    return fixture_write(fixture, name, buffer_bytes(&file));
}

static struct pprofdiff *new_growing_cache(struct fixture *fixture, enum pprofdiff_mode mode)
{
    struct pprofdiff *comparison = pprofdiff_new(mode);
    pprofdiff_add_side(comparison, write_heap(fixture, "before", 10 * MIB));
    pprofdiff_add_side(comparison, write_heap(fixture, "after", 400 * MIB));
    return comparison;
}

static void rows_and_summary_describe_the_change(void **state)
{
    struct pprofdiff *comparison = new_growing_cache(*state, PPROFDIFF_DIFF);
    assert_int_equal(pprofdiff_compare(comparison), PPROFDIFF_OK);

    const struct pprofdiff_summary *summary = pprofdiff_summary(comparison);
    assert_string_equal(summary->verdict, "REGRESSED");
    assert_string_equal(summary->unit, "bytes");
    assert_int_equal(summary->gate, PPROFDIFF_GATE_NONE);
    assert_near(summary->total.before, 18 * MIB, 0);
    assert_near(summary->total.after, 408 * MIB, 0);
    assert_int_equal(summary->row_count, 1);

    const struct pprofdiff_row *row = pprofdiff_row(comparison, 0);
    assert_string_equal(row->name, "cache.Put");
    assert_string_equal(row->status, "regressed");
    assert_int_equal(row->line, 40);
    assert_near(row->change.delta, 390 * MIB, 0);
    assert_true(row->change.low < row->change.delta && row->change.delta < row->change.high);
    assert_null(pprofdiff_row(comparison, 1));
    pprofdiff_free(comparison);
}

static void flags_are_copied_and_apply_to_the_next_comparison(void **state)
{
    struct pprofdiff *comparison = new_growing_cache(*state, PPROFDIFF_DIFF);
    assert_int_equal(pprofdiff_compare(comparison), PPROFDIFF_OK);
    char pattern[] = "load";
    assert_int_equal(pprofdiff_set(comparison, "focus", pattern), PPROFDIFF_OK);
    pattern[0] = 'x';
    assert_int_equal(pprofdiff_set(comparison, "by", "stack"), PPROFDIFF_OK);
    assert_int_equal(pprofdiff_set(comparison, "all", NULL), PPROFDIFF_OK);
    assert_int_equal(pprofdiff_compare(comparison), PPROFDIFF_OK);
    assert_near(pprofdiff_summary(comparison)->total.after, 8 * MIB, 0);

    assert_int_equal(pprofdiff_set(comparison, "focus", "Put"), PPROFDIFF_OK);
    assert_int_equal(pprofdiff_compare(comparison), PPROFDIFF_OK);
    assert_int_equal(pprofdiff_row(comparison, 0)->frame_count, 2);
    assert_string_equal(pprofdiff_row(comparison, 0)->frames[1], "main.main");
    pprofdiff_free(comparison);
}

static void check_applies_budgets(void **state)
{
    struct pprofdiff *comparison = new_growing_cache(*state, PPROFDIFF_CHECK);
    assert_int_equal(pprofdiff_set(comparison, "noise", "off"), PPROFDIFF_OK);
    assert_int_equal(pprofdiff_compare(comparison), PPROFDIFF_OK);
    assert_int_equal(pprofdiff_summary(comparison)->gate, PPROFDIFF_GATE_FAILED);
    assert_int_equal(pprofdiff_set(comparison, "max-growth", "1GiB"), PPROFDIFF_OK);
    assert_int_equal(pprofdiff_compare(comparison), PPROFDIFF_OK);
    assert_int_equal(pprofdiff_summary(comparison)->gate, PPROFDIFF_GATE_PASSED);

    assert_int_equal(pprofdiff_set(comparison, "leaks", NULL), PPROFDIFF_OK);
    assert_int_equal(pprofdiff_compare(comparison), PPROFDIFF_USAGE);
    assert_null(pprofdiff_summary(comparison));
    pprofdiff_free(comparison);
}

static void one_result_renders_in_several_formats(void **state)
{
    struct pprofdiff *comparison = new_growing_cache(*state, PPROFDIFF_DIFF);
    const char *report;
    size_t size;
    assert_int_equal(pprofdiff_render(comparison, "text", &report, &size), PPROFDIFF_USAGE);
    assert_int_equal(pprofdiff_compare(comparison), PPROFDIFF_OK);
    static const char *const formats[] = {"text", "json", "folded", "flamegraph", "html"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        assert_int_equal(pprofdiff_render(comparison, formats[i], &report, &size), PPROFDIFF_OK);
        assert_int_equal(strlen(report), size);
        assert_contains(report, "cache.Put");
    }
    assert_int_equal(pprofdiff_render(comparison, "word", &report, NULL), PPROFDIFF_USAGE);
    pprofdiff_free(comparison);
}

static void errors_name_their_cause_until_a_call_succeeds(void **state)
{
    struct pprofdiff *comparison = pprofdiff_new(PPROFDIFF_DIFF);
    assert_int_equal(pprofdiff_set(comparison, "metrik", "cpu"), PPROFDIFF_USAGE);
    assert_contains(pprofdiff_error(comparison), "--metric");
    assert_int_equal(pprofdiff_set(comparison, "top", "5"), PPROFDIFF_OK);
    assert_string_equal(pprofdiff_error(comparison), "");

    pprofdiff_add_side(comparison, write_heap(*state, "good", MIB));
    pprofdiff_add_side(comparison, fixture_write(*state, "cut.gz", bytes_of("\x1f\x8b\x08")));
    assert_int_equal(pprofdiff_compare(comparison), PPROFDIFF_BAD_INPUT);
    assert_contains(pprofdiff_error(comparison), "cut.gz");
    assert_null(pprofdiff_row(comparison, 0));
    pprofdiff_free(comparison);
}

/* Skips the test where that locale cannot be built. */
static void speak_german(struct fixture *fixture)
{
    struct subprocess_call call = {
        .arguments = (const char *const[]){"localedef", "-i", "de_DE", "-f", "ISO-8859-1",
                                           fixture_path(fixture, "de_DE"), NULL},
        .timeout_ns = 5 * MINUTE_NS,
        .max_output_bytes = MIB};
    struct buffer output = {0};
    error_free(subprocess_run(&call, &output));
    buffer_release(&output);
    setenv("LOCPATH", fixture->directory, true);
    if (!setlocale(LC_ALL, "de_DE"))
        skip_without("the source of the locale de_DE");
}

static void the_locale_of_the_host_changes_nothing_and_stays(void **state)
{
    speak_german(*state);
    struct pprofdiff *comparison = new_growing_cache(*state, PPROFDIFF_CHECK);
    assert_int_equal(pprofdiff_set(comparison, "nodefraction", "0.5"), PPROFDIFF_OK);
    assert_int_equal(pprofdiff_set(comparison, "noise", "off"), PPROFDIFF_OK);
    assert_int_equal(pprofdiff_set(comparison, "budget", "cache=1.5GiB"), PPROFDIFF_OK);
    assert_int_equal(pprofdiff_compare(comparison), PPROFDIFF_OK);
    const char *report;
    assert_int_equal(pprofdiff_render(comparison, "text", &report, NULL), PPROFDIFF_OK);
    assert_contains(report, "+390.0 MiB is within the budget of 1.5 GiB");
    assert_string_equal(localeconv()->decimal_point, ",");
    pprofdiff_free(comparison);
    setlocale(LC_ALL, "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(rows_and_summary_describe_the_change),
        TEST(flags_are_copied_and_apply_to_the_next_comparison),
        TEST(check_applies_budgets),
        TEST(one_result_renders_in_several_formats),
        TEST(errors_name_their_cause_until_a_call_succeeds),
        TEST(the_locale_of_the_host_changes_nothing_and_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
