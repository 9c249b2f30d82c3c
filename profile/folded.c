/* Folded stacks, as flame graph tools write them: "root;caller;leaf 42". */
#include "profile/formats.h"

#include <math.h>

enum { SMALLEST_HTTP_ERROR = 400, LARGEST_HTTP_ERROR = 599, INSPECTED_LINE_COUNT = 100 };

/* "# text" is a comment, but "#method;caller 1" is a stack from JavaScript. */
static bool line_take(struct lines *lines, struct bytes *out)
{
    for (struct bytes line; lines_take(lines, &line);) {
        *out = line = bytes_trim(line);
        struct bytes first = scan_word(&line);
        if (first.size && (first.data[0] != '#' || bytes_contain(first, ";")))
            return true;
    }
    return false;
}

/* "6.", ".5" and awk's "1.2e+06". */
static bool fraction_parse(struct bytes word, int64_t *out)
{
    char text[64] = "", *end;
    if (word.size >= sizeof text || !bytes_consist_of(word, "0123456789.eE+-"))
        return false;
    memcpy(text, word.data, word.size);
    double value = round(strtod(text, &end));
    if (*end || !(fabs(value) < 0x1p63))
        return false;
    *out = (int64_t)value;
    return true;
}

/* Takes the number off the end of a line. Some tools write fractions, which are rounded. */
static bool value_take(struct bytes *line, int64_t *out)
{
    struct bytes word = scan_last_word(line);
    return bytes_to_integer(word, out) || fraction_parse(word, out);
}

/* Prose has a space after a semicolon. */
static bool has_calls(struct bytes line)
{
    for (struct bytes caller; bytes_split(line, ";", &caller, &line);)
        if (line.size && !is_blank(line.data[0]))
            return true;
    return false;
}

/* "Error 404" and "error code: 502" have the shape of a stack. */
static bool is_http_error(struct bytes stack, int64_t value)
{
    static const char *const words[] = {"error", "Error", "ERROR", "HTTP", "status", "Status"};
    bool has_word = false;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        has_word |= bytes_contain(stack, words[i]);
    return has_word && value >= SMALLEST_HTTP_ERROR && value <= LARGEST_HTTP_ERROR;
}

/* Much text ends in a number. Stacks with calls settle it, if they are not lost among other text;
 * without any, every line must fit. */
static bool folded_matches(struct lines lines)
{
    enum { MESSAGE_LINE_COUNT = 3 };
    if (bytes_start_with(lines.rest, "# HELP ") || bytes_start_with(lines.rest, "# TYPE "))
        return false; /* Prometheus metrics */
    int64_t value = 0;
    size_t count = 0, other_count = 0, call_count = 0;
    struct bytes line, stack = {0};
    for (; count < INSPECTED_LINE_COUNT && line_take(&lines, &line); count++) {
        if (memchr(line.data, '\0', line.size))
            return false;
        if (!value_take(&line, &value)) {
            other_count++;
            continue;
        }
        if (!other_count && bytes_contain(line, ";"))
            return true;
        call_count += has_calls(line);
        stack = line.size ? line : stack;
    }
    if (other_count)
        return call_count && other_count <= MAX(call_count, MESSAGE_LINE_COUNT);
    return stack.size && (count > 1 || !is_http_error(stack, value));
}

static enum likeness folded_likeness(struct lines lines)
{
    size_t call_count = 0, other_count = 0;
    int64_t value = 0;
    struct bytes line;
    for (size_t i = 0; i < INSPECTED_LINE_COUNT && line_take(&lines, &line); i++) {
        bool has_value = value_take(&line, &value);
        call_count += has_value && has_calls(line);
        other_count += !has_value;
    }
    return call_count > MAX(other_count, 1) ? LIKENESS_CLEAR
           : call_count                     ? LIKENESS_FEW_STACKS
                                            : LIKENESS_NUMBERS;
}

static bool is_differential(struct lines lines)
{
    size_t count = 0;
    int64_t before = 0, after = 0;
    for (struct bytes line; line_take(&lines, &line); count++)
        if (!value_take(&line, &after) || !value_take(&line, &before))
            return false;
    return count > 1;
}

/* A Go type argument holds semicolons too: "F[go.shape.struct { a int; b int }]". */
static struct bytes name_take_last(struct bytes *stack)
{
    size_t start = stack->size, open_braces = 0;
    for (; start; start--) {
        uint8_t character = stack->data[start - 1];
        if (character == ';' && !(open_braces && stack->data[start] == ' '))
            break;
        open_braces += character == '}';
        open_braces -= character == '{' && open_braces;
    }
    struct bytes name = bytes_from(*stack, start);
    stack->size = start ? start - 1 : 0;
    return bytes_trim(name);
}

/* A suffix such as _[k] or _[j] says how the code ran: in the kernel, compiled, inlined. It is not
 * part of the name, or one method would be several. */
static uint32_t frame_of_name(struct builder *builder, struct bytes name)
{
    struct frame frame = {.mapping = NO_INDEX};
    struct bytes bare, suffix;
    if (bytes_end_with(name, "]") && bytes_split_last(name, "_[", &bare, &suffix) && bare.size &&
        suffix.size == 2 && bytes_consist_of(bytes_before(suffix, 1), "kjiw01")) {
        name = bare;
        frame.is_inlined = suffix.data[0] == 'i';
    }
    frame.function = builder_function(builder, name, bytes_of(""), 0);
    return builder_frame(builder, frame);
}

static struct error *folded_read(struct builder *builder, struct lines *lines)
{
    if (is_differential(*lines))
        return error_new(ERROR_BAD_INPUT, "these folded stacks have two values each, so they are "
                                          "a comparison already; give each side as its own file");
    TRY(builder_add_metric(builder, "samples", "count"));
    builder_set_sampling(builder, "samples", "count", 1);
    struct stray_lines strays = {0};
    for (struct bytes line; line_take(lines, &line);) {
        int64_t value = 0;
        const struct bytes whole = line;
        if (!value_take(&line, &value)) {
            if (has_calls(whole))
                return error_new(ERROR_BAD_INPUT,
                                 "expected a folded stack such as \"main;work 42\"");
            stray_lines_add(&strays, whole, lines->number);
            continue;
        }
        while (line.size) {
            struct bytes name = name_take_last(&line);
            if (name.size)
                TRY(builder_push(builder, frame_of_name(builder, name)));
        }
        TRY(builder_merge_site(builder, &value, NO_INDEX));
    }
    stray_lines_warn(&strays, builder);
    return NULL;
}

const struct text_format folded_format = {folded_matches, folded_read, folded_likeness};
