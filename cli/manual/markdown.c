#include "base/text.h"
#include "cli/manual/markup.h"

static void add_escaped(struct buffer *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text);
    }
}

static void add_prose(struct buffer *out, const char *text)
{
    add_escaped(out, text, "\\*<[|$~");
}

static void heading(struct buffer *out, const char *text)
{
    buffer_printf(out, "\n## %s\n", text);
}

static void subheading(struct buffer *out, const char *text)
{
    buffer_printf(out, "\n### %s\n", text);
}

static void paragraph(struct buffer *out, const char *text)
{
    buffer_add_char(out, '\n');
    add_prose(out, text);
    buffer_add_text(out, text_ends_with(text, "\n") ? "" : "\n");
}

static void verbatim(struct buffer *out, const char *lines)
{
    buffer_printf(out, "\n```\n%s%s```\n", lines, text_ends_with(lines, "\n") ? "" : "\n");
}

static void list(struct buffer *out, const char *title_of_terms)
{
    buffer_printf(out, "\n| %s | Meaning |\n|---|---|\n", title_of_terms);
}

static void term(struct buffer *out, const char *name, const char *meaning)
{
    buffer_add_text(out, "| `");
    add_escaped(out, name, "|");
    buffer_add_text(out, "` | ");
    add_prose(out, meaning);
    buffer_add_text(out, " |\n");
}

const struct markup markdown_markup = {heading, subheading, paragraph, verbatim, list, term};
