/* Names pasted from a report, wherever a pattern is taken. */
#include "diff/analysis/budget.h"
#include "diff/names/pattern.h"
#include "tests/support/asking.h"

static const char *names[] = {
    "cache.(*Store).Put",
    "cache.(*Store).Put.func1",
    "cache.(*Store).PutAll",
    "main.Map[...]",
    "main.Sum[go.shape.int]",
    "main.Sums",
    "db::Table::get()",
    "db::Table::get_all(char const**, int)",
    "db::operator|(A, B)",
    "db::operator[](unsigned long)",
    "[libc.so.6]",
    "(idle)",
    "idle (app.py:3)",
    "shop.Cart$Line.add",
};

static const char *matching(struct fixture *fixture, const char *pattern)
{
    text_vector all = {names, COUNT_OF(names)}, found = {0};
    struct regex *regex;
    assert_ok(name_pattern_compile(&fixture->arena, pattern, &all, &regex));
    for (size_t i = 0; i < all.count; i++)
        if (regex_matches(regex, names[i]))
            VECTOR_PUSH(&fixture->arena, &found, names[i]);
    return text_join(&fixture->arena, found.items, found.count, " & ");
}

static void a_name_matches_itself_and_its_closures(void **state)
{
    assert_string_equal(matching(*state, names[0]),
                        "cache.(*Store).Put & cache.(*Store).Put.func1");
    for (size_t i = 1; i < COUNT_OF(names); i++)
        assert_string_equal(matching(*state, names[i]), names[i]);
}

static void parts_of_names_and_expressions_mix(void **state)
{
    assert_string_equal(matching(*state, "(*Store).PutA"), "cache.(*Store).PutAll");
    assert_string_equal(matching(*state, "Cart$Line"), "shop.Cart$Line.add");
    assert_string_equal(matching(*state, "main.Sum[...]"), "main.Sum[go.shape.int]");
    assert_string_equal(matching(*state, "cache.(*Store).PutAll|(idle)|Sums$"),
                        "cache.(*Store).PutAll & main.Sums & (idle)");
    assert_string_equal(matching(*state, "(?i)^IDLE|SUMS"), "main.Sums & idle (app.py:3)");
    assert_string_equal(matching(*state, "Put(All|None)"), "cache.(*Store).PutAll");
    assert_string_equal(matching(*state, "cache.(*Store).NotSampled"), "");
}

static void a_slip_is_still_an_error(void **state)
{
    struct fixture *fixture = *state;
    const char *const slips[] = {"cache(", "*.Put", "a|[b", "(?<x)", "a**"};
    struct regex *regex;
    for (size_t i = 0; i < COUNT_OF(slips); i++)
        assert_error(name_pattern_compile(&fixture->arena, slips[i], &(text_vector){0}, &regex),
                     ERROR_USAGE, arena_printf(&fixture->arena, "expression '%s'", slips[i]));
}

static void every_filter_takes_a_name(void **state)
{
    static const struct {
        const char *flag, *heaviest;
        double total_mib;
    } cases[] = {
        {"--focus=a.(*T).M", "a.leaf", 1},
        {"--ignore=a.(*T).M", "a.(*T).More", 2},
        {"--hide=a.(*T).More", "a.main", 3},
        {"--show=a.(*T).M", "a.(*T).M", 1},
        {"--show-from=a.(*T).M", "a.leaf", 1},
        {"--transform=a.(*T).More=>x", "x", 3},
        {"--prune-from=a.(*T).M --focus=leaf", "a.(*T).M", 1},
    };
    fixture_save_heap(*state, "heap", "a.main;a.(*T).M;a.leaf=1 a.main;a.(*T).More=2");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct top_result *top = ask(*state, REQUEST_TOP, "heap %s", cases[i].flag).top;
        assert_string_equal(top->rows.items[0].location.name, cases[i].heaviest);
        assert_near(top->side.total, cases[i].total_mib * MIB, 0);
    }
}

static void a_fall_beside_a_named_row_does_not_hide_its_growth(void **state)
{
    fixture_save_heap(*state, "old", "a.(*T).Put=1 a.(*T).PutAll=50 runtime.malg=1");
    fixture_save_heap(*state, "new", "a.(*T).Put=9 a.(*T).PutAll=1 runtime.malg=9");
    const char *const rows[] = {"a.(*T).Put", "[goroutines]"};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_int_equal(
            ask(*state, REQUEST_CHECK, "old new --noise=off --budget=a.x=1MiB,%s=7MiB", rows[i])
                .diff->gate->outcome,
            GATE_FAILED);
}

static void history_follows_a_name_that_a_later_release_brings(void **state)
{
    fixture_run_replicas(*state, (struct test_process){NULL, "v1", NULL, 0, 12, "main.cache=50"});
    fixture_run_replicas(
        *state, (struct test_process){NULL, "v2", NULL, HOUR_NS, 12, "main.cache=50 [libc.so]=7"});
    const struct history_release *releases = ask(*state, REQUEST_HISTORY, "--function=[libc.so]")
                                                 .history->services.items->releases.items;
    assert_near(releases[0].total, 0, 0);
    assert_near(releases[1].total, 7 * MIB, 1);
}

static const char *budgets_of(struct fixture *fixture, const char *text)
{
    budget_list budgets;
    SCOPED(error_release)
    struct error *error = budgets_parse(&fixture->arena, &(text_vector){&text, 1}, &budgets);
    const char *described = error ? arena_text(&fixture->arena, error->message) : "";
    for (size_t i = 0; !error && i < budgets.count; i++)
        described = arena_printf(&fixture->arena, "%s<%s>%.0f", described, budgets.items[i].pattern,
                                 budgets.items[i].amount.value);
    return described;
}

static void one_flag_may_list_budgets(void **state)
{
    const char *const lists[] = {"a=10kB,b=5kB", "a = 10 kB, b = 5 kB", "a=10kB b=5kB",
                                 "a=10kB;b=5kB;", "a=10000\nb=5000\n"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        assert_string_equal(budgets_of(*state, lists[i]), "<a>10000<b>5000");
    assert_string_equal(budgets_of(*state, "T::operator=(T const&, int)=1kB,x{1,2}=3"),
                        "<T::operator=(T const&, int)>1000<x{1,2}>3");
    assert_contains(budgets_of(*state, "a=1,5MB,b=2MB"), "comma in a number");
    assert_contains(budgets_of(*state, "a=1,5MB"), "not an amount");
    assert_contains(budgets_of(*state, "a=1MB,b"), "not an amount");
    assert_contains(budgets_of(*state, "a=1XB,b=2MB"), "not an amount");
    assert_contains(budgets_of(*state, "=1MB"), "not REGEX=SIZE");
}

static void a_bare_fraction_is_refused_with_its_spelling(void **state)
{
    struct result result;
    fixture_save_heap(*state, "heap", "main.a=1");
    const char *const flags[] = {"--max-growth=0.1", "--budget=main=0.1", "--min-change=.1"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const char *words =
            arena_printf(&((struct fixture *)*state)->arena, "heap heap %s", flags[i]);
        assert_error(try_asking(*state, REQUEST_CHECK, words, &result), ERROR_USAGE, "write 10%");
    }
    struct amount rate;
    assert_ok(amount_parse("0.1/s", &rate));
    assert_ok(amount_check(rate, "count/second"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_name_matches_itself_and_its_closures),
        TEST(parts_of_names_and_expressions_mix),
        TEST(a_slip_is_still_an_error),
        TEST(every_filter_takes_a_name),
        TEST(a_fall_beside_a_named_row_does_not_hide_its_growth),
        TEST(history_follows_a_name_that_a_later_release_brings),
        TEST(one_flag_may_list_budgets),
        TEST(a_bare_fraction_is_refused_with_its_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
