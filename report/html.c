/* The HTML report is a fixed page (report/web/) with the result's JSON in it, which the page's
 * script draws. The text report is in it too, for viewers that run no scripts. */
#include "embedded/html.h"
#include "base/text.h"
#include "report/json/json.h"
#include "report/renderers.h"

/* Adds the page from *cursor up to the slot, and moves the cursor past that. */
static void add_page_until(const char **cursor, const char *slot, struct buffer *out)
{
    const char *found = strstr(*cursor, slot);
    buffer_add(out, *cursor, (size_t)(found - *cursor));
    *cursor = found + strlen(slot);
}

/* Adds the text with each of the `special` characters as `prefix`, two hex digits and `suffix`. */
static void add_escaped(const char *text, const char *special, const char *prefix,
                        const char *suffix, struct buffer *out)
{
    while (*text) {
        size_t length = strcspn(text, special);
        buffer_add(out, text, length);
        text += length;
        if (*text)
            buffer_printf(out, "%s%02x%s", prefix, (unsigned)*text++, suffix);
    }
}

static void add_data(const struct result *result, const struct report_options *options,
                     struct buffer *out)
{
    SCOPED(json_release) json_t *document = report_to_json(result, true);
    json_object_del(document, "saved");
    if (options->flame_layout == FLAME_BY_CHANGE)
        json_put_text(document, "flame_width", "change");
    json_t *others = json_put(document, "other_metrics", json_array());
    for (size_t i = 0; i < result->other_metric_count; i++)
        json_push(others, report_to_json(&result->other_metrics[i], true));
    SCOPED(buffer_release) struct buffer json = {0};
    json_write(document, false, &json);

    /* Only a '<' can end the element, and JSON has one only within a string. */
    buffer_add_text(out, "<script type=\"application/json\" id=\"report\">");
    add_escaped(buffer_text(&json), "<", "\\u00", "", out);
    buffer_add_text(out, "</script>");
}

struct error *html_render(const struct result *result, const struct report_options *options,
                          struct buffer *out)
{
    SCOPED(buffer_release) struct buffer text = {0};
    TRY(text_render(result, &(struct report_options){0}, &text));

    const char *cursor = html_files[HTML_REPORT_HTML].text;
    add_page_until(&cursor, "<!--data-->", out);
    add_data(result, options, out);
    add_page_until(&cursor, "<!--text-->", out);
    add_escaped(buffer_text(&text), "<&", "&#x", ";", out);
    buffer_add_text(out, cursor);
    return NULL;
}
