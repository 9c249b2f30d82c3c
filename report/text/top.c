/* One side, in the columns that users of pprof know. */
#include "report/text/parts.h"

enum { MOST_CALLER_COUNT = 12 };

static const struct column top_columns[] = {
    {"Flat", .kind = COLUMN_NUMBER},           {"Flat%", .kind = COLUMN_NUMBER},
    {"Sum%", COLUMN_NUMBER, .is_extra = true}, {"Cum", .kind = COLUMN_NUMBER},
    {"Cum%", .kind = COLUMN_NUMBER},           {"Name", .kind = COLUMN_NAME},
    {"Where", COLUMN_NAME, .is_extra = true},
};

void print_top(struct printer *printer, const struct top_result *top)
{
    const char *unit = top->measure.unit;
    double total = top->side.total, sum = 0;
    print_headline(
        printer, TONE_STRONG,
        arena_printf(printer->arena, "%s %s", top->measure.metric, wording_value(total, unit).text),
        arena_printf(printer->arena, "%s, by %s", top->side.process_count > 1 ? " per process" : "",
                     row_key_name(top->measure.by)));
    print_line(printer, 0, "Of %s.", wording_side(printer->arena, &top->side));

    struct table table = TABLE(printer, top_columns);
    for (size_t i = 0; i < top->rows.count; i++) {
        const struct top_row *row = &top->rows.items[i];
        sum += row->flat;
        table_add_row(&table);
        table_add(&table, wording_value(row->flat, unit).text);
        table_add(&table, wording_share(row->flat, total).text);
        table_add_toned(&table, TONE_FAINT, wording_share(sum, total).text);
        table_add(&table, wording_value(row->cum, unit).text);
        table_add(&table, wording_share(row->cum, total).text);
        table_add(&table, row->location.name);
        table_add_toned(&table, TONE_FAINT, wording_location(printer->arena, &row->location));
        table_add_callers(&table, &row->location, MOST_CALLER_COUNT);
    }
    table_print(&table);
    if (top->other_count)
        print_paragraph(printer, "%s in %s (--top 0 lists them).",
                        wording_value(top->other_flat, unit).text,
                        wording_count(top->other_count, "other row").text);
    else if (!top->rows.count)
        print_paragraph(printer,
                        "There are no samples of %s. Try another --metric, or fewer filters.",
                        top->measure.metric);
    print_messages(printer, &top->warnings, &top->notes);
}
