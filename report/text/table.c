#include "report/text/table.h"

#include "report/escape.h"
#include "report/width.h"

enum {
    GAP_WIDTH = 2,
    LONG_CELL_WIDTH = 100,    /* a longer cell pushes its own row aside, and not the whole column */
    READABLE_NAME_WIDTH = 36, /* asides move before a name gets shorter than this */
    LEAST_NAME_WIDTH = 16,
};

struct table_layout {
    size_t *widths; /* 0 for a column that is not on the row's own line */
    bool has_moved_asides;
};

void table_add_row(struct table *table)
{
    struct arena *arena = table->printer->arena;
    struct table_row row = {.cells = ARENA_ARRAY(arena, struct table_cell, table->column_count)};
    for (size_t i = 0; i < table->column_count; i++)
        row.cells[i].text = "";
    VECTOR_PUSH(arena, &table->rows, row);
}

static struct table_row *last_row(struct table *table)
{
    return &table->rows.items[table->rows.count - 1];
}

void table_add_toned(struct table *table, enum tone tone, const char *text)
{
    struct table_row *row = last_row(table);
    row->cells[row->cell_count++] =
        (struct table_cell){text ? text_printable(table->printer->arena, text) : "", tone};
}

void table_add(struct table *table, const char *text)
{
    table_add_toned(table, TONE_PLAIN, text);
}

void table_add_count(struct table *table, size_t count)
{
    table_add(table, arena_printf(table->printer->arena, "%zu", count));
}

void table_skip(struct table *table, size_t cell_count)
{
    last_row(table)->cell_count += cell_count;
}

void table_add_detail(struct table *table, const char *name)
{
    struct arena *arena = table->printer->arena;
    VECTOR_PUSH(arena, &last_row(table)->details, text_printable(arena, name));
}

static bool can_shrink(const struct column *column)
{
    return column->kind == COLUMN_NAME || column->kind == COLUMN_CODE;
}

static size_t natural_width(const struct table *table, size_t index)
{
    const struct column *column = &table->columns[index];
    size_t width = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        size_t cell_width = width_of(table->rows.items[i].cells[index].text);
        width = MAX(width, cell_width);
    }
    if (!width)
        return 0;
    if (!table->hides_titles)
        width = MAX(width, width_of(column->title));
    if (table->printer->width)
        return width;
    return MAX(MIN(width, LONG_CELL_WIDTH), column->least_width);
}

/* Narrows the widest names, to no less than `least_width`. Returns whether the table then fits. */
static bool shrink_to_fit(const struct table *table, size_t *widths, size_t least_width)
{
    size_t room = table->printer->width;
    for (;;) {
        size_t total = 0, *widest = NULL;
        for (size_t i = 0; i < table->column_count; i++) {
            total += widths[i] ? widths[i] + GAP_WIDTH : 0;
            if (can_shrink(&table->columns[i]) && widths[i] > (widest ? *widest : least_width))
                widest = &widths[i];
        }
        if (total <= room + GAP_WIDTH || !widest)
            return total <= room + GAP_WIDTH;
        --*widest;
    }
}

/* Sets the widths for a terminal. Extras from the column `extras_end` on are left out. */
static bool try_sample_types(const struct table *table, const size_t *natural_widths,
                             size_t extras_end, size_t least_width, struct table_layout *layout)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        bool is_absent =
            (column->is_aside && layout->has_moved_asides) || (column->is_extra && i >= extras_end);
        layout->widths[i] = is_absent ? 0 : MIN(natural_widths[i], table->printer->width);
    }
    return shrink_to_fit(table, layout->widths, least_width);
}

static struct table_layout lay_out(const struct table *table)
{
    size_t count = table->column_count;
    size_t *natural_widths = ARENA_ARRAY(table->printer->arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        natural_widths[i] = natural_width(table, i);
    if (!table->printer->width)
        return (struct table_layout){natural_widths};
    struct table_layout layout = {ARENA_ARRAY(table->printer->arena, size_t, count)};
    if (try_sample_types(table, natural_widths, count, READABLE_NAME_WIDTH, &layout))
        return layout;
    layout.has_moved_asides = true;
    for (size_t extras_end = count; extras_end > 0; extras_end--)
        if (try_sample_types(table, natural_widths, extras_end, READABLE_NAME_WIDTH, &layout))
            return layout;
    try_sample_types(table, natural_widths, 0, LEAST_NAME_WIDTH, &layout);
    return layout;
}

/* What goes under a row stands a little to the right of the first name. */
static size_t detail_indent(const struct table *table, const size_t *widths)
{
    size_t indent = GAP_WIDTH;
    for (size_t i = 0; i < table->column_count && table->columns[i].kind != COLUMN_NAME; i++)
        indent += widths[i] ? widths[i] + GAP_WIDTH : 0;
    return indent;
}

static const char *fit(struct printer *printer, enum column_kind kind, const char *text,
                       size_t width)
{
    if (printer->width && kind == COLUMN_NAME)
        return width_shorten_name(printer->arena, text, width);
    if (printer->width && kind == COLUMN_CODE)
        return width_cut_end(printer->arena, text, width);
    return text;
}

static void print_cells(const struct table *table, const size_t *widths,
                        const struct table_cell *cells)
{
    struct printer *printer = table->printer;
    size_t owed = 0; /* padding is written only when text follows, so no line ends in spaces */
    for (size_t i = 0; i < table->column_count; i++) {
        if (!widths[i])
            continue;
        enum column_kind kind = table->columns[i].kind;
        const char *text = fit(printer, kind, cells[i].text, widths[i]);
        size_t padding = widths[i] - MIN(widths[i], width_of(text));
        owed += kind == COLUMN_NUMBER ? padding : 0;
        if (*text) {
            buffer_repeat(printer->out, ' ', owed);
            printer_add(printer, cells[i].tone, text);
            owed = 0;
        }
        owed += GAP_WIDTH + (kind == COLUMN_NUMBER ? 0 : padding);
    }
    buffer_add_char(printer->out, '\n');
}

static size_t detail_width(const struct printer *printer, size_t indent)
{
    return MAX(printer->width, indent + LEAST_NAME_WIDTH) - indent;
}

static void print_detail(struct printer *printer, size_t indent, const char *text)
{
    buffer_repeat(printer->out, ' ', indent);
    printer_add(printer, TONE_FAINT, text);
    buffer_add_char(printer->out, '\n');
}

static void print_asides(const struct table *table, size_t indent, const struct table_cell *cells)
{
    struct printer *printer = table->printer;
    size_t room = detail_width(printer, indent);
    SCOPED(buffer_release) struct buffer line = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (!column->is_aside || !*cells[i].text)
            continue;
        const char *title = table->hides_titles ? "" : column->title;
        size_t title_width = *title ? width_of(title) + 2 : 0;
        const char *text = fit(printer, column->kind, cells[i].text,
                               MAX(room, title_width + LEAST_NAME_WIDTH) - title_width);
        if (line.size &&
            width_of(buffer_text(&line)) + GAP_WIDTH + title_width + width_of(text) > room) {
            print_detail(printer, indent, buffer_text(&line));
            buffer_truncate(&line, 0);
        }
        buffer_printf(&line, "%s%s%s%s", line.size ? "  " : "", title, *title ? ": " : "", text);
    }
    if (line.size)
        print_detail(printer, indent, buffer_text(&line));
}

static void print_text_row(const struct table *table, const struct table_layout *layout,
                           const struct table_row *row)
{
    struct printer *printer = table->printer;
    size_t indent = detail_indent(table, layout->widths);
    print_cells(table, layout->widths, row->cells);
    if (layout->has_moved_asides)
        print_asides(table, indent, row->cells);
    for (size_t i = 0; i < row->details.count; i++)
        print_detail(
            printer, indent,
            fit(printer, COLUMN_NAME, row->details.items[i], detail_width(printer, indent)));
}

static void print_text_titles(const struct table *table, const size_t *widths)
{
    struct table_cell *cells =
        ARENA_ARRAY(table->printer->arena, struct table_cell, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        cells[i] = (struct table_cell){table->columns[i].title, TONE_STRONG};
    print_cells(table, widths, cells);
}

static void print_markdown_titles(const struct table *table, const size_t *widths)
{
    struct buffer *out = table->printer->out;
    for (size_t i = 0; i < table->column_count; i++)
        if (widths[i])
            buffer_printf(out, "| %s ", table->columns[i].title);
    buffer_add_text(out, "|\n");
    for (size_t i = 0; i < table->column_count; i++)
        if (widths[i])
            buffer_add_text(out, table->columns[i].kind == COLUMN_NUMBER ? "|--:" : "|---");
    buffer_add_text(out, "|\n");
}

static void print_markdown_row(const struct table *table, const size_t *widths,
                               const struct table_row *row)
{
    struct buffer *out = table->printer->out;
    size_t detail = 0; /* the details go under the first name */
    for (size_t i = 0; i < table->column_count; i++) {
        if (!widths[i])
            continue;
        buffer_add_text(out, "| ");
        if (can_shrink(&table->columns[i]))
            escape_markdown_code(out, row->cells[i].text);
        else
            escape_markdown(out, row->cells[i].text);
        while (table->columns[i].kind == COLUMN_NAME && detail < row->details.count) {
            buffer_add_text(out, "<br>");
            escape_markdown_code(out, row->details.items[detail++]);
        }
        buffer_add_char(out, ' ');
    }
    buffer_add_text(out, "|\n");
}

void table_print_part(const struct table *table, size_t first, size_t count)
{
    if (!count)
        return;
    struct table_layout layout = lay_out(table);
    printer_begin_block(table->printer);
    if (table->printer->is_markdown)
        print_markdown_titles(table, layout.widths);
    else if (!table->hides_titles)
        print_text_titles(table, layout.widths);
    for (size_t i = first; i < first + count; i++) {
        if (table->printer->is_markdown)
            print_markdown_row(table, layout.widths, &table->rows.items[i]);
        else
            print_text_row(table, &layout, &table->rows.items[i]);
    }
}

void table_print(const struct table *table)
{
    table_print_part(table, 0, table->rows.count);
}
