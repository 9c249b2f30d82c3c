#include "base/regex.h"

#include "base/map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { STEP_LIMIT = 1000000, HEAP_LIMIT_KIB = 16384 };

struct regex {
    const char *label;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    struct interner texts;
    bool gave_up;
};

static void *allocate_in_arena(size_t size, void *arena)
{
    return arena_allocate(arena, size, 1);
}

static void leave_in_arena(void *block, void *arena)
{
    (void)block;
    (void)arena;
}

struct error *regex_compile(struct arena *arena, const char *pattern,
                            enum regex_anchoring anchoring, struct regex **out)
{
    pcre2_general_context *memory =
        pcre2_general_context_create(allocate_in_arena, leave_in_arena, arena);
    uint32_t options =
        anchoring == REGEX_WHOLE ? PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_DOTALL : 0;
    int fault;
    size_t offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options | PCRE2_DOLLAR_ENDONLY,
                      &fault, &offset, pcre2_compile_context_create(memory));
    if (!code) {
        PCRE2_UCHAR cause[160];
        pcre2_get_error_message(fault, cause, sizeof cause);
        return error_new(ERROR_USAGE, "bad regular expression '%s': %s at offset %zu", pattern,
                         (const char *)cause, offset);
    }
    struct regex *regex = ARENA_NEW(arena, struct regex);
    *regex = (struct regex){.label = arena_text(arena, pattern),
                            .code = code,
                            .match = pcre2_match_data_create_from_pattern(code, memory),
                            .limits = pcre2_match_context_create(memory)};
    pcre2_set_match_limit(regex->limits, STEP_LIMIT);
    pcre2_set_heap_limit(regex->limits, HEAP_LIMIT_KIB);
    *out = regex;
    return NULL;
}

void regex_set_label(struct regex *regex, const char *label)
{
    regex->label = label;
}

static bool match_from(struct regex *regex, const char *text, size_t length, size_t offset)
{
    if (regex->gave_up)
        return false;
    int result =
        pcre2_match(regex->code, (PCRE2_SPTR)text, length, offset, 0, regex->match, regex->limits);
    regex->gave_up = result < 0 && result != PCRE2_ERROR_NOMATCH;
    return result >= 0;
}

void regex_add_text(struct arena *arena, struct regex *regex, const char *text)
{
    interner_add_text(arena, &regex->texts, text);
}

bool regex_matches(struct regex *regex, const char *text)
{
    return match_from(regex, text, strlen(text), 0) ||
           (regex->texts.keys.count && interner_find_text(&regex->texts, text) != NO_INDEX);
}

static void add_group(const struct regex *regex, const char *text, const char *name, size_t length,
                      struct buffer *out)
{
    char copy[64] = "";
    if (length >= sizeof copy)
        return;
    memcpy(copy, name, length);
    long group = strspn(copy, "0123456789") == length
                     ? strtol(copy, NULL, 10)
                     : pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)copy);
    if (group < 0 || group >= pcre2_get_ovector_count(regex->match))
        return;
    const size_t *range = pcre2_get_ovector_pointer(regex->match) + 2 * group;
    if (range[0] != PCRE2_UNSET && range[1] > range[0])
        buffer_add(out, text + range[0], range[1] - range[0]);
}

void regex_expand(const struct regex *regex, const char *text, const char *replacement,
                  struct buffer *out)
{
    for (const char *at = replacement; *at; at++) {
        if (*at != '$' || at[1] == '$') {
            buffer_add_char(out, *at);
            at += *at == '$';
            continue;
        }
        bool is_braced = at[1] == '{';
        const char *name = at + 1 + is_braced;
        size_t length = 0;
        while (isalnum((unsigned char)name[length]) || name[length] == '_')
            length++;
        if (!length || (is_braced && name[length] != '}')) {
            buffer_add_char(out, '$');
            continue;
        }
        add_group(regex, text, name, length, out);
        at = name + length - !is_braced;
    }
}

const char *regex_replace(struct arena *arena, struct regex *regex, const char *text,
                          const char *replacement)
{
    SCOPED(buffer_release) struct buffer result = {0};
    size_t length = strlen(text), copied = 0;
    bool has_matched = false;
    for (size_t from = 0; from <= length && match_from(regex, text, length, from);) {
        const size_t *range = pcre2_get_ovector_pointer(regex->match);
        /* An empty match right after another match does not count. */
        if (range[0] >= copied && (range[1] > copied || !has_matched)) {
            buffer_add(&result, text + copied, range[0] - copied);
            regex_expand(regex, text, replacement, &result);
            copied = range[1];
        }
        has_matched = true;
        from = MAX(range[1], from + 1);
    }
    if (!has_matched)
        return text;
    buffer_add_text(&result, text + copied);
    return arena_text(arena, buffer_text(&result));
}

struct error *regex_check(const struct regex *regex)
{
    if (!regex || !regex->gave_up)
        return NULL;
    return error_new(ERROR_TOO_LARGE,
                     "the regular expression '%s' reached the limit of %d steps; simplify it",
                     regex->label, STEP_LIMIT);
}
