#include "base/text.h"

#include <ctype.h>

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static char *span_trim(struct arena *arena, const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return arena_text_part(arena, start, (size_t)(end - start));
}

char *text_trim(struct arena *arena, const char *text)
{
    return span_trim(arena, text, text + strlen(text));
}

text_vector text_split(struct arena *arena, const char *text, char separator)
{
    text_vector pieces = {0};
    while (*text) {
        const char *end = strchrnul(text, separator);
        const char *piece = span_trim(arena, text, end);
        if (*piece)
            VECTOR_PUSH(arena, &pieces, piece);
        text = *end ? end + 1 : end;
    }
    return pieces;
}

char *text_join(struct arena *arena, const char *const *items, size_t count, const char *separator)
{
    SCOPED(buffer_release) struct buffer joined = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&joined, "%s%s", i ? separator : "", items[i]);
    return arena_text(arena, buffer_text(&joined));
}

int32_t text_next_character(const char **cursor)
{
    static const int32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *at = (const uint8_t *)(*cursor)++;
    if (at[0] < 0x80)
        return at[0];
    if (at[0] < 0xc0 || at[0] > 0xf4)
        return -1;
    int following = 1 + (at[0] >= 0xe0) + (at[0] >= 0xf0);
    int32_t code = at[0] & (0x3f >> following);
    for (int i = 1; i <= following; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return -1;
        code = code << 6 | (at[i] & 0x3f);
    }
    if (code < smallest[following] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return -1;
    *cursor += following;
    return code;
}

static bool is_unprintable(int32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

static void add_escaped(struct buffer *out, const char *text, bool must_be_printable)
{
    const char *plain = text;
    while (*text) {
        const char *start = text;
        int32_t code = text_next_character(&text);
        if (code >= 0 && !(must_be_printable && is_unprintable(code)))
            continue;
        buffer_add(out, plain, (size_t)(start - plain));
        if (code < 0x80)
            buffer_printf(out, "\\x%02x", (uint8_t)*start);
        else
            buffer_printf(out, "\\u%04x", (unsigned)code);
        plain = text;
    }
    buffer_add(out, plain, (size_t)(text - plain));
}

void text_add_valid(struct buffer *out, const char *text)
{
    add_escaped(out, text, false);
}

void text_add_printable(struct buffer *out, const char *text)
{
    add_escaped(out, text, true);
}

char *text_printable(struct arena *arena, const char *text)
{
    SCOPED(buffer_release) struct buffer printable = {0};
    text_add_printable(&printable, text);
    return arena_text(arena, buffer_text(&printable));
}

static void add_character(struct buffer *out, uint32_t code)
{
    static const uint32_t leading_bits[] = {0, 0xc0, 0xe0, 0xf0};
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_add_char(out, (char)(leading_bits[following] | code >> 6 * following));
    while (following--)
        buffer_add_char(out, (char)(0x80 | (code >> 6 * following & 0x3f)));
}

/* By hand because iconv loads modules at run time, which a static build cannot. */
static void add_utf16(struct buffer *out, struct bytes file, bool is_big_endian)
{
    uint32_t high_half = 0;
    for (size_t i = 0; i + 1 < file.size; i += 2) {
        uint32_t unit = (uint32_t)file.data[i + !is_big_endian] << 8 | file.data[i + is_big_endian];
        if (unit >= 0xd800 && unit < 0xdc00) {
            high_half = unit;
            continue;
        }
        if (unit >= 0xdc00 && unit < 0xe000)
            unit = high_half ? 0x10000 + ((high_half - 0xd800) << 10) + (unit - 0xdc00) : 0xfffd;
        high_half = 0;
        add_character(out, unit);
    }
}

struct bytes text_decode(struct arena *arena, struct bytes file)
{
    SCOPED(buffer_release) struct buffer converted = {0};
    if (file.size >= 4) {
        const uint8_t *head = file.data;
        bool is_little =
            (head[0] == 0xff && head[1] == 0xfe) || (head[0] && !head[1] && head[2] && !head[3]);
        bool is_big =
            (head[0] == 0xfe && head[1] == 0xff) || (!head[0] && head[1] && !head[2] && head[3]);
        if (is_little || is_big) {
            add_utf16(&converted, file, is_big);
            file = buffer_bytes(&converted);
        }
    }
    size_t start = file.size >= 3 && memcmp(file.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    uint8_t *text = ARENA_ARRAY(arena, uint8_t, file.size + 1);
    size_t size = 0;
    for (size_t i = start; i < file.size; i++) {
        if (file.data[i] != '\r')
            text[size++] = file.data[i];
        else if (i + 1 == file.size || file.data[i + 1] != '\n')
            text[size++] = '\n';
    }
    return (struct bytes){text, size};
}

enum { LONGEST_SUGGESTION = 63 };

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b);
    if (a_length > LONGEST_SUGGESTION || b_length > LONGEST_SUGGESTION)
        return SIZE_MAX;
    uint8_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            int best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

const char *text_suggest(const char *typed, const char *const *candidates, size_t count)
{
    const char *best = NULL;
    size_t length = strlen(typed);
    size_t best_distance = length < 5 ? 2 : 3 + length / 10;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(typed, candidates[i]);
        if (length >= 3 && text_starts_with(candidates[i], typed))
            distance = MIN(distance, 1);
        if (distance < best_distance) {
            best = candidates[i];
            best_distance = distance;
        }
    }
    return best;
}
