/* What the page does with its data is tested in a browser, by tests/browser/. */
#include "tests/support/test.h"

#include "base/json.h"
#include "report/renderers.h"

static const char data_start[] = "<script type=\"application/json\" id=\"report\">";

static const char *render_top(struct fixture *fixture, const char *name,
                              enum flame_layout sample_types)
{
    struct top_result top = {
        .measure = {.kind = "heap", .metric = "inuse_space", .unit = "bytes", .by = BY_LEAF},
        .side = {.selector = "heap.pb.gz", .description = "a file", .total = 4096},
        .saved = "an opaque baseline",
    };
    VECTOR_PUSH(&fixture->arena, &top.rows,
                (struct top_row){.location = {.name = name, .file = "", .dso = ""}, 4096, 4096});
    struct buffer out = {0};
    assert_ok(html_render(&(struct result){.type = RESULT_TOP, .top = &top},
                          &(struct report_options){.flame_layout = sample_types}, &out));
    const char *page = arena_text(&fixture->arena, buffer_text(&out));
    buffer_release(&out);
    return page;
}

static void name_reaches_the_script_unchanged_and_is_never_markup(void **state)
{
    struct fixture *fixture = *state;
    const char *name = "f</script><!--text--><img src=x>&lt;";
    const char *page = render_top(fixture, name, FLAME_BY_NEW_SIDE);
    assert_lacks(page, "<img");
    assert_lacks(page, "<!--");

    const char *data = strstr(page, data_start) + strlen(data_start);
    json_t *document;
    assert_ok(json_parse(bytes_of(arena_text_part(&fixture->arena, data, strcspn(data, "<"))),
                         &document));
    assert_string_equal(json_get_text(json_array_get(json_object_get(document, "rows"), 0), "name"),
                        name);
    json_decref(document);
}

static void report_can_be_read_without_scripts(void **state)
{
    const char *page = render_top(*state, "main.Keep<T>", FLAME_BY_NEW_SIDE);
    const char *text = strstr(page, "<pre class=\"fallback\">");
    assert_contains(text, "main.Keep&#x3c;T>");
    assert_contains(text, "4.0 KiB");
}

static void report_forbids_the_network_and_foreign_scripts(void **state)
{
    const char *page = render_top(*state, "main.f", FLAME_BY_NEW_SIDE);
    assert_contains(page, "content=\"default-src 'none'; script-src 'sha256-");
    assert_lacks(page, "unsafe-");
}

static void report_has_the_chosen_layout_and_no_saved_baseline(void **state)
{
    const char *page = render_top(*state, "main.f", FLAME_BY_CHANGE);
    assert_contains(page, "\"flame_width\":\"change\"");
    assert_lacks(page, "an opaque baseline");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(name_reaches_the_script_unchanged_and_is_never_markup),
        TEST(report_can_be_read_without_scripts),
        TEST(report_forbids_the_network_and_foreign_scripts),
        TEST(report_has_the_chosen_layout_and_no_saved_baseline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
