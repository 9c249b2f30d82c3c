/* Any values come back as they went in, to the program and to plain SQL. */
#include "store/sqlite/packed_changes.h"
#include "tests/support/stores.h"

enum { SITE_COUNT = 12, SNAPSHOT_COUNT = 20 };

static void packs_as_its_header_says(void **state)
{
    (void)state;
    SCOPED(change_packer_release) struct change_packer packer = {0};
    change_packer_add(&packer, 7, 0, (int64_t[]){2, 4096, 0, 0}, 4);
    change_packer_add(&packer, 8, 0, (int64_t[]){0, 0, -1, -64}, 4);
    assert_int_equal(packer.packed.size, 9);
    assert_memory_equal(packer.packed.data, "\x7a\x2a\x40\x96\xc1\xdd\xb1\xb6\x4f", 9);
}

static int64_t random_value(struct fixture *fixture)
{
    int64_t size = (int64_t)(random_below(fixture, 1000) << random_below(fixture, 47));
    return random_below(fixture, 2) ? 0 : random_below(fixture, 2) ? size : -size;
}

static void view_has_every_value_of_any_width(void **state)
{
    struct store_fixture *fixture = *state;
    struct arena *arena = fixture->arena;
    for (size_t width = 1; width <= 13; width += 3) {
        store_fixture_reopen(fixture, arena_printf(arena, "%zu.db", width));
        struct profile *profile = test_profile_new(arena, "heap", 0);
        for (int site = 0; site < SITE_COUNT; site++)
            test_heap_add(arena, profile, arena_printf(arena, "main.f%02d", site), 1, 1);
        struct metric *metrics = ARENA_ARRAY(arena, struct metric, width);
        for (size_t i = 0; i < width; i++)
            metrics[i] =
                (struct metric){arena_printf(arena, "m%02zu", i), "count", TEMPORALITY_LEVEL};
        profile->sample_types = (struct sample_types){.kind = "other",
                                                      .metrics = metrics,
                                                      .metric_count = width,
                                                      .period_type = "",
                                                      .period_unit = ""};
        profile->values = ARENA_ARRAY(arena, int64_t, width * SITE_COUNT);
        const char *wanted = "";
        for (int minute = 0; minute < SNAPSHOT_COUNT; minute++) {
            for (size_t i = 0; i < 2 * width; i++)
                profile->values[random_below(fixture->base, width * SITE_COUNT)] =
                    random_value(fixture->base);
            test_put(fixture, test_origin("a", "v1", AT(minute)), profile);
            for (size_t i = 0; i < width * SITE_COUNT; i++)
                if (profile->values[i])
                    wanted =
                        arena_printf(arena, "%s%d|main.f%02zu|m%02zu|%lld\n", wanted, minute + 1,
                                     i / width, i % width, (long long)profile->values[i]);
        }
        assert_sound(fixture->store, arena);
        assert_string_equal(
            test_sql(arena, fixture->path,
                     "SELECT snapshot, function, metric, value FROM sample_values"
                     " JOIN stack_frames USING (stack) WHERE depth = 0 ORDER BY 1, 2, 3"),
            wanted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packs_as_its_header_says),
        STORE_TEST(view_has_every_value_of_any_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
