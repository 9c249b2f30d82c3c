#include "report/text/printer.h"

#include "report/escape.h"
#include "report/width.h"

/* Prose is hard to read in longer lines, however wide the terminal. */
enum { MAX_PROSE_WIDTH = 120 };

#define FORMAT_ARGUMENTS(buffer, format)           \
    do {                                           \
        va_list arguments;                         \
        va_start(arguments, format);               \
        buffer_vprintf(buffer, format, arguments); \
        va_end(arguments);                         \
    } while (0)

void printer_begin_block(struct printer *printer)
{
    if (printer->owes_gap)
        buffer_add_char(printer->out, '\n');
    printer->owes_gap = true;
}

void printer_add(struct printer *printer, enum tone tone, const char *text)
{
    static const char *const colours[] = {[TONE_FAINT] = "2",
                                          [TONE_STRONG] = "1",
                                          [TONE_BAD] = "1;31",
                                          [TONE_GOOD] = "1;32",
                                          [TONE_DOUBT] = "1;33"};
    if (printer->is_markdown)
        escape_markdown(printer->out, text);
    else if (printer->has_colour && tone != TONE_PLAIN && *text)
        buffer_printf(printer->out, "\033[%sm%s\033[0m", colours[tone], text);
    else
        buffer_add_text(printer->out, text);
}

/* A number keeps its unit beside it. */
static size_t word_length(const char *text)
{
    size_t length = strcspn(text, " ");
    bool is_number = length && text[length] && strspn(text, "+-(.0123456789") == length;
    return is_number ? length + 1 + strcspn(text + length + 1, " ") : length;
}

/* Ends a line that has reached `column`, continuing at `indent` wherever it must be broken. */
static void finish_line(struct printer *printer, size_t column, size_t indent, const char *raw)
{
    const char *text = text_printable(printer->arena, raw);
    if (printer->is_markdown || !printer->width) {
        printer_add(printer, TONE_PLAIN, text);
        text = "";
    }
    while (*text) {
        size_t spaces = strspn(text, " "), length = spaces + word_length(text + spaces);
        const char *word = arena_text_part(printer->arena, text, length);
        text += length;
        if (spaces && column + width_of(word) > MIN(printer->width, MAX_PROSE_WIDTH)) {
            buffer_printf(printer->out, "\n%*s", (int)indent, "");
            column = indent;
            word += spaces;
        }
        buffer_add_text(printer->out, word);
        column += width_of(word);
    }
    buffer_add_char(printer->out, '\n');
}

static void add_heading(struct printer *printer, const char *raw, const char *hashes, char rule)
{
    const char *text = text_printable(printer->arena, raw);
    if (printer->width)
        text = width_shorten_name(printer->arena, text, printer->width);
    printer_begin_block(printer);
    if (printer->is_markdown)
        buffer_printf(printer->out, "%s ", hashes);
    printer_add(printer, TONE_STRONG, text);
    buffer_add_char(printer->out, '\n');
    if (!printer->is_markdown) {
        buffer_repeat(printer->out, rule, width_of(text));
        buffer_add_char(printer->out, '\n');
    }
}

void print_title(struct printer *printer, const char *text)
{
    add_heading(printer, text, "###", '=');
}

void print_heading(struct printer *printer, const char *format, ...)
{
    SCOPED(buffer_release) struct buffer text = {0};
    FORMAT_ARGUMENTS(&text, format);
    add_heading(printer, buffer_text(&text), "####", '-');
    printer->owes_gap = printer->is_markdown;
}

static void add_led_line(struct printer *printer, size_t indent, enum tone tone, const char *lead,
                         const char *rest)
{
    const char *stars = printer->is_markdown && *lead ? "**" : "";
    lead = text_printable(printer->arena, lead);
    buffer_add_text(printer->out, stars);
    printer_add(printer, tone, lead);
    buffer_add_text(printer->out, stars);
    finish_line(printer, indent + width_of(lead), indent, rest);
}

void print_headline(struct printer *printer, enum tone tone, const char *lead, const char *rest)
{
    printer_begin_block(printer);
    add_led_line(printer, 0, tone, lead, rest);
}

void print_paragraph(struct printer *printer, const char *format, ...)
{
    SCOPED(buffer_release) struct buffer text = {0};
    FORMAT_ARGUMENTS(&text, format);
    print_headline(printer, TONE_PLAIN, "", buffer_text(&text));
}

void print_line(struct printer *printer, size_t indent, const char *format, ...)
{
    SCOPED(buffer_release) struct buffer text = {0};
    FORMAT_ARGUMENTS(&text, format);
    buffer_repeat(printer->out, ' ', indent);
    finish_line(printer, indent, indent, buffer_text(&text));
}

void print_labelled(struct printer *printer, const char *label, const char *text)
{
    label = text_printable(printer->arena, label);
    printer_add(printer, TONE_PLAIN, label);
    finish_line(printer, width_of(label), width_of(label), text);
}

void print_item(struct printer *printer, enum tone tone, const char *lead, const char *rest)
{
    buffer_add_text(printer->out, "- ");
    add_led_line(printer, 2, tone, lead, rest);
    printer->owes_gap = true;
}

void print_list(struct printer *printer, const char *heading, const text_vector *items)
{
    if (items->count)
        print_heading(printer, "%s", heading);
    for (size_t i = 0; i < items->count; i++)
        print_item(printer, TONE_PLAIN, "", items->items[i]);
}

void print_command(struct printer *printer, const char *purpose, const char *format, ...)
{
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_add_text(&text, "pprof-diff ");
    FORMAT_ARGUMENTS(&text, format);
    if (printer->store_path)
        buffer_printf(&text, " --db %s", escape_shell(printer->arena, printer->store_path));
    const char *command = text_printable(printer->arena, buffer_text(&text));
    printer_begin_block(printer);
    buffer_printf(printer->out, "%s: ", purpose);
    if (printer->is_markdown)
        escape_markdown_code(printer->out, command);
    else
        printer_add(printer, TONE_STRONG, command);
    buffer_add_char(printer->out, '\n');
}
