#include "diff/analysis/stuck_goroutines.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/course_reader.h"
#include "diff/rows/location.h"

#include <math.h>

/* Whether it rose twice or more, and still did in its later half. Sets *onset to the point before
 * the first rise. */
static bool keeps_coming(const struct course *course, size_t *onset)
{
    size_t rise_count = 0, last_rise = 0;
    for (size_t i = course->points.count; i-- > 1;) {
        if (course->points.items[i].value <= course->points.items[i - 1].value)
            continue;
        last_rise = rise_count++ ? last_rise : i;
        *onset = i - 1;
    }
    return rise_count >= 2 && 2 * last_rise >= course->points.count;
}

/* The figures are those of the process of most concern. */
static struct leak_row describe(struct arena *arena, const struct course_table *table, size_t index)
{
    const struct course_row *found = &table->rows.items[index];
    struct leak_row row = {location_copy(arena, &found->location), "count", .kept_share = NAN,
                           .ends_at = NAN, .remark = "they can never wake"};
    for (size_t i = 0; i < table->process_count; i++) {
        const struct course *course = &found->courses[i];
        if (!course->points.count || course_last(course)->value <= 0)
            continue;
        size_t onset = 0;
        enum growth_status status = keeps_coming(course, &onset) ? GROWTH_LEAK : GROWTH_GREW;
        const struct course_point *first = &course->points.items[onset],
                                  *last = course_last(course);
        row.instances.count = status > row.status ? 0 : row.instances.count;
        if (status >= row.status)
            VECTOR_PUSH(arena, &row.instances, arena_text(arena, table->processes[i]->instance));
        if (status < row.status || (status == row.status && last->value <= row.now))
            continue;
        row.status = status;
        row.now = last->value;
        row.is_from_start = !onset;
        row.onset_unix_ns = first->time_unix_ns;
        row.rise_ns = last->time_unix_ns - first->time_unix_ns;
        row.per_hour = row.low = row.high =
            (last->value - first->value) * HOUR_NS / (double)row.rise_ns;
        row.points.count = 0;
        for (const struct course_point *point = course->points.items; point <= last; point++)
            VECTOR_PUSH(arena, &row.points, (struct point){point->time_unix_ns, point->value});
    }
    return row;
}

static int compare_rows(const void *left, const void *right)
{
    const struct leak_row *a = left, *b = right;
    return COMPARE(b->status, a->status) ?: COMPARE(b->now, a->now) ?: strcmp(a->location.name, b->location.name);
}

struct error *stuck_goroutines_find(struct arena *arena, const struct side *side,
                                    const struct diff_options *options, leak_row_list *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct diff_options exact = *options;
    exact.kind = exact.metric = "goroutineleak";
    exact.warmup_ns = 0;
    exact.min_change = (struct amount){.is_given = true, .value = 1};
    struct course_table no_gauges = course_table_new(&scratch, NULL, 0), table;
    TRY(course_read_profiles(&(struct course_source){&scratch, side, &exact}, &no_gauges, NULL,
                             &table));
    *out = (leak_row_list){0};
    for (size_t i = COURSE_TOTAL + 1; i < table.rows.count; i++) {
        struct leak_row row = describe(arena, &table, i);
        if (row.status)
            VECTOR_PUSH(arena, out, row);
    }
    VECTOR_SORT(out, compare_rows);
    if (options->top_count)
        out->count = MIN(out->count, (size_t)options->top_count);
    return NULL;
}
