/* The table of `perf diff`, with its columns and its formats for numbers. */
#include "report/text/parts.h"

#include <math.h>

static const char *computed_text(struct arena *arena, enum compute compute,
                                 const struct diff_row *row, size_t index)
{
    double value = row->computed[index];
    bool is_share = compute == COMPUTE_DELTA || compute == COMPUTE_DELTA_ABS;
    if (!isfinite(value))
        return !is_share && isnan(row->baseline_percent) ? "N/A" : "";
    if (is_share)
        return arena_printf(arena, "%+.2f%%", value);
    return arena_printf(arena, "%.*f", compute == COMPUTE_RATIO ? 6 : 0, value);
}

static struct table table_for(struct printer *printer, const struct diff_result *diff)
{
    static const char *const titles[] = {[COMPUTE_DELTA] = "Delta",
                                         [COMPUTE_DELTA_ABS] = "Delta Abs",
                                         [COMPUTE_RATIO] = "Ratio",
                                         [COMPUTE_WDIFF] = "Weighted diff"};
    size_t count = diff->side_count + 2;
    struct column *columns = ARENA_ARRAY(printer->arena, struct column, count);
    columns[0] = (struct column){"Baseline", .kind = COLUMN_NUMBER};
    for (size_t side = 1; side < diff->side_count; side++) {
        const char *title = titles[diff->compute];
        columns[side] =
            (struct column){side == 1 ? title : arena_printf(printer->arena, "%s %zu", title, side),
                            .kind = COLUMN_NUMBER};
    }
    columns[count - 2] = (struct column){"Shared Object", .kind = COLUMN_NAME};
    columns[count - 1] = (struct column){"Symbol", .kind = COLUMN_NAME};
    return (struct table){.printer = printer, .columns = columns, .column_count = count};
}

void print_perf_table(struct printer *printer, const struct diff_result *diff)
{
    struct table table = table_for(printer, diff);
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct diff_row *row = &diff->rows.items[i];
        table_add_row(&table);
        table_add(&table, isnan(row->baseline_percent)
                              ? ""
                              : arena_printf(printer->arena, "%.2f%%", row->baseline_percent));
        /* The test for noise is of the first two sides only. */
        for (size_t index = 0; index + 1 < diff->side_count; index++)
            table_add_toned(
                &table, change_tone(row->estimate.delta, !index && row->status != ROW_UNCHANGED),
                computed_text(printer->arena, diff->compute, row, index));
        table_add(&table, diff->shows_dso ? row->location.dso : NULL);
        table_add(&table, row->location.name);
    }
    table_print(&table);
    if (diff->other_count)
        print_paragraph(printer, "And %s (--top 0 lists them).",
                        wording_count(diff->other_count, "more row").text);
    else if (!diff->rows.count)
        print_paragraph(printer, "No side has a sample. Try another --metric, or fewer filters.");
}
