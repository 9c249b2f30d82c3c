/* The parts of one process's RSS, at one time and through time. */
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
