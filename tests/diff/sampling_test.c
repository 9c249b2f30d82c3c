/* What is read of a side stays within its budget, and keeps the side's mean. */
#include "diff/side/side.h"
#include "tests/support/stores.h"

enum { SITE_COUNT = 50, MINUTE_COUNT = 60, INUSE_SPACE = 3 };

/* In its nth minute, from 1, each site of each process holds n KiB. */
static struct side fleet_of(struct store_fixture *fixture, int process_count)
{
    assert_ok(store_begin(fixture->store));
    for (int minute = 1; minute <= MINUTE_COUNT; minute++) {
        struct profile *heap = test_profile_new(fixture->arena, "heap", AT(minute));
        for (int site = 0; site < SITE_COUNT; site++)
            test_heap_add(fixture->arena, heap, arena_printf(fixture->arena, "main.f%d", site),
                          minute * KIB, minute * MIB);
        for (int i = 0; i < process_count; i++) {
            struct origin origin =
                test_origin(arena_printf(fixture->arena, "p%02d", i), "v1", AT(minute));
            assert_ok(store_put(fixture->store, &origin, heap, &(struct put_result){0}));
        }
    }
    assert_ok(store_commit(fixture->store));
    series_list all = test_series(fixture->store, fixture->arena, (struct store_filter){0});
    return side_of_store(fixture->arena, fixture->store, "v1",
                         ranges_of(fixture->arena, &all, NULL, 0));
}

/* Checks every process's mean, and returns the number of rows that were read. */
static size_t read_within(struct side *side, struct side_query query, const struct side_data **out)
{
    assert_ok(side_read(side, &query, out));
    size_t row_count = 0;
    for (size_t i = 0; i < (*out)->dataset.series_count; i++) {
        const struct series_data *data = &(*out)->dataset.series_data[i];
        assert_int_equal(data->fresh_count, MINUTE_COUNT);
        assert_int_equal(series_total(data, INUSE_SPACE),
                         KIB * SITE_COUNT * MINUTE_COUNT * (MINUTE_COUNT + 1) / 2);
        for (size_t at = 0; at < data->observation_count; at++)
            row_count += data->observations[at].row_count;
    }
    return row_count;
}

static void detail_gives_way_before_processes_do(void **state)
{
    static const struct {
        size_t row_budget, process_count, observation_count;
    } cases[] = {{40000, 10, MINUTE_COUNT}, {20000, 10, 8}, {3000, 10, 4}, {1050, 5, 4}};
    struct side side = fleet_of(*state, 10);
    struct side_query query = side_query_new("heap", "inuse_space", 0);
    const struct side_data *data;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        query.budget.row_count = cases[i].row_budget;
        assert_in_range(read_within(&side, query, &data), 1, cases[i].row_budget);
        assert_int_equal(data->dataset.series_count, cases[i].process_count);
        assert_int_equal(data->unread_count, 10 - cases[i].process_count);
        assert_int_equal(data->dataset.series_data[0].observation_count,
                         cases[i].observation_count);
    }
    query.budget.row_count = 1;
    read_within(&side, query, &data);
    assert_int_equal(data->dataset.series_count, query.budget.least_process_count);
}

static void a_sample_of_processes_is_even(void **state)
{
    struct side side = fleet_of(*state, 10);
    struct side_query query = side_query_new("heap", "inuse_space", 0);
    const struct side_data *data;
    query.budget.process_count = 2;
    read_within(&side, query, &data);
    assert_int_equal(data->dataset.series_count, 2);
    assert_string_equal(data->dataset.series_data[0].series->instance, "p02");
    assert_string_equal(data->dataset.series_data[1].series->instance, "p07");
    assert_int_equal(data->summary.process_count, 10);
}

static void a_side_is_read_again_only_for_more_processes(void **state)
{
    struct side side = fleet_of(*state, 5);
    struct side_query query = side_query_new("heap", "inuse_space", 0);
    const struct side_data *first, *more, *again;
    query.budget = (struct read_budget){1, 256, 1};
    read_within(&side, query, &first);
    assert_int_equal(first->dataset.series_count, 1);
    query.budget.least_process_count = 3;
    read_within(&side, query, &more);
    assert_int_equal(more->dataset.series_count, 3);
    query.budget.least_process_count = 1;
    read_within(&side, query, &again);
    assert_ptr_equal(again, more);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(detail_gives_way_before_processes_do),
        STORE_TEST(a_sample_of_processes_is_even),
        STORE_TEST(a_side_is_read_again_only_for_more_processes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
