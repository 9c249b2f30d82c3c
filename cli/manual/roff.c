#include "base/text.h"
#include "cli/manual/markup.h"

#include <ctype.h>

/* Writes whole lines. Dashes and quotes are spelled out so that examples can be pasted. */
static void add_lines(struct buffer *out, const char *text)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti",
    };
    for (const char *next = text; *next; next++) {
        unsigned char byte = (unsigned char)*next;
        if (byte == '.' && (next == text || next[-1] == '\n'))
            buffer_add_text(out, "\\&");
        if (byte < COUNT_OF(escapes) && escapes[byte])
            buffer_add_text(out, escapes[byte]);
        else
            buffer_add_char(out, *next);
    }
    if (out->data[out->size - 1] != '\n')
        buffer_add_char(out, '\n');
}

static void heading(struct buffer *out, const char *text)
{
    buffer_add_text(out, ".SH ");
    for (; *text; text++)
        buffer_add_char(out, (char)toupper((unsigned char)*text));
    buffer_add_char(out, '\n');
}

static void subheading(struct buffer *out, const char *text)
{
    buffer_add_text(out, ".SS ");
    add_lines(out, text);
}

/* A heading begins one by itself. */
static void begin_paragraph(struct buffer *out)
{
    const char *before_last_line = memrchr(out->data, '\n', out->size - 1);
    if (!before_last_line || !text_starts_with(before_last_line, "\n.SH "))
        buffer_add_text(out, ".PP\n");
}

static void paragraph(struct buffer *out, const char *text)
{
    begin_paragraph(out);
    add_lines(out, text);
}

static void verbatim(struct buffer *out, const char *lines)
{
    begin_paragraph(out);
    buffer_add_text(out, ".EX\n");
    add_lines(out, lines);
    buffer_add_text(out, ".EE\n");
}

static void list(struct buffer *out, const char *title_of_terms)
{
    (void)out;
    (void)title_of_terms;
}

static void term(struct buffer *out, const char *name, const char *meaning)
{
    buffer_add_text(out, ".TP\n.B ");
    add_lines(out, name);
    add_lines(out, meaning);
}

const struct markup roff_markup = {heading, subheading, paragraph, verbatim, list, term};
