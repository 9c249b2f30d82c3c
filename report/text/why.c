/* One row in depth: the same change split by caller, by line, by object size and by process. */
#include "report/text/parts.h"

#include <math.h>

enum { BAR_WIDTH = 24, EXTREME_COUNT = 10 };

static void print_summary(struct printer *printer, const struct why_result *why)
{
    static const char *const words[] = {[ROW_REGRESSED] = "REGRESSED",
                                        [ROW_IMPROVED] = "IMPROVED",
                                        [ROW_REMOVED] = "DISAPPEARED",
                                        [ROW_NEW] = "NEW",
                                        [ROW_UNCHANGED] = "WITHIN NOISE"};
    struct arena *arena = printer->arena;
    const struct diff_row *row = &why->row;
    const char *unit = why->measure.unit;
    print_title(printer, row->location.name);
    print_headline(
        printer, change_tone(row->estimate.delta, row->status != ROW_UNCHANGED), words[row->status],
        arena_printf(arena, ": %s %s; %s.", why->measure.metric,
                     wording_movement(arena, &row->estimate, unit),
                     wording_interval(arena, row->estimate.low, row->estimate.high, unit)));
    if (!text_is_empty(row->location.file))
        print_line(printer, 0, "At %s%s.", row->location.file,
                   row->location.line > 0
                       ? arena_printf(arena, ":%lld", (long long)row->location.line)
                       : "");
    if (row->location.via)
        print_line(printer, 0, "Reached via %s.", row->location.via);
    if (row->renamed_from)
        print_line(printer, 0, "Renamed from %s.", row->renamed_from);
    print_sides(printer, why->sides, COUNT_OF(why->sides), unit);
}

/* A path of callers reads best with one on each line. */
static void add_path(struct table *table, const char *path)
{
    struct arena *arena = table->printer->arena;
    const char *next = strstr(path, " < ");
    table_add(table, next ? arena_text_part(arena, path, (size_t)(next - path)) : path);
    while (next) {
        path = next + strlen(" < ");
        next = strstr(path, " < ");
        table_add_detail(table, next ? arena_text_part(arena, path, (size_t)(next - path)) : path);
    }
}

static void print_parts(struct printer *printer, const char *heading, const char *title,
                        const why_parts *parts, const char *unit)
{
    const struct column columns[] = {
        {"Change", .kind = COLUMN_NUMBER},
        {"Before", .kind = COLUMN_NUMBER},
        {"After", .kind = COLUMN_NUMBER},
        {title, .kind = COLUMN_NAME},
    };
    struct table table = TABLE(printer, columns);
    for (size_t i = 0; i < parts->count; i++) {
        const struct why_part *part = &parts->items[i];
        table_add_row(&table);
        table_add(&table, wording_change(part->new - part->base, unit).text);
        table_add(&table, wording_value(part->base, unit).text);
        table_add(&table, wording_value(part->new, unit).text);
        add_path(&table, part->name);
    }
    if (parts->count)
        print_heading(printer, "%s", heading);
    table_print(&table);
}

static const char *bar(struct arena *arena, double value, double largest)
{
    SCOPED(buffer_release) struct buffer text = {0};
    long length = value > 0 ? lround(BAR_WIDTH * value / largest) : 0;
    for (long i = 0; i < length; i++)
        buffer_add_text(&text, "■");
    return arena_text(arena, buffer_text(&text));
}

/* Of a fleet, only the processes with the highest and the lowest values on each side are listed. */
static bool is_extreme(const struct why_result *why, size_t index)
{
    const struct why_process *all = why->processes.items, *own = &all[index];
    size_t below_count = 0, above_count = 0;
    for (size_t i = 0; i < why->processes.count && MIN(below_count, above_count) < EXTREME_COUNT;
         i++) {
        if (all[i].side != own->side || i == index)
            continue;
        bool is_below = all[i].value != own->value ? all[i].value < own->value : i < index;
        ++*(is_below ? &below_count : &above_count);
    }
    return MIN(below_count, above_count) < EXTREME_COUNT;
}

static void print_processes(struct printer *printer, const struct why_result *why)
{
    static const struct column columns[] = {
        {"Side", .kind = COLUMN_TEXT},    {"Instance", .kind = COLUMN_NAME},
        {"Value", .kind = COLUMN_NUMBER}, {"Std. error", .kind = COLUMN_NUMBER},
        {"", .kind = COLUMN_TEXT},
    };
    /* With one process a side, this would only repeat the summary. */
    if (why->processes.count <= COUNT_OF(why->sides))
        return;
    double largest = 0;
    for (size_t i = 0; i < why->processes.count; i++)
        largest = fmax(largest, why->processes.items[i].value);
    struct table table = TABLE(printer, columns);
    for (size_t i = 0; i < why->processes.count; i++) {
        const struct why_process *process = &why->processes.items[i];
        if (!is_extreme(why, i))
            continue;
        table_add_row(&table);
        table_add(&table, process->side ? "after" : "before");
        table_add(&table, process->instance);
        table_add(&table, wording_value(process->value, why->measure.unit).text);
        table_add_toned(&table, TONE_FAINT, wording_value(process->error, why->measure.unit).text);
        table_add(&table, bar(printer->arena, process->value, largest));
    }
    print_heading(printer, "By process");
    table_print(&table);
    if (table.rows.count < why->processes.count)
        print_paragraph(printer, "And %zu more between these (--format csv lists them).",
                        why->processes.count - table.rows.count);
}

void print_why(struct printer *printer, const struct why_result *why)
{
    const char *unit = why->measure.unit;
    print_summary(printer, why);
    print_parts(printer, "By caller, nearest first", "Callers", &why->callers, unit);
    print_parts(printer, "By line", "Line", &why->lines, unit);
    print_parts(printer, "By object size", "Size", &why->sizes, unit);
    print_processes(printer, why);
    if (why->history) {
        print_heading(printer, "By release");
        print_service_history(printer, why->history);
    }
    print_messages(printer, &why->warnings, &why->notes);
}
