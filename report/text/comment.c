/* A diff as a comment on a pull request. Reviewers see the verdict, the gate, any warnings and a
 * few rows; the rest is folded away. */
#include "report/text/parts.h"

enum { LEADING_ROW_COUNT = 5, MOST_CALLER_COUNT = 4 };

static const struct column comment_columns[] = {
    {"Change", .kind = COLUMN_NUMBER}, {"95% interval", .kind = COLUMN_NUMBER},
    {"Before", .kind = COLUMN_NUMBER}, {"After", .kind = COLUMN_NUMBER},
    {"Where", .kind = COLUMN_NAME},    {"Line", .kind = COLUMN_NAME},
    {"Remarks", .kind = COLUMN_TEXT},
};

static void print_rows(struct printer *printer, const struct diff_result *diff, size_t first,
                       size_t end)
{
    struct arena *arena = printer->arena;
    const char *unit = diff->measure.unit;
    struct table table = TABLE(printer, comment_columns);
    for (size_t i = first; i < end; i++) {
        const struct diff_row *row = &diff->rows.items[i];
        const struct estimate *estimate = &row->estimate;
        if (estimate->delta == 0)
            continue;
        table_add_row(&table);
        table_add(&table, wording_change(estimate->delta, unit).text);
        table_add(&table,
                  wording_margin(arena, estimate->delta, estimate->low, estimate->high, unit));
        table_add(&table, wording_value(estimate->base, unit).text);
        table_add(&table, wording_value(estimate->new, unit).text);
        table_add(&table, row->location.name);
        table_add(&table, wording_location(arena, &row->location));
        table_add(&table, wording_row_notes(arena, row));
        table_add_callers(&table, &row->location, MOST_CALLER_COUNT);
    }
    table_print(&table);
}

static void print_html(struct printer *printer, const char *html)
{
    printer_begin_block(printer);
    buffer_printf(printer->out, "%s\n", html);
}

void print_diff_comment(struct printer *printer, const struct diff_result *diff)
{
    print_verdict(printer, diff);
    print_gate(printer, diff->gate);
    size_t leading_count = 0;
    while (leading_count < MIN(diff->rows.count, LEADING_ROW_COUNT) &&
           diff->rows.items[leading_count].status != ROW_UNCHANGED)
        leading_count++;
    if (diff->compute)
        print_perf_table(printer, diff);
    else
        print_rows(printer, diff, 0, leading_count);
    print_list(printer, "Warnings", &diff->warnings);

    print_html(printer, "<details><summary>Details from pprof-diff</summary>");
    print_sides(printer, diff->sides, diff->side_count, diff->measure.unit);
    if (!diff->compute) {
        print_rows(printer, diff, leading_count, diff->rows.count);
        print_other_rows(printer, diff);
    }
    print_diff_background(printer, diff);
    print_diff_next_step(printer, diff);
    print_html(printer, "</details>");
}
