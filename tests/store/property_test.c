/* Random histories of one instance, held against plain loops over what was put in. */
#include "tests/support/stores.h"

enum { SITE_COUNT = 6, MAX_WIDTH = 4, EVENT_COUNT = 700, HISTORY_COUNT = 6, WINDOW_COUNT = 12 };
enum kind { HEAP, MUTEX, CPU, KIND_COUNT };
static const char *const kind_names[] = {"heap", "mutex", "cpu"};
static const size_t widths[] = {4, 2, 2}, counter_counts[] = {2, 2, 0};

struct values {
    int64_t of[SITE_COUNT][MAX_WIDTH];
};

struct event {
    enum kind kind;
    int64_t time_unix_ns;
    int build;
    struct values values;
    int process; /* what the store should make of it */
    bool is_stale;
};

struct history {
    struct store_fixture *fixture;
    struct event events[EVENT_COUNT]; /* by time, which never repeats */
};

static uint64_t below(const struct history *history, uint64_t bound)
{
    return random_below(history->fixture->base, bound);
}

static void values_move_on(const struct history *history, enum kind kind, struct values *values)
{
    for (int change = 0; change < 2; change++) {
        int64_t *row = values->of[below(history, SITE_COUNT)];
        for (size_t column = 0; column < widths[kind]; column++)
            row[column] =
                (column < counter_counts[kind] ? row[column] : 0) + (int64_t)below(history, 5);
    }
}

static void history_invent(struct history *history, int64_t longest_pause_ns)
{
    struct values now[KIND_COUNT] = {0};
    int64_t time_ns = EPOCH_NS;
    int build = 0;
    for (size_t i = 0; i < EVENT_COUNT; i++) {
        /* The last stretch runs undisturbed, so that every history has a long series. */
        if (i < EVENT_COUNT / 2 && below(history, 50) == 0) {
            memset(now, 0, sizeof now);
            build += below(history, 3) == 0;
        }
        enum kind kind = below(history, 3) ? HEAP : (enum kind)below(history, KIND_COUNT);
        if (below(history, 4))
            values_move_on(history, kind, &now[kind]);
        time_ns += 1 + (int64_t)below(history, (uint64_t)longest_pause_ns);
        history->events[i] = (struct event){kind, time_ns, build, now[kind]};
    }
}

static bool counter_falls(const struct event *earlier, const struct event *later)
{
    for (size_t site = 0; site < SITE_COUNT; site++)
        for (size_t column = 0; column < counter_counts[later->kind]; column++)
            if (later->values.of[site][column] < earlier->values.of[site][column])
                return true;
    return false;
}

static bool totals_repeat(const struct event *earlier, const struct event *later)
{
    for (size_t column = 0; column < MAX_WIDTH; column++) {
        int64_t change = 0;
        for (size_t site = 0; site < SITE_COUNT; site++)
            change += later->values.of[site][column] - earlier->values.of[site][column];
        if (change)
            return false;
    }
    return true;
}

static void history_judge(struct history *history)
{
    const struct event *last[KIND_COUNT] = {0};
    int process = 0;
    for (struct event *event = history->events; event < history->events + EVENT_COUNT; event++) {
        if ((event > history->events && event[-1].build != event->build) ||
            (last[event->kind] && counter_falls(last[event->kind], event))) {
            process++;
            memset((void *)last, 0, sizeof last);
        }
        event->process = process;
        event->is_stale = event->kind == HEAP && last[HEAP] && totals_repeat(last[HEAP], event);
        last[event->kind] = event;
    }
}

static bool event_put(struct store *store, const struct event *event)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct profile *profile = test_profile_new(&arena, kind_names[event->kind], 0);
    for (int site = 0; site < SITE_COUNT; site++)
        test_profile_add(&arena, profile, "main.main;main.work", 1 + site, event->values.of[site]);
    test_profile_set_build(&arena, profile, arena_printf(&arena, "%d", event->build));
    struct origin origin = test_origin("a", NULL, event->time_unix_ns);
    origin.transport = TRANSPORT_PUSH;
    struct put_result put_result;
    assert_ok(store_put(store, &origin, profile, &put_result));
    return !put_result.is_duplicate;
}

/* Each event comes up to `disorder` places late, and some come twice. */
static void history_put(struct history *history, size_t first, size_t end, size_t disorder)
{
    struct store_fixture *fixture = history->fixture;
    size_t order[EVENT_COUNT];
    for (size_t i = 0; i < EVENT_COUNT; i++)
        order[i] = i;
    assert_ok(store_begin(fixture->store));
    for (size_t i = first; i < end; i++) {
        size_t *other = &order[i + below(history, MIN(disorder + 1, end - i))], chosen = *other;
        *other = order[i];
        order[i] = chosen;
        assert_true(event_put(fixture->store, &history->events[chosen]));
        if (below(history, 10) == 0)
            assert_false(event_put(fixture->store,
                                   &history->events[order[below(history, i + 1 - first) + first]]));
        if (below(history, 25) > 0)
            continue;
        assert_ok(store_commit(fixture->store));
        if (below(history, 5) == 0)
            store_fixture_reopen(fixture, NULL);
        assert_ok(store_begin(fixture->store));
    }
    assert_ok(store_commit(fixture->store));
}

static const struct event *event_at(const struct history *history, int64_t time_unix_ns)
{
    size_t i = 0;
    while (i + 1 < EVENT_COUNT && history->events[i].time_unix_ns != time_unix_ns)
        i++;
    assert_int_equal(history->events[i].time_unix_ns, time_unix_ns);
    return &history->events[i];
}

static void values_add(struct values *sum, const struct stack_table *stack_table,
                       const struct observation *observation, enum kind kind, size_t first_column)
{
    for (size_t row = 0; row < observation->row_count; row++) {
        const struct site *site =
            &stack_table->sites.items[observation->sites ? observation->sites[row] : row];
        for (size_t column = first_column; column < widths[kind]; column++)
            sum->of[site->object_bytes - 1][column] +=
                observation->values[row * widths[kind] + column];
    }
}

static void assert_snapshots_match(const struct history *history, bool is_whole)
{
    struct store_fixture *fixture = history->fixture;
    snapshot_list snapshots = test_snapshots(fixture->store, fixture->arena);
    assert_true(is_whole ? snapshots.count == EVENT_COUNT : snapshots.count < EVENT_COUNT);
    for (size_t i = 0; i < snapshots.count; i++) {
        const struct snapshot_info *snapshot = &snapshots.items[i];
        const struct event *event = event_at(history, snapshot->time_unix_ns);
        assert_int_equal(snapshot->is_stale, event->is_stale);
        if (i > 0)
            assert_int_equal(snapshot->process == snapshot[-1].process,
                             event->process ==
                                 event_at(history, snapshot[-1].time_unix_ns)->process);
        struct profile *profile;
        assert_ok(store_read_snapshot(fixture->store, fixture->arena, snapshot->id, &profile));
        struct values values = {0};
        values_add(&values, &profile->stack_table,
                   &(struct observation){.row_count = profile->stack_table.sites.count,
                                         .values = profile->values},
                   event->kind, 0);
        assert_memory_equal(&values, &event->values, sizeof values);
    }
}

/* Returns a number that stands for how the series was cut into observations. */
static uint64_t assert_series_matches(const struct history *history, const struct series *series)
{
    const struct event *first = event_at(history, series->first_unix_ns);
    size_t first_level = counter_counts[first->kind], count = 0, fresh_count = 0;
    struct values wanted = {0}, found = {0};
    for (const struct event *event = first;
         event < history->events + EVENT_COUNT && event->time_unix_ns <= series->last_unix_ns;
         event++) {
        if (event->kind != first->kind)
            continue;
        assert_int_equal(event->process, first->process);
        count++;
        fresh_count += !event->is_stale;
        for (size_t site = 0; site < SITE_COUNT && !event->is_stale; site++)
            for (size_t column = first_level; column < MAX_WIDTH; column++)
                wanted.of[site][column] += event->values.of[site][column];
    }
    assert_int_equal(series->snapshot_count, count);
    assert_int_equal(series->stale_count, count - fresh_count);
    struct series_range range = {series, series->first_unix_ns, series->last_unix_ns};
    struct dataset dataset;
    assert_ok(store_read(history->fixture->store, history->fixture->arena, &range, 1,
                         &(struct read_plan){false, 4}, &dataset));
    assert_int_equal(dataset.series_data[0].fresh_count, fresh_count);
    uint64_t shape = 0;
    for (size_t i = 0; fresh_count && i < dataset.series_data[0].observation_count; i++) {
        const struct observation *observation = &dataset.series_data[0].observations[i];
        values_add(&found, &dataset.stack_table, observation, first->kind, first_level);
        shape = shape * 31 + (uint64_t)observation->time_unix_ns + observation->snapshot_count;
    }
    assert_memory_equal(&found, &wanted, sizeof found);
    return shape;
}

static uint64_t assert_window_matches(const struct history *history, size_t first, size_t last)
{
    struct store_filter filter = {.since_unix_ns = history->events[first].time_unix_ns,
                                  .until_unix_ns = history->events[last].time_unix_ns};
    series_list series = test_series(history->fixture->store, history->fixture->arena, filter);
    size_t count = 0;
    uint64_t shape = 0;
    for (size_t i = 0; i < series.count; i++) {
        count += series.items[i].snapshot_count;
        shape = shape * 31 + assert_series_matches(history, &series.items[i]);
    }
    assert_int_equal(count, last + 1 - first);
    return shape;
}

static struct history *history_new(struct store_fixture *fixture, int number)
{
    static const int64_t pauses_ns[] = {SECOND_NS, 5 * MINUTE_NS, 50 * MINUTE_NS};
    struct history *history = ARENA_NEW(fixture->arena, struct history);
    history->fixture = fixture;
    history_invent(history, pauses_ns[number % 3]);
    history_judge(history);
    return history;
}

static const char *answers_describe(const struct history *history)
{
    struct store_fixture *fixture = history->fixture;
    uint64_t shape = 0;
    for (size_t i = 0; i < WINDOW_COUNT; i++)
        shape = shape * 31 + assert_window_matches(history, i * 37, EVENT_COUNT - 1 - i * 13);
    snapshot_list snapshots = test_snapshots(fixture->store, fixture->arena);
    for (size_t i = 0; i < snapshots.count; i++)
        shape = shape * 31 + snapshots.items[i].is_pinned;
    return arena_printf(fixture->arena, "%s %llx", test_releases(fixture->store, fixture->arena),
                        (unsigned long long)shape);
}

static void any_order_of_arrival_gives_the_naive_answers(void **state)
{
    static const size_t disorders[] = {0, 4, EVENT_COUNT};
    struct store_fixture *fixture = *state;
    for (int number = 0; number < HISTORY_COUNT; number++) {
        struct history *history = history_new(fixture, number);
        const char *answers[COUNT_OF(disorders)];
        for (size_t i = 0; i < COUNT_OF(disorders); i++) {
            store_fixture_reopen(fixture, arena_printf(fixture->arena, "%d-%zu.db", number, i));
            history_put(history, 0, EVENT_COUNT, disorders[i]);
            assert_sound(fixture->store, fixture->arena);
            assert_snapshots_match(history, true);
            answers[i] = answers_describe(history);
            assert_string_equal(answers[i], answers[0]);
        }
    }
}

static void retention_between_arrivals_keeps_counts_and_sums(void **state)
{
    enum { PIECE = EVENT_COUNT / 7 };
    struct store_fixture *fixture = *state;
    for (int number = 0; number < HISTORY_COUNT; number++) {
        struct history *history = history_new(fixture, number);
        store_fixture_reopen(fixture, arena_printf(fixture->arena, "%d.db", number));
        int64_t length_ns = history->events[EVENT_COUNT - 1].time_unix_ns - EPOCH_NS;
        struct retention retention = {number % 2 ? length_ns / 3 : 0, length_ns / 20};
        for (size_t end = PIECE; end <= EVENT_COUNT; end += PIECE) {
            history_put(history, end - PIECE, end, 4);
            test_prune(fixture->store, retention, history->events[end - 1].time_unix_ns);
            assert_sound(fixture->store, fixture->arena);
            assert_window_matches(history, 0, end - 1);
        }
        assert_snapshots_match(history, false);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(any_order_of_arrival_gives_the_naive_answers),
        STORE_TEST(retention_between_arrivals_keeps_counts_and_sums),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
