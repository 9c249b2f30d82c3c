#include "tests/support/stores.h"

#include "store/sqlite/query.h"

int store_fixture_set_up(void **state)
{
    fixture_set_up(state);
    struct fixture *base = *state;
    struct store_fixture *fixture = ARENA_NEW(&base->arena, struct store_fixture);
    *fixture = (struct store_fixture){base, &base->arena};
    store_fixture_reopen(fixture, "history.db");
    *state = fixture;
    return 0;
}

int store_fixture_tear_down(void **state)
{
    struct store_fixture *fixture = *state;
    store_close(&fixture->reader);
    store_close(&fixture->store);
    *state = fixture->base;
    return fixture_tear_down(state);
}

void store_fixture_reopen(struct store_fixture *fixture, const char *name)
{
    store_close(&fixture->store);
    if (name)
        fixture->path = fixture_path(fixture->base, name);
    assert_ok(store_open(fixture->path, STORE_CREATE, &fixture->store));
}

struct origin test_origin(const char *instance, const char *release, int64_t time_unix_ns)
{
    return (struct origin){TRANSPORT_SCRAPE, "api", instance, .time_unix_ns = time_unix_ns,
                           .release = release};
}

struct profile *test_heap(struct arena *arena, int64_t inuse_bytes, int64_t alloc_bytes)
{
    struct profile *profile = test_profile_new(arena, "heap", 0);
    test_heap_add(arena, profile, "main.main:10;main.work:20", inuse_bytes, alloc_bytes);
    return profile;
}

void test_profile_set_build(struct arena *arena, struct profile *profile, const char *build_id)
{
    VECTOR_PUSH(arena, &profile->stack_table.mappings,
                (struct mapping){"/usr/bin/api", build_id, 0x400000, 0x800000});
    for (size_t i = 0; i < profile->stack_table.frames.count; i++)
        profile->stack_table.frames.items[i].mapping = 0;
}

struct put_result test_put(struct store_fixture *fixture, struct origin origin,
                           const struct profile *profile)
{
    struct put_result put_result;
    assert_ok(store_begin(fixture->store));
    assert_ok(store_put(fixture->store, &origin, profile, &put_result));
    put_result.release = arena_text(fixture->arena, put_result.release);
    assert_ok(store_commit(fixture->store));
    return put_result;
}

void test_put_minutes(struct store_fixture *fixture, struct origin origin, int count)
{
    assert_ok(store_begin(fixture->store));
    for (int n = 1; n <= count; n++, origin.time_unix_ns += MINUTE_NS) {
        struct put_result put_result;
        assert_ok(store_put(fixture->store, &origin, test_heap(fixture->arena, n * KIB, n * MIB),
                            &put_result));
    }
    assert_ok(store_commit(fixture->store));
}

struct prune_progress test_prune(struct store *store, struct retention retention,
                                 int64_t now_unix_ns)
{
    struct prune_progress progress = {0};
    for (int step = 0; !progress.is_done; step++) {
        assert_true(step < 10000);
        assert_ok(store_prune_step(store, &retention, now_unix_ns, &progress));
    }
    return progress;
}

snapshot_list test_snapshots(struct store *store, struct arena *arena)
{
    snapshot_list snapshots;
    assert_ok(store_list_snapshots(store, arena, &(struct snapshot_query){0}, &snapshots));
    return snapshots;
}

series_list test_series(struct store *store, struct arena *arena, struct store_filter filter)
{
    series_list series;
    assert_ok(store_list_series(store, arena, &filter, &series));
    return series;
}

const char *test_releases(struct store *store, struct arena *arena)
{
    release_list releases;
    assert_ok(store_list_releases(store, arena, NULL, &releases));
    const char *text = "";
    for (size_t i = 0; i < releases.count; i++)
        text = arena_printf(arena, "%s%s%s:%zu", text, i ? " " : "", releases.items[i].name,
                            releases.items[i].process_count);
    return text;
}

struct series_data test_read(struct store *store, struct arena *arena, struct series_range range,
                             struct read_plan plan)
{
    struct dataset dataset;
    assert_ok(store_read(store, arena, &range, 1, &plan, &dataset));
    return dataset.series_data[0];
}

int64_t observation_total(const struct series_data *data, size_t index, size_t column)
{
    const struct observation *observation = &data->observations[index];
    int64_t total = 0;
    for (size_t row = 0; row < observation->row_count; row++)
        total += observation->values[row * data->series->sample_types->metric_count + column];
    return total;
}

int64_t series_total(const struct series_data *data, size_t column)
{
    int64_t total = 0;
    for (size_t i = 0; i < data->observation_count; i++)
        total += observation_total(data, i, column);
    return total;
}

void assert_sound(struct store *store, struct arena *arena)
{
    text_vector problems;
    assert_ok(store_check(store, arena, &problems));
    assert_string_equal(text_join(arena, problems.items, problems.count, "\n"), "");
}

static int row_add(void *buffer, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        buffer_printf(buffer, "%s%c", values[i] ? values[i] : "", i + 1 < count ? '|' : '\n');
    return 0;
}

const char *test_sql(struct arena *arena, const char *path, const char *script)
{
    struct connection connection;
    assert_ok(connection_open(&connection, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, path));
    assert_ok(connection_execute(&connection, "PRAGMA trusted_schema = ON"));
    struct buffer rows = {0};
    int code = sqlite3_exec(connection.handle, script, row_add, &rows, NULL);
    assert_ok(code == SQLITE_OK ? NULL : connection_error(&connection, code));
    const char *text = arena_text(arena, buffer_text(&rows));
    buffer_release(&rows);
    connection_close(&connection);
    return text;
}
