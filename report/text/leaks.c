/* What keeps growing. Rows that grew are listed even when the data allow no verdict. */
#include "report/text/parts.h"

#include <math.h>

enum { MOST_CALLER_COUNT = 12 };

static const struct column leak_columns[] = {
    {"Status", .kind = COLUMN_TEXT},
    {"Per hour", .kind = COLUMN_NUMBER},
    {"95%", .kind = COLUMN_TEXT},
    {"Now", .kind = COLUMN_NUMBER},
    {"Trend", COLUMN_TEXT, .is_extra = true},
    {"Kept", COLUMN_NUMBER, .is_extra = true},
    {"Name", .kind = COLUMN_NAME},
    {"Where", COLUMN_NAME, .is_extra = true},
};

static struct short_text sparkline(const struct leak_row *row)
{
    struct spark_range range = {0};
    spark_range_include(&range, &row->points);
    return wording_sparkline(&row->points, range);
}

static const char *summary(struct arena *arena, const struct leaks_result *leaks)
{
    const char *metric = leaks->measure.metric;
    if (leaks->verdict == VERDICT_NO_LEAK)
        return arena_printf(arena, ": nothing in %s keeps growing.", metric);
    if (leaks->verdict == VERDICT_LEAK && leaks->rows.count && leaks->rows.items[0].is_leak)
        return arena_printf(arena, ": %s grows by %s an hour in %s.", metric,
                            wording_value(leaks->rows.items[0].per_hour, leaks->measure.unit).text,
                            leaks->rows.items[0].location.name);
    if (leaks->verdict == VERDICT_LEAK)
        return arena_printf(arena, ": %s keeps growing.", metric);
    return arena_printf(arena, " to call a leak (%s, %zu needed)%s.",
                        wording_count(leaks->collection_count, "collection").text,
                        leaks->needed_count,
                        leaks->has_total_grown ? arena_printf(arena, ", but %s grew", metric)
                        : leaks->rows.count    ? ", but some rows grew"
                                               : "");
}

static void print_total(struct printer *printer, const struct leaks_result *leaks)
{
    const struct leak_row *total = &leaks->total;
    const char *unit = leaks->measure.unit;
    if (isfinite(total->per_hour) && leaks->window_ns > 0)
        print_line(printer, 0, "The total is %s per process and moves by %s an hour; %s.  %s",
                   wording_value(total->now, unit).text, wording_change(total->per_hour, unit).text,
                   wording_interval(printer->arena, total->low, total->high, unit),
                   sparkline(total).text);
    if (!(leaks->limit > 0))
        return;
    struct short_text limit = wording_value(leaks->limit, unit);
    bool has_releases = leaks->side.service && !leaks->side.release;
    if (leaks->seconds_left <= 0)
        print_line(printer, 0, "The limit of %s has been reached.", limit.text);
    else if (leaks->seconds_left < 1e9)
        print_line(printer, 0, "At %s rate the limit of %s is reached in %s.",
                   has_releases ? "the newest release's" : "this", limit.text,
                   duration_format((int64_t)ceil(leaks->seconds_left) * SECOND_NS).text);
    else
        print_line(printer, 0, "Nothing%s grows towards the limit of %s.",
                   has_releases ? " in the newest release" : "", limit.text);
}

static void print_rows(struct printer *printer, const struct leaks_result *leaks)
{
    struct arena *arena = printer->arena;
    const char *unit = leaks->measure.unit;
    struct table table = TABLE(printer, leak_columns);
    bool has_kept_share = false;
    for (size_t i = 0; i < leaks->rows.count; i++) {
        const struct leak_row *row = &leaks->rows.items[i];
        has_kept_share |= isfinite(row->kept_share);
        table_add_row(&table);
        table_add_toned(&table, row->is_leak ? TONE_BAD : TONE_DOUBT,
                        row->is_leak ? "leak" : "grew");
        table_add(&table, wording_change(row->per_hour, unit).text);
        table_add_toned(&table, TONE_FAINT,
                        wording_margin(arena, row->per_hour, row->low, row->high, unit));
        table_add(&table, wording_value(row->now, unit).text);
        table_add(&table, sparkline(row).text);
        table_add(&table, wording_share(row->kept_share, 1).text);
        table_add(&table, row->location.name);
        table_add_toned(&table, TONE_FAINT, wording_location(arena, &row->location));
        table_add_callers(&table, &row->location, MOST_CALLER_COUNT);
    }
    table_print(&table);
    if (leaks->other_count)
        print_paragraph(printer, "And %s (--top 0 lists them).",
                        wording_count(leaks->other_count, "more row").text);
    if (has_kept_share)
        print_paragraph(printer,
                        "Kept: how much of what the row allocated meanwhile is still in use.");
}

void print_leaks(struct printer *printer, const struct leaks_result *leaks)
{
    print_headline(printer, verdict_tone(leaks->verdict), verdict_name(leaks->verdict),
                   summary(printer->arena, leaks));
    print_total(printer, leaks);
    if (leaks->advice)
        print_line(printer, 0, "%s", leaks->advice);
    print_paragraph(printer, "Examined: %s.", wording_side(printer->arena, &leaks->side));
    if (leaks->window_ns > 0)
        print_line(printer, 0, "The longest run of one process spans %s and %s.",
                   duration_format(leaks->window_ns).text,
                   wording_count(leaks->collection_count, "collection").text);
    print_rows(printer, leaks);
    print_messages(printer, &leaks->warnings, &leaks->notes);
    print_gate(printer, leaks->gate);
}
