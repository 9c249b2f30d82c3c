/* Files, stored rows and a naive sum give one answer, in whatever order the files were imported. */
#include "collector/ingest/import.h"
#include "tests/support/asking.h"

enum { FUNCTION_COUNT = 6, SITE_COUNT = 12, ROUND_COUNT = 12 };

struct world {
    text_vector paths;
    size_t process_count;
    double in_use[FUNCTION_COUNT], rate[FUNCTION_COUNT]; /* summed over processes */
};

/* One life of an instance, with repeats as when no collection ran. Returns when it ended. */
static int64_t live(struct fixture *fixture, const char *directory, int64_t time,
                    struct world *world)
{
    int64_t in_use[SITE_COUNT] = {0}, allocated[SITE_COUNT] = {0},
            first_allocated[SITE_COUNT] = {0}, first_time = time, fresh_time = time;
    double sums[FUNCTION_COUNT] = {0}, fresh_count = 0;
    uint64_t length =
        random_below(fixture, 4) ? 4 + random_below(fixture, 20) : 200 + random_below(fixture, 100);
    for (uint64_t i = 0; i < length;
         i++, time += (1 + (int64_t)random_below(fixture, 20)) * MINUTE_NS) {
        SCOPED(arena_release) struct arena scratch = {0};
        bool is_fresh = i < 3 || random_below(fixture, 4);
        struct profile *profile = test_profile_new(&scratch, "heap", time);
        for (size_t site = 0; site < SITE_COUNT; site++) {
            if (is_fresh && (site == 0 || random_below(fixture, 3) == 0)) {
                in_use[site] = i ? (int64_t)random_below(fixture, 4) * 300 * KIB : 0;
                allocated[site] += in_use[site] + KIB;
            }
            first_allocated[site] = i ? first_allocated[site] : allocated[site];
            sums[site % FUNCTION_COUNT] += is_fresh ? (double)in_use[site] : 0;
            test_heap_add(
                &scratch, profile,
                arena_printf(&scratch, "main.main;main.f%zu:%zu", site % FUNCTION_COUNT, site + 1),
                in_use[site], allocated[site]);
        }
        fresh_count += is_fresh;
        fresh_time = is_fresh ? time : fresh_time;
        const char *name =
            arena_printf(&fixture->arena, "%s/%zu.pb.gz", directory, world->paths.count);
        fixture_save(fixture, name, profile);
        VECTOR_PUSH(&fixture->arena, &world->paths, fixture_path(fixture, name));
    }
    for (size_t site = 0; site < SITE_COUNT; site++)
        world->rate[site % FUNCTION_COUNT] += (double)(allocated[site] - first_allocated[site]) /
                                              ((double)(fresh_time - first_time) / 1e9);
    for (size_t function = 0; function < FUNCTION_COUNT; function++)
        world->in_use[function] += sums[function] / fresh_count;
    world->process_count++;
    return time;
}

/* A few at a time, a tenth of them twice. */
static void import_shuffled(struct fixture *fixture, const char *release, text_vector paths)
{
    for (size_t i = 0, count = paths.count; i < count / 10; i++) {
        const char *again = paths.items[random_below(fixture, count)];
        VECTOR_PUSH(&fixture->arena, &paths, again);
    }
    for (size_t i = paths.count; i > 1; i--) {
        size_t other = random_below(fixture, i);
        const char *path = paths.items[other];
        paths.items[other] = paths.items[i - 1];
        paths.items[i - 1] = path;
    }
    for (size_t start = 0, count; start < paths.count; start += count) {
        count = 1 + random_below(fixture, paths.count - start);
        SCOPED(store_close) struct store *store = NULL;
        struct import_summary summary;
        assert_ok(store_open(fixture_path(fixture, "history.db"), STORE_CREATE, &store));
        assert_ok(import_paths(&fixture->arena, store,
                               &(text_vector){paths.items + start, count, 0},
                               &(struct import_options){"api", release}, &summary));
    }
}

static void assert_top(struct fixture *fixture, const char *side, const char *metric,
                       const struct world *world, const double *sums)
{
    const struct top_result *top =
        ask(fixture, REQUEST_TOP, "%s --metric=%s --warmup=0", side, metric).top;
    assert_int_equal(top->side.process_count, world->process_count);
    assert_int_equal(top->side.snapshot_count, world->paths.count);
    double flats[FUNCTION_COUNT] = {0};
    for (size_t i = 0; i < top->rows.count; i++)
        if (text_starts_with(top->rows.items[i].location.name, "main.f"))
            flats[top->rows.items[i].location.name[strlen("main.f")] - '0'] =
                top->rows.items[i].flat;
    for (size_t function = 0; function < FUNCTION_COUNT; function++)
        assert_near(flats[function], sums[function] / (double)world->process_count, 1e-6);
}

static void files_stored_rows_and_a_naive_sum_agree(void **state)
{
    struct fixture *fixture = *state;
    for (int round = 0; round < ROUND_COUNT; round++) {
        struct world world = {0};
        const char *release = arena_printf(&fixture->arena, "r%d", round),
                   *stored = arena_printf(&fixture->arena, "release:%s", release);
        for (uint64_t instance = 0, count = 1 + random_below(fixture, 3); instance < count;
             instance++) {
            int64_t time = TEST_EPOCH_NS + (int64_t)random_below(fixture, 1000) * MINUTE_NS;
            for (uint64_t lives = 1 + random_below(fixture, 3); lives > 0; lives--)
                time =
                    live(fixture, arena_printf(&fixture->arena, "%s/i%d", release, (int)instance),
                         time, &world);
        }
        text_vector paths = {arena_copy(&fixture->arena, (const void *)world.paths.items,
                                        world.paths.count * sizeof(char *)),
                             world.paths.count, world.paths.count};
        import_shuffled(fixture, release, paths);
        const char *const sides[] = {release, stored};
        for (size_t i = 0; i < COUNT_OF(sides); i++) {
            assert_top(fixture, sides[i], "inuse_space", &world, world.in_use);
            assert_top(fixture, sides[i], "alloc_space", &world, world.rate);
        }
        if (!round)
            continue;
        const struct diff_result *of_files =
            ask(fixture, REQUEST_DIFF, "r%d r%d", round - 1, round).diff;
        const struct diff_result *of_store =
            ask(fixture, REQUEST_DIFF, "release:r%d release:r%d --learn=off", round - 1, round)
                .diff;
        assert_int_equal(of_store->verdict, of_files->verdict);
        assert_near(of_store->total.delta, of_files->total.delta, 1e-6);
        assert_near(of_store->total.error, of_files->total.error, 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(files_stored_rows_and_a_naive_sum_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
