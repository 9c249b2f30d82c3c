/* The newest death in full, and the others in a table. */
#include "report/escape.h"
#include "report/text/parts.h"

#include <math.h>

enum { MOST_CALLER_COUNT = 12 };

static const struct memory_parts *last_memory(const struct death *death)
{
    return death->memory.count ? &death->memory.items[death->memory.count - 1].parts : NULL;
}

static struct short_text rounded_duration(int64_t length_ns)
{
    return duration_format(length_ns -
                           length_ns % (length_ns > 10 * SECOND_NS ? SECOND_NS : MILLISECOND_NS));
}

static void print_answer(struct printer *printer, const struct death *death)
{
    struct arena *arena = printer->arena;
    const struct memory_parts *memory = last_memory(death);
    print_headline(printer, TONE_BAD, death->cause == DEATH_OOM ? "OUT OF MEMORY" : "DIED",
                   arena_printf(arena, ": %s%s%s, %s, %s %s UTC: %s.", death->service,
                                death->release ? " " : "", death->release ?: "", death->instance,
                                death->termination ? "at" : "last seen at",
                                wording_time(death->time_unix_ns).text, death->reason));
    if (!death->process)
        print_line(printer, 0, "It was never scraped, so nothing is known of its memory.");
    else if (death->growth)
        print_line(printer, 0, "From %s UTC, %s.", wording_time(death->onset_unix_ns).text,
                   death->growth);
    else if (death->cause == DEATH_OOM)
        print_line(printer, 0,
                   "Nothing had grown by its last snapshot, %s before. Look for one large "
                   "allocation, or a limit that is too low.",
                   rounded_duration(death->time_unix_ns - death->last_seen_unix_ns).text);
    else
        print_line(printer, 0, "Nothing had grown by its last snapshot.");
    if (memory)
        print_line(printer, 0, "Its last RSS was %s%s%s.", wording_memory_parts(arena, memory),
                   death->limit.source ? "; against " : "",
                   death->limit.source ? wording_limit(arena, &death->limit, "bytes") : "");
    if (death->memory_change)
        print_line(printer, 0, "Of RSS, %s.", death->memory_change);
    if (death->process)
        print_line(printer, 0, "It had run for %s.",
                   rounded_duration(death->time_unix_ns - death->started_unix_ns).text);
    if (death->termination && death->termination->restart_count)
        print_line(printer, 0, "Its container has had %s.",
                   wording_count((size_t)death->termination->restart_count, "restart").text);
}

static void print_rows(struct printer *printer, const char *heading, const death_row_list *rows,
                       const char *unit)
{
    static const struct column columns[] = {
        {"Change", .kind = COLUMN_NUMBER},     {"Steady", .kind = COLUMN_NUMBER},
        {"At the end", .kind = COLUMN_NUMBER}, {"Name", .kind = COLUMN_NAME},
        {"Where", .kind = COLUMN_NAME},
    };
    struct table table = TABLE(printer, columns);
    for (const struct death_row *row = rows->items; row < rows->items + rows->count; row++) {
        table_add_row(&table);
        table_add(&table, wording_change(round(row->new - row->base), unit).text);
        table_add(&table, wording_value(round(row->base), unit).text);
        table_add(&table, wording_value(round(row->new), unit).text);
        table_add(&table, row->location.name);
        table_add_toned(&table, TONE_FAINT, wording_location(printer->arena, &row->location));
        table_add_callers(&table, &row->location, MOST_CALLER_COUNT);
    }
    if (rows->count)
        print_heading(printer, "%s", heading);
    table_print(&table);
}

static void print_earlier(struct printer *printer, const struct postmortem_result *postmortem)
{
    static const struct column columns[] = {
        {"Time (UTC)", .kind = COLUMN_TEXT}, {"Service", .kind = COLUMN_NAME},
        {"Release", .kind = COLUMN_NAME},    {"Instance", .kind = COLUMN_NAME},
        {"Cause", .kind = COLUMN_TEXT},      {"Last RSS", .kind = COLUMN_NUMBER},
        {"Last heap", .kind = COLUMN_TEXT},  {"What happened", COLUMN_TEXT, .is_aside = true},
    };
    struct arena *arena = printer->arena;
    struct table table = TABLE(printer, columns);
    for (size_t i = 1; i < postmortem->deaths.count; i++) {
        const struct death *death = &postmortem->deaths.items[i];
        table_add_row(&table);
        table_add(&table, wording_time(death->time_unix_ns).text);
        table_add(&table, death->service);
        table_add(&table, death->release);
        table_add(&table, death->instance);
        table_add(&table, death_cause_name(death->cause));
        table_add(&table,
                  wording_value(last_memory(death) ? last_memory(death)->rss : NAN, "bytes").text);
        table_add(&table, death->snapshot
                              ? arena_printf(arena, "snap:%lld", (long long)death->snapshot)
                              : NULL);
        table_add(&table, death->growth ?: death->reason);
    }
    if (table.rows.count)
        print_heading(printer, "Earlier deaths");
    table_print(&table);
    if (postmortem->other_count)
        print_paragraph(printer, "And %zu more (--top 0 lists them).", postmortem->other_count);
}

void print_postmortem(struct printer *printer, const struct postmortem_result *postmortem)
{
    if (!postmortem->deaths.count) {
        print_headline(printer, TONE_GOOD, "NO DEATHS",
                       arena_printf(printer->arena,
                                    " among %s. Deploys and scale-downs do not count.",
                                    wording_count(postmortem->process_count, "process").text));
        return;
    }
    const struct death *death = postmortem->deaths.items;
    print_answer(printer, death);
    print_rows(printer, "What grew in its heap", &death->rows, "bytes");
    print_rows(printer, "Goroutines that piled up", &death->goroutines, "count");
    if (death->memory.count > 1) {
        print_heading(printer, "Its memory");
        print_memory_course(printer, &death->memory, death->onset_unix_ns,
                            death->onset_unix_ns ? "At the onset" : "At first", "At the end");
    }
    print_earlier(printer, postmortem);
    print_messages(printer, &postmortem->warnings, &postmortem->notes);
    if (!death->snapshot)
        return;
    print_command(printer, "Its last heap", "top snap:%lld --by owner", (long long)death->snapshot);
    if (death->rows.count)
        print_command(printer, "The line of code", "source %s snap:%lld",
                      escape_shell(printer->arena, death->rows.items[0].location.name),
                      (long long)death->snapshot);
}
