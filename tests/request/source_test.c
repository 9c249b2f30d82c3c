#include "request/source.h"
#include "tests/support/stacks.h"
#include "tests/support/test.h"

#include <sys/stat.h>
#include <unistd.h>

static const char cache_go[] = "package cache\r\n"
                               "\r\n"
                               "func (c *Cache) Put(key string) {\r\n"
                               "\tc.keys = append(c.keys, key)\r\n"
                               "\tc.grow()\r\n"
                               "}\r\n"
                               "\r\n"
                               "func other() {}\r\n";

static const struct source_result *annotate(struct fixture *fixture, const struct stack_set *set,
                                            const char *pattern, struct source_options options)
{
    const struct source_result *result;
    assert_ok(source_annotate(&fixture->arena, set, pattern, &options, NULL, &result));
    return result;
}

/* Annotates line 4 of cache_go, which the profile says is in `file`. */
static const struct source_result *annotate_put(struct fixture *fixture, const char *file,
                                                struct source_options options)
{
    struct stack_set *set = test_stacks_new(&fixture->arena, false);
    test_stacks_add(&fixture->arena, set, "cache.(*Cache).Put x 4", 0, 10, 0);
    set->frames.items[0].file = file;
    return annotate(fixture, set, "Put", options);
}

static const char *found_path(struct fixture *fixture, const char *file,
                              struct source_options options)
{
    const char *path = annotate_put(fixture, file, options)->functions.items[0].path;
    return path ? path : "not found";
}

static struct source_options under(struct fixture *fixture, const char *directory)
{
    struct source_options options = {0};
    VECTOR_PUSH(&fixture->arena, &options.source_paths, fixture_path(fixture, directory));
    return options;
}

static void function_is_shown_from_its_declaration_to_its_end(void **state)
{
    const char *path = fixture_write(*state, "cache.go", bytes_of(cache_go));
    const struct source_result *result = annotate_put(*state, path, (struct source_options){0});
    const source_lines *lines = &result->functions.items[0].lines;
    assert_int_equal(lines->count, 4);
    assert_int_equal(lines->items[0].number, 3);
    assert_string_equal(lines->items[1].text, "\tc.keys = append(c.keys, key)");
    assert_near(lines->items[1].values.flat.new, 10, 0);
    assert_int_equal(result->warnings.count, 0);
}

static void lines_hold_flat_and_cumulative_values(void **state)
{
    struct fixture *fixture = *state;
    struct stack_set *set = test_stacks_new(&fixture->arena, true);
    test_stacks_add(&fixture->arena, set, "walk a.c 7;walk a.c 7;walk a.c 5", 10, 50, 1);
    test_stacks_add(&fixture->arena, set, "walk a.c 9;leaf b.c 1", 20, 22, 1);
    const struct source_function *walk =
        annotate(fixture, set, "walk", (struct source_options){0})->functions.items;
    assert_near(walk->values.flat.new, 50, 0);
    assert_near(walk->values.cum.new, 72, 0);
    assert_int_equal(walk->lines.count, 3);
    assert_near(walk->lines.items[1].values.flat.new, 0, 0);
    assert_near(walk->lines.items[1].values.cum.new, 50, 0);
    assert_true(walk->lines.items[1].values.is_significant);
    assert_false(walk->lines.items[2].values.is_significant);
}

static void function_that_only_moved_has_no_change(void **state)
{
    struct fixture *fixture = *state;
    struct stack_set *set = test_stacks_new(&fixture->arena, true);
    test_stacks_add(&fixture->arena, set, "a.Put /old/a.go 40 38", 8, 0, 0);
    test_stacks_add(&fixture->arena, set, "a.Put /new/a.go 57 55", 0, 8, 0);
    const struct source_function *put =
        annotate(fixture, set, "Put", (struct source_options){0})->functions.items;
    assert_string_equal(put->file, "/new/a.go");
    assert_int_equal(put->lines.count, 1);
    assert_int_equal(put->lines.items[0].number, 57);
    assert_near(put->lines.items[0].values.cum.base, 8, 0);
}

static void pattern_may_be_a_pasted_name_and_top_keeps_the_largest(void **state)
{
    struct fixture *fixture = *state;
    struct stack_set *set = test_stacks_new(&fixture->arena, false);
    test_stacks_add(&fixture->arena, set, "a.(*T).Small", 0, 1, 0);
    test_stacks_add(&fixture->arena, set, "a.(*T).Large", 0, 9, 0);
    assert_int_equal(
        annotate(fixture, set, "(*T).Small", (struct source_options){0})->functions.count, 1);
    const struct source_result *result =
        annotate(fixture, set, "^a", (struct source_options){.top_count = 1});
    assert_string_equal(result->functions.items[0].name, "a.(*T).Large");
    assert_int_equal(result->other_count, 1);
    assert_error(
        source_annotate(&fixture->arena, set, "(x", &(struct source_options){0}, NULL, &result),
        ERROR_USAGE, "(x");
}

static void long_function_is_cut_to_its_sampled_parts(void **state)
{
    struct fixture *fixture = *state;
    char text[201] = "";
    for (size_t i = 0; i < 200; i++)
        text[i] = i % 2 ? '\n' : 'x';
    fixture_write(fixture, "a.c", bytes_of(text));
    struct stack_set *set = test_stacks_new(&fixture->arena, false);
    test_stacks_add(&fixture->arena, set, "f a.c 90 1", 0, 1, 0);
    const source_lines *lines =
        &annotate(fixture, set, "f", under(fixture, "."))->functions.items[0].lines;
    assert_int_equal(lines->items[8].number, 9);
    assert_int_equal(lines->items[9].number, 82);
    assert_true(lines->items[9].follows_gap);
}

static void source_path_finds_the_end_of_a_foreign_path(void **state)
{
    struct fixture *fixture = *state;
    fixture_write(fixture, "checkout/cache/cache.go", bytes_of(cache_go));
    assert_contains(found_path(fixture, "/builds/shop/cache/cache.go", under(fixture, "checkout")),
                    "checkout/cache/");
    assert_contains(found_path(fixture, "C:\\shop\\cache\\cache.go", under(fixture, "checkout")),
                    "checkout/cache/");
}

static void trim_path_chooses_between_endings(void **state)
{
    struct fixture *fixture = *state;
    fixture_write(fixture, "checkout/cache.go", bytes_of(cache_go));
    fixture_write(fixture, "checkout/shop/cache.go", bytes_of(cache_go));
    struct source_options options = under(fixture, "checkout");
    assert_contains(found_path(fixture, "/builds/shop/cache.go", options),
                    "checkout/shop/cache.go");
    VECTOR_PUSH(&fixture->arena, &options.trim_paths, "/builds/shop/");
    assert_contains(found_path(fixture, "/builds/shop/cache.go", options), "checkout/cache.go");
}

static void module_cache_and_go_root_are_found(void **state)
{
    struct fixture *fixture = *state;
    fixture_write(fixture, "mod/example.com/!acme/lru@v1.2.0/Cache.go", bytes_of(cache_go));
    fixture_write(fixture, "go/src/sync/cache.go", bytes_of(cache_go));
    fixture_write(fixture, "checkout/cache.go",
                  bytes_of("package main\n\nfunc main() {\n\trun()\n}\n"));
    setenv("GOMODCACHE", fixture_path(fixture, "mod"), true);
    setenv("GOROOT", fixture_path(fixture, "go"), true);
    struct source_options options = under(fixture, "checkout");
    assert_contains(found_path(fixture, "example.com/Acme/lru@v1.2.0/Cache.go", options), "/mod/");
    assert_contains(
        found_path(fixture, "/ci/pkg/mod/example.com/!acme/lru@v1.2.0/Cache.go", options), "/mod/");
    assert_contains(found_path(fixture, "/ci/go1.22/src/sync/cache.go", options), "/go/src/sync/");
    assert_contains(found_path(fixture, "sync/cache.go", options), "/go/src/sync/");
    assert_string_equal(found_path(fixture, "example.com/absent@v1.0.0/cache.go", options),
                        "not found");
}

static void file_of_another_version_is_shown_with_a_warning(void **state)
{
    const char *path =
        fixture_write(*state, "cache.go", bytes_of("package cache\n\nfunc PutAll() {\n\tx()\n}\n"));
    const struct source_result *result = annotate_put(*state, path, (struct source_options){0});
    assert_non_null(result->functions.items[0].path);
    assert_int_equal(result->warnings.count, 1);
    assert_contains(result->warnings.items[0], "another version");
}

static void function_that_starts_on_another_line_gets_the_warning(void **state)
{
    struct fixture *fixture = *state;
    fixture_write(fixture, "cache.go", bytes_of(cache_go));
    for (size_t start_line = 2; start_line <= 3; start_line++) {
        struct stack_set *set = test_stacks_new(&fixture->arena, false);
        test_stacks_add(
            &fixture->arena, set,
            arena_printf(&fixture->arena, "cache.(*Cache).Put cache.go 4 %zu", start_line), 0, 1,
            0);
        assert_int_equal(annotate(fixture, set, "Put", under(fixture, "."))->warnings.count,
                         start_line != 3);
    }
}

static void confined_search_stays_under_the_source_paths(void **state)
{
    struct fixture *fixture = *state;
    const char *outside = fixture_write(fixture, "checkout-private/cache.go", bytes_of(cache_go));
    fixture_write(fixture, "checkout/inside.go", bytes_of(cache_go));
    assert_int_equal(symlink(outside, fixture_path(fixture, "checkout/link.go")), 0);
    struct source_options options = under(fixture, "checkout");
    const char *const escapes[] = {outside, "../checkout-private/cache.go", "link.go"};
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        options.is_confined = false;
        assert_contains(found_path(fixture, escapes[i], options), "private");
        options.is_confined = true;
        assert_string_equal(found_path(fixture, escapes[i], options), "not found");
    }
    assert_contains(found_path(fixture, "/builds/inside.go", options), "checkout/inside.go");
}

static void pipe_is_not_waited_for(void **state)
{
    const char *path = fixture_path(*state, "pipe.go");
    assert_int_equal(mkfifo(path, 0600), 0);
    assert_string_equal(found_path(*state, path, (struct source_options){0}), "not found");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(function_is_shown_from_its_declaration_to_its_end),
        TEST(lines_hold_flat_and_cumulative_values),
        TEST(function_that_only_moved_has_no_change),
        TEST(pattern_may_be_a_pasted_name_and_top_keeps_the_largest),
        TEST(long_function_is_cut_to_its_sampled_parts),
        TEST(source_path_finds_the_end_of_a_foreign_path),
        TEST(trim_path_chooses_between_endings),
        TEST(module_cache_and_go_root_are_found),
        TEST(file_of_another_version_is_shown_with_a_warning),
        TEST(function_that_starts_on_another_line_gets_the_warning),
        TEST(confined_search_stays_under_the_source_paths),
        TEST(pipe_is_not_waited_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
