/* Annotated source and instructions. Markdown gets the same listing in a code block, because a
 * table would lose the indentation. */
#include "report/text/parts.h"
#include "report/width.h"

#include <inttypes.h>

static void add_value(struct table *table, double value, const char *unit)
{
    if (value == 0)
        table_add_toned(table, TONE_FAINT, ".");
    else
        table_add(table, wording_value(value, unit).text);
}

static void add_values(struct table *table, const struct source_result *source,
                       const struct source_values *values)
{
    const char *unit = source->measure.unit;
    double change = node_sum_change(&values->cum), own_change = node_sum_change(&values->flat);
    add_value(table, source->has_base ? values->cum.base : values->flat.new, unit);
    add_value(table, values->cum.new, unit);
    if (!source->has_base) {
        table_skip(table, 3);
        return;
    }
    table_add_toned(table, change_tone(change, values->is_significant),
                    change != 0 ? wording_change(change, unit).text : "");
    table_add_toned(table, change_tone(change, true),
                    !values->is_significant ? ""
                    : change > 0            ? "▲"
                                            : "▼");
    table_add(table, own_change != 0 ? wording_change(own_change, unit).text : "");
}

static void print_listing(struct printer *printer, const struct source_result *source,
                          const struct source_function *function)
{
    const struct column columns[] = {
        {source->has_base ? "Before" : "Flat", .kind = COLUMN_NUMBER},
        {source->has_base ? "After" : "Cum", .kind = COLUMN_NUMBER},
        {"Change", .kind = COLUMN_NUMBER},
        {"", .kind = COLUMN_TEXT},
        {"Own change", .kind = COLUMN_NUMBER},
        {"Line", .kind = COLUMN_NUMBER},
        {"Address", .kind = COLUMN_NUMBER},
        {source->is_disassembly ? "Instruction" : "Source", .kind = COLUMN_CODE},
    };
    struct arena *arena = printer->arena;
    struct table table = TABLE(printer, columns);
    for (size_t i = 0; i < function->lines.count; i++) {
        const struct source_line *line = &function->lines.items[i];
        if (line->follows_gap) {
            table_add_row(&table);
            table_skip(&table, COUNT_OF(columns) - 1);
            table_add_toned(&table, TONE_FAINT, "…");
        }
        table_add_row(&table);
        add_values(&table, source, &line->values);
        table_add_toned(&table, TONE_FAINT,
                        line->number ? arena_printf(arena, "%" PRId64, line->number) : "");
        table_add_toned(&table, TONE_FAINT,
                        source->is_disassembly ? arena_printf(arena, "%" PRIx64, line->address)
                                               : "");
        table_add_toned(&table, line->is_sampled ? TONE_STRONG : TONE_PLAIN,
                        width_expand_tabs(arena, line->text));
    }
    table_print(&table);
}

/* Every line of a listing starts with a figure, a dot or a title, so none can close the fence. */
static void print_fenced_listing(struct printer *printer, const struct source_result *source,
                                 const struct source_function *function)
{
    struct printer plain = {.arena = printer->arena, .out = printer->out};
    printer_begin_block(printer);
    buffer_add_text(printer->out, "```text\n");
    print_listing(&plain, source, function);
    buffer_add_text(printer->out, "```\n");
}

static void print_function(struct printer *printer, const struct source_result *source,
                           const struct source_function *function)
{
    const char *unit = source->measure.unit;
    const struct source_values *values = &function->values;
    print_heading(printer, "%s", function->name);
    if (source->has_base) {
        double change = node_sum_change(&values->cum);
        struct estimate estimate = {values->cum.base, values->cum.new, change};
        print_paragraph(printer, "With its callees: %s%s.",
                        wording_movement(printer->arena, &estimate, unit),
                        values->is_significant || change == 0 ? "" : "; within noise");
    } else {
        print_paragraph(printer, "%s of its own, %s with its callees (%s of the total).",
                        wording_value(values->flat.new, unit).text,
                        wording_value(values->cum.new, unit).text,
                        wording_share(values->cum.new, source->new_total).text);
    }
    if (function->path)
        print_line(printer, 0, "In %s", function->path);
    else if (*function->file)
        print_line(printer, 0,
                   "The source was not found (--source-path DIR says where to look): %s",
                   function->file);
    else
        print_line(printer, 0, "The profile names no source file for it.");
    (printer->is_markdown ? print_fenced_listing : print_listing)(printer, source, function);
}

void print_source(struct printer *printer, const struct source_result *source)
{
    print_headline(
        printer, TONE_STRONG, source->measure.metric,
        arena_printf(printer->arena, " by %s%s", source->is_disassembly ? "instruction" : "line",
                     source->has_base ? ", callees included; ▲ and ▼ mark changes beyond noise."
                                      : "."));
    if (source->sides && source->has_base)
        print_sides(printer, source->sides, 2, source->measure.unit);
    else if (source->sides)
        print_line(printer, 0, "Of %s.", wording_side(printer->arena, source->sides));
    for (size_t i = 0; i < source->functions.count; i++)
        print_function(printer, source, &source->functions.items[i]);
    if (source->other_count)
        print_paragraph(printer, "And %s (--top 0 lists them).",
                        wording_count(source->other_count, "more function").text);
    if (!source->functions.count) {
        print_paragraph(printer, "No function with samples matches /%s/.", source->pattern);
        print_command(printer, "To see the names", "top SIDE --top 0");
    }
    print_messages(printer, &source->warnings, &source->notes);
}
