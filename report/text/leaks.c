/* What keeps growing. Rows that grew are listed even when the data allow no verdict. */
#include "report/text/parts.h"

#include <math.h>

enum { MOST_CALLER_COUNT = 12, MOST_INSTANCE_COUNT = 3 };

static const struct column leak_columns[] = {
    {"Status", .kind = COLUMN_TEXT},
    {"Per hour", .kind = COLUMN_NUMBER},
    {"Growth", .kind = COLUMN_NUMBER},
    {"95%", .kind = COLUMN_TEXT},
    {"For", .kind = COLUMN_NUMBER},
    {"Now", .kind = COLUMN_NUMBER},
    {"Trend", COLUMN_TEXT, .is_extra = true},
    {"Kept", COLUMN_NUMBER, .is_extra = true},
    {"Name", .kind = COLUMN_NAME},
    {"Where", COLUMN_NAME, .is_extra = true},
    {"Note", COLUMN_TEXT, .is_aside = true},
};

static struct short_text sparkline(struct arena *arena, const struct leak_row *row)
{
    struct spark_range range = {0};
    spark_range_include(&range, &row->points);
    return wording_sparkline_in_time(arena, &row->points, range);
}

/* What a pace is multiplied by: 1, or for a short rise, its length in hours. */
static double shown_hours(const struct leak_row *row)
{
    return pace_is_hourly(row->rise_ns) ? 1 : (double)row->rise_ns / HOUR_NS;
}

static const char *headline(struct arena *arena, const struct leaks_result *leaks)
{
    const struct side_summary *side = &leaks->side;
    const char *release =
        leaks->verdict == VERDICT_LEAK && leaks->release ? leaks->release : side->release;
    const char *where = side->service ? arena_printf(arena, "%s%s%s", side->service,
                                                     release ? " " : "", release ? release : "")
                                      : side->selector;
    if (leaks->unjudged && leaks->verdict == VERDICT_NO_LEAK)
        return arena_printf(arena, " in the heap of %s, but %s.", where, leaks->unjudged);
    return arena_printf(arena, " in %s: %s.", where, leaks->summary);
}

/* The first that has the verdict's status. */
static const struct leak_row *deciding_row(const struct leaks_result *leaks)
{
    const struct leak_row *row = NULL;
    const leak_row_list *lists[] = {&leaks->rows, &leaks->others};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            if (!row || lists[list]->items[i].status > row->status ||
                text_equal(lists[list]->items[i].location.name, leaks->cause) >
                    text_equal(row->location.name, leaks->cause))
                row = &lists[list]->items[i];
    row = !row || leaks->total.status > row->status ? &leaks->total : row;
    return row->status >= GROWTH_YOUNG ? row : NULL;
}

static void print_onset(struct printer *printer, const struct leaks_result *leaks,
                        const struct leak_row *row)
{
    struct arena *arena = printer->arena;
    size_t count = row->instances.count, shown = MIN(count, MOST_INSTANCE_COUNT);
    const char *place = wording_location(arena, &row->location);
    print_line(printer, 0, "It %s %s UTC, in %s%s%s%s%s.",
               row->is_from_start ? "has grown since it was first seen, at" : "began at",
               wording_time(row->onset_unix_ns).text,
               text_join(arena, row->instances.items, shown, ", "),
               count > shown ? arena_printf(arena, " and %zu more", count - shown) : "",
               count < leaks->side.process_count
                   ? arena_printf(arena, " (of %zu processes)", leaks->side.process_count)
                   : "",
               *place ? ", at " : "", place);
}

static bool is_filling(const struct leaks_result *leaks)
{
    bool found = leaks->total.status == GROWTH_FILLING;
    for (size_t i = 0; i < leaks->rows.count; i++)
        found |= leaks->rows.items[i].status == GROWTH_FILLING;
    return found;
}

static void print_limit(struct printer *printer, const struct leaks_result *leaks)
{
    const struct memory_limit *limit = &leaks->limit;
    if (isnan(limit->value))
        return;
    struct arena *arena = printer->arena;
    const char *unit = leaks->measure.unit;
    const char *name = wording_limit(arena, limit, unit);
    const char *level = arena_printf(arena, "In %s, %s is %s", leaks->instance, limit->held,
                                     wording_value(limit->now, unit).text);
    if (isnan(limit->now))
        print_line(printer, 0, "There are too few readings to hold against %s.", name);
    else if (limit->now >= limit->value)
        print_line(printer, 0, "%s: %s has been reached.", level, name);
    else if (limit->seconds_left < 1e9)
        print_line(printer, 0, "%s: at this rate %s is reached in %s.", level, name,
                   duration_format((int64_t)ceil(limit->seconds_left) * SECOND_NS).text);
    else if (leaks->verdict == VERDICT_NO_LEAK && !is_filling(leaks))
        print_line(printer, 0, "%s, and nothing keeps growing towards %s.", level, name);
    else
        print_line(printer, 0, "%s, against %s.", level, name);
}

static void print_total(struct printer *printer, const struct leaks_result *leaks)
{
    const struct leak_row *total = &leaks->total;
    const char *unit = leaks->measure.unit;
    if (!isfinite(total->per_hour))
        return;
    double hours = shown_hours(total);
    const char *change = pace_is_hourly(total->rise_ns)
                             ? arena_printf(printer->arena, "moves by %s an hour",
                                            wording_change(total->per_hour, unit).text)
                             : arena_printf(printer->arena, "moved by %s in %s",
                                            wording_change(total->per_hour * hours, unit).text,
                                            duration_format(total->rise_ns).text);
    print_line(
        printer, 0, "The total of %s is %s per process%s and %s; %s.  %s", leaks->measure.metric,
        wording_value(total->now, unit).text,
        total->status && total->instances.count < leaks->side.process_count ? " that grew," : "",
        change, wording_interval(printer->arena, total->low * hours, total->high * hours, unit),
        sparkline(printer->arena, total).text);
}

static const char *row_note(struct arena *arena, const struct leaks_result *leaks,
                            const struct leak_row *row)
{
    text_vector notes = {0};
    if (!text_equal(row->unit, leaks->measure.unit) && text_equal(row->unit, "count") &&
        !text_equal(row->location.name, "goroutines"))
        VECTOR_PUSH(arena, &notes, "goroutines");
    if (!isnan(row->ends_at))
        ADD_MESSAGE(arena, &notes, "should stop near %s",
                    value_format(row->ends_at, row->unit).text);
    if (row->remark)
        VECTOR_PUSH(arena, &notes, row->remark);
    return text_join(arena, notes.items, notes.count, "; ");
}

static void add_row(struct table *table, const struct leaks_result *leaks,
                    const struct leak_row *row)
{
    static const struct {
        const char *word;
        enum tone tone;
    } statuses[] = {[GROWTH_GREW] = {"grew", TONE_DOUBT},
                    [GROWTH_FILLING] = {"filling", TONE_PLAIN},
                    [GROWTH_YOUNG] = {"grew", TONE_DOUBT},
                    [GROWTH_LEAK] = {"leak", TONE_BAD}};
    struct arena *arena = table->printer->arena;
    double hours = shown_hours(row);
    bool is_hourly = pace_is_hourly(row->rise_ns);
    double change = row->per_hour * hours;
    change = text_equal(row->unit, "count") ? round(change) : change;
    table_add_row(table);
    table_add_toned(table, statuses[row->status].tone, statuses[row->status].word);
    table_skip(table, !is_hourly);
    table_add(table, wording_change(change, row->unit).text);
    table_skip(table, is_hourly);
    table_add_toned(table, TONE_FAINT,
                    wording_margin(arena, row->per_hour * hours, row->low * hours,
                                   row->high * hours, row->unit));
    table_add(table, duration_format(row->rise_ns).text);
    table_add(table, wording_value(row->now, row->unit).text);
    table_add(table, sparkline(arena, row).text);
    table_add(table, wording_share(row->kept_share, 1).text);
    table_add(table, row->location.name);
    table_add_toned(table, TONE_FAINT, wording_location(arena, &row->location));
    table_add_toned(table, TONE_FAINT, row_note(arena, leaks, row));
    table_add_callers(table, &row->location, MOST_CALLER_COUNT);
}

static void print_rows(struct printer *printer, const struct leaks_result *leaks)
{
    struct table table = TABLE(printer, leak_columns);
    bool has_kept_share = false;
    for (size_t i = 0; i < leaks->rows.count; i++) {
        has_kept_share |= isfinite(leaks->rows.items[i].kept_share);
        add_row(&table, leaks, &leaks->rows.items[i]);
    }
    for (size_t i = 0; i < leaks->others.count; i++)
        add_row(&table, leaks, &leaks->others.items[i]);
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
    const struct leak_row *deciding = deciding_row(leaks);
    print_headline(printer,
                   leaks->unjudged && leaks->verdict == VERDICT_NO_LEAK
                       ? TONE_DOUBT
                       : verdict_tone(leaks->verdict),
                   verdict_name(leaks->verdict), headline(printer->arena, leaks));
    if (deciding)
        print_onset(printer, leaks, deciding);
    print_limit(printer, leaks);
    if (leaks->memory_change)
        print_line(printer, 0, "Of RSS, %s.", leaks->memory_change);
    if (leaks->unjudged)
        print_line(
            printer, 0,
            "No memory limit is known, so RSS is not judged: give --limit, or --metric rss.");
    if (leaks->advice)
        print_line(printer, 0, "%s", leaks->advice);
    print_paragraph(printer, "Examined: %s.", wording_side(printer->arena, &leaks->side));
    if (leaks->window_ns > 0)
        print_line(printer, 0, "The longest run of one process spans %s and %s.",
                   duration_format(leaks->window_ns).text,
                   wording_count(leaks->collection_count, "collection").text);
    print_total(printer, leaks);
    print_rows(printer, leaks);
    if (leaks->memory.count > 1) {
        print_heading(printer, "Memory of %s", leaks->instance);
        print_memory_course(printer, &leaks->memory, deciding ? deciding->onset_unix_ns : 0,
                            deciding && !deciding->is_from_start ? "At the onset" : "At first",
                            "Now");
    }
    print_messages(printer, &leaks->warnings, &leaks->notes);
    print_gate(printer, leaks->gate);
}
