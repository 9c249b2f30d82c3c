/* Stacks that differ only in their lines share what they can, and still read back as they came. */
#include "store/content_hash.h"
#include "tests/support/stores.h"

enum { SITE_COUNT = 30, RELEASE_COUNT = 40 };

static struct profile *program_new(struct arena *arena)
{
    struct profile *heap = test_profile_new(arena, "heap", 0);
    for (int site = 0; site < SITE_COUNT; site++)
        test_heap_add(arena, heap,
                      arena_printf(arena, "main.main;a/b.f%d;a/\xc3\xa9.g%d;a/b.h%d", site % 3,
                                   site % 7, site),
                      (site + 1) * KIB, MIB);
    for (size_t i = 0; i < heap->stack_table.functions.count; i++)
        heap->stack_table.functions.items[i].file = i % 2 ? "a/\xc3\xa8.go" : "a/b.go";
    return heap;
}

/* Around the ends of each length of code, and past the last. */
static int64_t random_line(struct fixture *fixture, bool is_wild)
{
    static const int64_t lines[] = {0, 63, 64, 1023, 1024, 27647, 27648, INT64_MAX - 1, INT64_MIN};
    return is_wild && !random_below(fixture, 3)
               ? lines[random_below(fixture, COUNT_OF(lines))] + (int64_t)random_below(fixture, 2)
               : (int64_t)random_below(fixture, 100);
}

static void lines_move(struct fixture *fixture, struct stack_table *table, bool is_wild)
{
    for (size_t i = 0; i < table->functions.count; i++)
        table->functions.items[i].start_line = random_line(fixture, is_wild);
    for (size_t i = 0; i < table->frames.count; i++)
        table->frames.items[i].line = random_line(fixture, is_wild);
}

static uint64_t profile_hash(struct arena *arena, const struct profile *profile)
{
    struct content_hashes content = content_hashes_of(arena, &profile->stack_table);
    uint64_t sum = 0;
    for (size_t i = 0; i < profile->stack_table.sites.count; i++)
        sum +=
            content_values_hash(content_site_hash(&content, &profile->stack_table.sites.items[i]),
                                profile->values + 4 * i, 4);
    return sum;
}

/* What the query in assert_stored() gives, of the site that holds 1 KiB. */
static const char *first_stack(struct arena *arena, const struct stack_table *table)
{
    const char *text = "";
    for (uint32_t i = 0; i < table->sites.items[0].depth; i++) {
        const struct frame *frame = &table->frames.items[table->sites.items[0].frames[i]];
        const struct function *function = &table->functions.items[frame->function];
        text = arena_printf(arena, "%s%s %s %lld\n", text, function->name, function->file,
                            (long long)frame->line);
    }
    return text;
}

static void assert_stored(struct store_fixture *fixture, int64_t id, const struct profile *wanted)
{
    struct arena *arena = fixture->arena;
    struct profile *read;
    assert_ok(store_read_snapshot(fixture->store, arena, id, &read));
    assert_int_equal(profile_hash(arena, read), profile_hash(arena, wanted));
    assert_in_range(read->stack_table.frames.count, 1, wanted->stack_table.frames.count);
    const char *sql = arena_printf(
        arena,
        "SELECT function || ' ' || file || ' ' || line FROM sample_values JOIN stack_frames USING "
        "(stack)"
        " WHERE snapshot = %d AND metric = 'inuse_space' AND value = 1024 ORDER BY depth",
        (int)id);
    assert_string_equal(test_sql(arena, fixture->path, sql),
                        first_stack(arena, &wanted->stack_table));
}

static void put_releases(struct store_fixture *fixture, bool is_wild, struct profile **out)
{
    for (int i = 0; i < RELEASE_COUNT; i++) {
        out[i] = program_new(fixture->arena);
        lines_move(fixture->base, &out[i]->stack_table, is_wild && i);
        test_put(fixture, test_origin("a", arena_printf(fixture->arena, "v%d", i), AT(i)), out[i]);
    }
}

static void any_lines_read_back_as_they_came(void **state)
{
    struct profile *heaps[RELEASE_COUNT];
    put_releases(*state, true, heaps);
    for (int i = 0; i < RELEASE_COUNT; i++)
        assert_stored(*state, i + 1, heaps[i]);
}

static void moved_lines_add_no_frames_and_outlive_their_base(void **state)
{
    struct store_fixture *fixture = *state;
    struct profile *heaps[RELEASE_COUNT];
    put_releases(fixture, false, heaps);
    assert_string_equal(test_sql(fixture->arena, fixture->path, "SELECT count(*) FROM frame"),
                        arena_printf(fixture->arena, "%zu\n", heaps[0]->stack_table.frames.count));
    series_list first =
        test_series(fixture->store, fixture->arena, (struct store_filter){"api", "v0"});
    assert_ok(store_delete(fixture->store, &(struct series_range){first.items}, 1, &(size_t){0}));
    assert_sound(fixture->store, fixture->arena);
    assert_stored(fixture, RELEASE_COUNT, heaps[RELEASE_COUNT - 1]);
    assert_stored(fixture, test_put(fixture, test_origin("a", "v0", AT(99)), heaps[0]).snapshot,
                  heaps[0]);
    assert_string_equal(test_sql(fixture->arena, fixture->path, "SELECT count(*) FROM stack"),
                        arena_printf(fixture->arena, "%d\n", RELEASE_COUNT * SITE_COUNT));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(any_lines_read_back_as_they_came),
        STORE_TEST(moved_lines_add_no_frames_and_outlive_their_base),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
