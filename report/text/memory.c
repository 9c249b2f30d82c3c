/* `memory`, and for other reports too the parts of RSS, at one time and through time. */
#include "report/text/parts.h"

#include <math.h>

static const struct {
    const char *name;
    size_t offset;
} parts[] = {
    {"Live heap", offsetof(struct memory_parts, live)},
    {"Garbage and idle heap", offsetof(struct memory_parts, garbage)},
    {"Stacks", offsetof(struct memory_parts, stacks)},
    {"Runtime", offsetof(struct memory_parts, runtime)},
    {"Outside Go", offsetof(struct memory_parts, other)},
    {"RSS", offsetof(struct memory_parts, rss)},
};

static double part_of(const struct memory_parts *memory, size_t index)
{
    return *(const double *)((const char *)memory + parts[index].offset);
}

const char *wording_memory_parts(struct arena *arena, const struct memory_parts *memory)
{
    static const char *const words[] = {"live heap", "garbage and idle heap", "stacks", "runtime",
                                        "outside Go"};
    text_vector known = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!isnan(part_of(memory, i)))
            ADD_MESSAGE(arena, &known, "%s %s", value_format(part_of(memory, i), "bytes").text,
                        words[i]);
    return arena_printf(arena, "%s%s%s", wording_value(memory->rss, "bytes").text,
                        known.count ? ": " : "", text_join(arena, known.items, known.count, ", "));
}

void print_memory_course(struct printer *printer, const memory_point_list *points,
                         int64_t since_unix_ns, const char *since_title, const char *end_title)
{
    if (!points->count)
        return;
    const struct column columns[] = {
        {"Part of RSS", .kind = COLUMN_TEXT},     {since_title, .kind = COLUMN_NUMBER},
        {end_title, .kind = COLUMN_NUMBER},       {"Change", .kind = COLUMN_NUMBER},
        {"Trend", COLUMN_TEXT, .is_extra = true},
    };
    const struct memory_point *first = points->items, *last = first + points->count - 1;
    while (first < last && first[1].time_unix_ns <= since_unix_ns)
        first++;
    struct table table = TABLE(printer, columns);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        double before = part_of(&first->parts, i), after = part_of(&last->parts, i);
        if (isnan(after))
            continue;
        point_list course = {0};
        for (const struct memory_point *point = points->items; point <= last; point++)
            if (!isnan(part_of(&point->parts, i)))
                VECTOR_PUSH(printer->arena, &course,
                            (struct point){point->time_unix_ns, part_of(&point->parts, i)});
        /* On the scale of RSS, so that a small part does not look as if it mattered. */
        struct spark_range range = {0};
        spark_range_include(&range, &course);
        double slack = fmax(0, last->parts.rss / 5 - (range.high - range.low));
        range.high += slack;
        table_add_row(&table);
        table_add(&table, parts[i].name);
        table_add(&table, wording_value(before, "bytes").text);
        table_add(&table, wording_value(after, "bytes").text);
        table_add(&table, wording_change(after - before, "bytes").text);
        table_add(&table, wording_sparkline_in_time(printer->arena, &course, range).text);
    }
    table_print(&table);
}

const char *wording_limit(struct arena *arena, const struct memory_limit *limit, const char *unit)
{
    return arena_printf(arena, "%s of %s",
                        text_equal(limit->source, "container")    ? "the container's limit"
                        : text_equal(limit->source, "GOMEMLIMIT") ? "the GOMEMLIMIT"
                                                                  : "the limit",
                        wording_value(limit->value, unit).text);
}

static void print_processes(struct printer *printer, const struct memory_result *memory)
{
    static const struct column columns[] = {
        {"Instance", .kind = COLUMN_NAME},
        {"Release", .kind = COLUMN_NAME},
        {"RSS", .kind = COLUMN_NUMBER},
        {"Live heap", .kind = COLUMN_NUMBER},
        {"Peak RSS", .kind = COLUMN_NUMBER},
        {"Limit", .kind = COLUMN_NUMBER},
        {"GOMEMLIMIT", COLUMN_NUMBER, .is_extra = true},
        {"Last seen (UTC)", COLUMN_TEXT, .is_extra = true},
    };
    struct table table = TABLE(printer, columns);
    for (size_t i = 0; i < memory->processes.count; i++) {
        const struct process_memory *process = &memory->processes.items[i];
        const struct memory_parts *last = &process->points.items[process->points.count - 1].parts;
        const double sizes[] = {last->rss, last->live, process->peak_rss, process->container_limit,
                                process->gomemlimit};
        table_add_row(&table);
        table_add(&table, process->series->instance);
        table_add(&table, memory->side.service ? process->series->release : NULL);
        for (size_t at = 0; at < COUNT_OF(sizes); at++)
            table_add(&table, wording_value(sizes[at], "bytes").text);
        table_add(&table, wording_time(process->series->last_unix_ns).text);
    }
    print_heading(printer, "Processes");
    table_print(&table);
    if (memory->other_count)
        print_paragraph(printer, "And %zu more (--top 0 lists them).", memory->other_count);
}

void print_memory_report(struct printer *printer, const struct memory_result *memory)
{
    struct arena *arena = printer->arena;
    print_headline(printer, TONE_STRONG, "RSS",
                   arena_printf(arena, " is %s.", wording_memory_parts(arena, &memory->parts)));
    if (memory->change)
        print_line(printer, 0, "Since %s UTC, %s.",
                   wording_time(memory->points.items[0].time_unix_ns).text, memory->change);
    print_line(printer, 0, "These are means per process, of %s.",
               wording_side(arena, &memory->side));
    print_memory_course(printer, &memory->points, 0, "At first", "At last");
    print_processes(printer, memory);
    print_messages(printer, &memory->warnings, &memory->notes);
}
