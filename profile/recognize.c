/* Decides from the content which format an input has. */
#include "profile/formats.h"

#include "base/text.h"
#include "profile/pprof_outline.h"
#include "profile/symbol_table.h"

#include <ctype.h>

/* Support bundles and logs put a banner above a profile, so a header is looked for further down. */
enum { MAX_BANNER_LINES = 100 };

/* A file has one such header, so a second one begins another profile. */
static const struct text_format *const formats_with_header[] = {
    &heap_text_format, &jemalloc_format,        &count_text_format,
    &java_heap_format, &contention_text_format,
};

static const struct text_format *const formats_with_repeated_header[] = {&thread_text_format,
                                                                         &perf_script_format};

static const struct text_format *const formats_without_header[] = {&v8_format, &perf_frames_format,
                                                                   &folded_format};

#define FIND_FORMAT(formats, lines) find_format(formats, COUNT_OF(formats), lines)

static const struct text_format *find_format(const struct text_format *const *formats, size_t count,
                                             struct lines lines)
{
    for (size_t i = 0; i < count; i++)
        if (formats[i]->matches(lines))
            return formats[i];
    return NULL;
}

/* The text from `line`, which was the last one taken. */
static struct lines lines_back_to(struct lines lines, struct bytes line)
{
    const uint8_t *end = lines.rest.data + lines.rest.size;
    return (struct lines){{line.data, (size_t)(end - line.data)}, lines.number - 1};
}

static bool begins_v8(struct bytes line)
{
    return bytes_start_with(line, "{\"nodes\":") || bytes_start_with(line, "{\"head\":");
}

/* Leaves `lines` at the start of the profile. */
static const struct text_format *text_format_find(struct lines *lines)
{
    struct lines at = *lines;
    struct bytes line;
    for (int i = 0; i < MAX_BANNER_LINES && lines_take_content(&at, &line) && !begins_v8(line);
         i++) {
        struct lines start = lines_back_to(at, line);
        const struct text_format *format = FIND_FORMAT(formats_with_header, start);
        format = format ? format : FIND_FORMAT(formats_with_repeated_header, start);
        if (format) {
            *lines = start;
            return format;
        }
    }
    return FIND_FORMAT(formats_without_header, *lines);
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

/* `line` is the first of `lines`. Control characters mean a binary or compressed profile. */
static bool begins_profile(struct bytes line, struct lines lines, const struct text_format *own)
{
    return has_control_characters(line) || begins_v8(line) || bytes_start_with(line, "\x1f\x8b") ||
           FIND_FORMAT(formats_with_header, lines) ||
           (own != &thread_text_format && thread_text_format.matches(lines)) ||
           (bytes_contain(line, ".") && perf_script_format.matches(lines)) ||
           (bytes_contain(line, ";") && folded_format.likeness(lines) == LIKENESS_CLEAR);
}

struct error *format_check_no_second_profile(struct lines lines, const struct text_format *own)
{
    for (struct bytes line; lines_take(&lines, &line);) {
        line = bytes_trim(line);
        bool is_record = !line.size || isdigit(line.data[0]) || bytes_start_with(line, "#\t");
        if (!is_record && begins_profile(line, lines_back_to(lines, line), own))
            return own ? error_wrap(joined_profiles_error(), "line %zu", lines.number)
                       : joined_profiles_error();
    }
    return NULL;
}

static struct error *text_read(struct builder *builder, struct bytes input)
{
    SCOPED(arena_release) struct arena storage = {0};
    struct lines lines = {.rest = text_decode(&storage, input)};
    struct bytes symbols;
    TRY(symbol_table_take(&lines, &symbols));
    const struct text_format *format = text_format_find(&lines);
    if (!format)
        return wrong_format_error(input, lines.rest, &builder->likeness);
    builder->likeness = format->likeness ? format->likeness(lines) : LIKENESS_CLEAR;
    if (FIND_FORMAT(formats_with_header, lines) || format == &thread_text_format) {
        struct lines below = lines;
        lines_take(&below, &(struct bytes){0});
        TRY(format_check_no_second_profile(below, format));
    }
    struct error *error = format->read(builder, &lines);
    if (error)
        return lines.number ? error_wrap(error, "line %zu", lines.number) : error;
    return symbol_table_apply(builder, symbols);
}

bool format_is_plain(struct bytes input)
{
    enum { INSPECTED_BYTES = 512 };
    return pprof_begins_clearly(input) ||
           !has_control_characters(bytes_before(input, MIN(input.size, INSPECTED_BYTES)));
}

struct error *format_read(struct builder *builder, struct bytes input)
{
    if (pprof_format.matches(input) && has_control_characters(input)) {
        struct error *error = pprof_format.read(builder, input);
        builder->likeness =
            !error || pprof_begins_clearly(input) ? LIKENESS_CLEAR : LIKENESS_HIDDEN;
        return error;
    }
    struct lines below = {.rest = input};
    struct bytes symbols;
    TRY(symbol_table_take(&below, &symbols));
    if (!cpu_binary_format.matches(below.rest))
        return text_read(builder, input);
    builder->likeness = LIKENESS_CLEAR;
    TRY(cpu_binary_format.read(builder, below.rest));
    return symbol_table_apply(builder, symbols);
}
