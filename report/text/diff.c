/* The classic report. Scripts read its title, its four sections and the start of each row, so those
 * stay as they are; whatever else there is to say comes above, below, or at the end of a row. */
#include "report/text/parts.h"

#include <math.h>

enum { MOST_CALLER_COUNT = 12 };

static const struct column classic_columns[] = {
    {"", COLUMN_NUMBER, .least_width = 3},        {"Name", COLUMN_NAME, .least_width = 46},
    {"Change", COLUMN_NUMBER, .least_width = 18}, {"Objects", COLUMN_NUMBER, .least_width = 13},
    {"95% interval", .kind = COLUMN_TEXT},        {"Remarks", COLUMN_TEXT, .is_aside = true},
    {"Where", COLUMN_NAME, .is_aside = true},
};

static const char *objects_text(struct arena *arena, const struct measure *measure, double change)
{
    if (!measure->objects_unit || !isfinite(change))
        return "";
    bool is_rate = text_ends_with(measure->objects_unit, "/second");
    return arena_printf(arena, "%s objs%s",
                        change_format(is_rate ? change : round(change), "count").text,
                        is_rate ? "/s" : "");
}

static void add_row(struct table *table, const struct measure *measure, size_t rank,
                    const struct diff_row *row)
{
    struct arena *arena = table->printer->arena;
    const struct estimate *estimate = &row->estimate;
    table_add_row(table);
    table_add(table, arena_printf(arena, "%3zu", rank));
    table_add(table, row->location.name);
    table_add_toned(table, change_tone(estimate->delta, row->status != ROW_UNCHANGED),
                    arena_printf(arena, "%s%s", wording_change(estimate->delta, measure->unit).text,
                                 text_equal(measure->unit, "bytes") ? " bytes" : ""));
    table_add(table, objects_text(arena, measure, row->delta_objects));
    table_add_toned(
        table, TONE_FAINT,
        wording_margin(arena, estimate->delta, estimate->low, estimate->high, measure->unit));
    table_add_toned(table, TONE_FAINT, wording_row_notes(arena, row));
    table_add_toned(table, TONE_FAINT, wording_location(arena, &row->location));
    table_add_callers(table, &row->location, MOST_CALLER_COUNT);
}

static void print_sections(struct printer *printer, const struct diff_result *diff)
{
    struct table table = TABLE(printer, classic_columns);
    table.hides_titles = true;
    size_t starts[ROW_NEW + 2] = {0};
    for (enum row_status section = ROW_REGRESSED; section <= ROW_NEW; section++) {
        for (size_t i = 0; i < diff->rows.count; i++)
            if (diff_row_section(&diff->rows.items[i]) == section &&
                diff->rows.items[i].estimate.delta != 0)
                add_row(&table, &diff->measure, table.rows.count - starts[section] + 1,
                        &diff->rows.items[i]);
        starts[section + 1] = table.rows.count;
    }
    const struct measure *measure = &diff->measure;
    const char *what = text_starts_with(measure->unit, "bytes") ? measure->unit : measure->metric;
    const char *const headings[] = {
        [ROW_REGRESSED] = arena_printf(printer->arena, "Top regressions (%s)", what),
        [ROW_IMPROVED] = arena_printf(printer->arena, "Top improvements (%s)", what),
        [ROW_REMOVED] = "Disappeared since before",
        [ROW_NEW] = "New since before",
    };
    for (enum row_status section = ROW_REGRESSED; section <= ROW_NEW; section++) {
        print_heading(printer, "%s", headings[section]);
        if (starts[section + 1] == starts[section])
            print_paragraph(printer, "(none)");
        table_print_part(&table, starts[section], starts[section + 1] - starts[section]);
    }
    print_other_rows(printer, diff);
}

void print_diff(struct printer *printer, const struct diff_result *diff)
{
    print_title(printer, "pprof-diff");
    print_gate(printer, diff->gate);
    print_verdict(printer, diff);
    print_sides(printer, diff->sides, diff->side_count, diff->measure.unit);
    if (diff->compute)
        print_perf_table(printer, diff);
    else
        print_sections(printer, diff);
    print_diff_background(printer, diff);
    print_diff_next_step(printer, diff);
}
