/* Decides from the content which format an input has. */
#include "profile/formats.h"

#include "base/text.h"

/* Support bundles and logs put a banner above a profile, so a header is looked for further down. */
enum { MAX_BANNER_LINES = 100 };

static const struct text_format *const formats_with_header[] = {
    &heap_text_format,       &jemalloc_format,    &count_text_format,  &java_heap_format,
    &contention_text_format, &thread_text_format, &perf_script_format,
};

static const struct text_format *const formats_without_header[] = {&v8_format, &folded_format};

/* Leaves `lines` at the start of the profile. */
static const struct text_format *text_format_find(struct lines *lines)
{
    struct lines at = *lines;
    struct bytes line;
    for (int i = 0; i < MAX_BANNER_LINES && lines_take_content(&at, &line); i++) {
        const uint8_t *end = at.rest.data + at.rest.size;
        struct lines start = {{line.data, (size_t)(end - line.data)}, at.number - 1};
        for (size_t j = 0; j < COUNT_OF(formats_with_header); j++) {
            if (formats_with_header[j]->matches(start)) {
                *lines = start;
                return formats_with_header[j];
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(formats_without_header); i++)
        if (formats_without_header[i]->matches(*lines))
            return formats_without_header[i];
    return NULL;
}

static struct error *text_read(struct builder *builder, struct bytes input)
{
    SCOPED(arena_release) struct arena storage = {0};
    struct lines lines = {.rest = text_decode(&storage, input)};
    const struct text_format *format = text_format_find(&lines);
    if (!format)
        return wrong_format_error(input, lines.rest);
    struct error *error = format->read(builder, &lines);
    return error && lines.number ? error_wrap(error, "line %zu", lines.number) : error;
}

/* Text can pass for protobuf, as a line break is also a tag. But every pprof file holds small
 * numbers, which are control characters. */
static bool has_control_characters(struct bytes input)
{
    for (size_t i = 0; i < input.size; i++)
        if (input.data[i] < '\t')
            return true;
    return false;
}

struct error *format_read(struct builder *builder, struct bytes input)
{
    if (cpu_binary_format.matches(input))
        return cpu_binary_format.read(builder, input);
    if (pprof_format.matches(input) && has_control_characters(input))
        return pprof_format.read(builder, input);
    return text_read(builder, input);
}
