#include "diff/names/pattern.h"

#include "base/map.h"
#include "base/text.h"
#include "diff/names/stable_name.h"

#include <ctype.h>

static const char special_characters[] = "\\^$*+?()[]{}|";

/* How Go prints any type arguments. */
static const char any_arguments[] = "[...]";

/* The length of the first alternative: up to a | outside all brackets. */
static size_t alternative_length(const char *text)
{
    size_t square_depth = 0, round_depth = 0;
    const char *at = text;
    for (; *at && (*at != '|' || square_depth || round_depth); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '[')
            square_depth++;
        else if (square_depth)
            square_depth -= *at == ']';
        else if (*at == '(')
            round_depth++;
        else if (round_depth)
            round_depth -= *at == ')';
    }
    return (size_t)(at - text);
}

static bool has_balanced_brackets(const char *text)
{
    ptrdiff_t depth = 0;
    for (; *text && depth >= 0; text++)
        depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
    return depth == 0;
}

/* The function may well have no samples this time, so the known names cannot decide alone. What
 * is left for an error are slips such as "cache(" and "*.Put". */
static bool looks_like_name(const char *text)
{
    return strpbrk(text, "([") && has_balanced_brackets(text) && !strchr("*?", *text) &&
           !strchr(text, '\\') && !strstr(text, "(?");
}

static bool any_name(const text_vector *names, const char *text, bool is_whole)
{
    for (size_t i = 0; i < names->count; i++)
        if (is_whole ? text_equal(names->items[i], text) : strstr(names->items[i], text) != NULL)
            return true;
    return false;
}

static void add_plain_text(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        if (text_starts_with(text, any_arguments)) {
            buffer_add_text(out, "\\[.*\\]");
            text += strlen(any_arguments) - 1;
            continue;
        }
        if (ispunct((unsigned char)*text))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text);
    }
}

static bool is_expression(const char *text)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct regex *regex;
    SCOPED(error_release)
    struct error *fault = regex_compile(&scratch, text, REGEX_ANYWHERE, &regex);
    return !fault;
}

/* A name from one side's report is spelt with another hash or line on the other side. `forms` are
 * the stable forms of the pattern's alternatives. */
static void add_other_spellings(struct arena *arena, struct regex *regex,
                                const struct interner *forms, struct stabilizer *stabilizer,
                                const text_vector *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (interner_find_text(forms, stable_name_of(stabilizer, names->items[i]).text) != NO_INDEX)
            regex_add_text(arena, regex, names->items[i]);
}

static void add_alternative(struct buffer *out, const char *text, const text_vector *names)
{
    if (!strpbrk(text, special_characters)) {
        buffer_add_text(out, text);
    } else if (any_name(names, text, true)) {
        buffer_add_char(out, '^');
        add_plain_text(out, text);
        buffer_add_text(out, "(?=$|\\.)");
    } else if (!is_expression(text) && (looks_like_name(text) || any_name(names, text, false))) {
        add_plain_text(out, text);
    } else {
        add_plain_text(out, text);
        buffer_printf(out, "|%s", text);
    }
}

struct error *name_pattern_compile(struct arena *arena, const char *text, const text_vector *names,
                                   struct regex **out)
{
    SCOPED(buffer_release) struct buffer expression = {0};
    SCOPED(arena_release) struct arena scratch = {0};
    struct stabilizer *stabilizer = stabilizer_new(&scratch);
    struct interner forms = {0};
    bool is_one_name = strchr(text, '|') && any_name(names, text, true); /* as "operator|" is */
    for (const char *rest = text;; rest++) {
        size_t length = is_one_name ? strlen(rest) : alternative_length(rest);
        const char *alternative = arena_text_part(arena, rest, length);
        add_alternative(&expression, alternative, names);
        interner_add_text(&scratch, &forms, stable_name_of(stabilizer, alternative).text);
        rest += length;
        if (!*rest)
            break;
        buffer_add_char(&expression, '|');
    }
    SCOPED(error_release)
    struct error *fault = regex_compile(arena, buffer_text(&expression), REGEX_ANYWHERE, out);
    if (fault)
        return regex_compile(arena, text, REGEX_ANYWHERE, out); /* says what is wrong, as typed */
    add_other_spellings(arena, *out, &forms, stabilizer, names);
    regex_set_label(*out, arena_text(arena, text));
    return NULL;
}

bool name_pattern_holds_name(const char *text, const char *name)
{
    if (!strpbrk(name, special_characters))
        return false;
    size_t length = strlen(name);
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name))
        if ((at == text || at[-1] == '|') && (!at[length] || at[length] == '|'))
            return true;
    return false;
}
