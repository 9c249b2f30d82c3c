#include "report/escape.h"

#include "base/text.h"

#include <ctype.h>

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character);
}

/* Characters that are markup in some places only are left alone elsewhere, so that the Markdown
 * stays readable as plain text. */
static bool needs_backslash(const char *text, const char *at)
{
    if (*at == '_')
        return at == text || !is_word_character(at[-1]) || !is_word_character(at[1]);
    if (*at == ':')
        return at[1] == '/';
    if (*at == '.')
        return at - text >= 3 && text_starts_with(at - 3, "www");
    return strchr("\\`*[]|~#$", *at) != NULL;
}

void escape_markdown(struct buffer *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (*at == '<') {
            buffer_add_text(out, "&lt;");
        } else if (*at == '>') {
            buffer_add_text(out, "&gt;");
        } else if (*at == '&') {
            buffer_add_text(out, "&amp;");
        } else if (*at == '@' && (at == text || !is_word_character(at[-1]))) {
            buffer_add_text(out, "@&#8203;"); /* an escaped @ would still notify somebody */
        } else {
            buffer_repeat(out, '\\', needs_backslash(text, at));
            buffer_add_char(out, *at);
        }
    }
}

void escape_markdown_code(struct buffer *out, const char *text)
{
    /* Renderers disagree on what these mean between backticks in a table. */
    if (strpbrk(text, "`|<\\")) {
        buffer_add_text(out, "<code>");
        escape_markdown(out, text);
        buffer_add_text(out, "</code>");
    } else if (*text) {
        buffer_printf(out, "`%s`", text);
    }
}

void escape_csv(struct buffer *out, const char *text)
{
    char first = text[strspn(text, " ")];
    bool is_quoted = strpbrk(text, ",;\"") != NULL;
    buffer_repeat(out, '"', is_quoted);
    buffer_repeat(out, '\'', first && strchr("=+-@", first));
    for (; *text; text++)
        buffer_repeat(out, *text, *text == '"' ? 2 : 1);
    buffer_repeat(out, '"', is_quoted);
}

void escape_dot(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        /* Graphviz reads entities in labels. */
        if (*text == '&') {
            buffer_add_text(out, "&amp;");
        } else {
            buffer_repeat(out, '\\', *text == '"' || *text == '\\');
            buffer_add_char(out, *text);
        }
    }
}

const char *escape_shell(struct arena *arena, const char *text)
{
    const char *at = text;
    while (*at && (is_word_character(*at) || strchr("_-+./:@=,", *at)))
        at++;
    if (*text && !*at)
        return text;
    SCOPED(buffer_release) struct buffer quoted = {0};
    for (at = text; *at; at++) {
        if (*at == '\'')
            buffer_add_text(&quoted, "'\\'");
        buffer_add_char(&quoted, *at);
    }
    return arena_printf(arena, "'%s'", buffer_text(&quoted));
}
