#include "diff/analysis/leak_rows.h"

#include "base/top_n.h"
#include "diff/rows/location.h"
#include "diff/stats/noise.h"

#include <math.h>

static const char *remark_on(const struct rise *rise)
{
    switch (rise->precedent.kind) {
    case PRECEDENT_RECURRING:
        return "came and went before";
    case PRECEDENT_ALIKE:
        return "earlier releases grew alike";
    default:
        return rise->status == GROWTH_YOUNG  ? rise_describe_doubt(rise)
               : rise->trend.follows_traffic ? "follows traffic"
                                             : NULL;
    }
}

static void describe_rises(struct arena *arena, const struct growth *growth, struct leak_row *row)
{
    const struct rise *worst = growth->worst;
    const struct course_table *table = growth->table;
    row->is_from_start = !worst->trend.onset;
    row->onset_unix_ns = rise_onset_unix_ns(growth, worst);
    row->rise_ns = rise_length_ns(worst);
    row->ends_at = worst->status == GROWTH_FILLING ? worst->precedent.ends_at : NAN;
    row->remark = remark_on(worst);
    SCOPED(arena_release) struct arena scratch = {0};
    struct interner seen = {0};
    for (size_t i = 0; i < growth->processes.count; i++) {
        const char *instance = table->processes[growth->processes.items[i]]->instance;
        if (interner_add_text(&scratch, &seen, instance) == row->instances.count)
            VECTOR_PUSH(arena, &row->instances, arena_text(arena, instance));
    }
}

struct leak_row leak_row_describe(struct arena *arena, const struct growth *growth,
                                  const struct series *featured)
{
    double reach = INTERVAL_Z * growth->error_per_hour;
    struct leak_row row = {.location = location_copy(arena, &growth->row->location),
                           .unit = arena_text(arena, growth->row->unit),
                           .status = growth->status,
                           .per_hour = growth->per_hour,
                           .low = growth->per_hour - reach,
                           .high = growth->per_hour + reach,
                           .now = growth->now,
                           .kept_share = growth->kept_share,
                           .ends_at = NAN};
    for (size_t i = 0; i < growth->processes.count; i++)
        row.rise_ns =
            MAX(row.rise_ns, course_span_ns(&growth->row->courses[growth->processes.items[i]]));
    if (growth->worst)
        describe_rises(arena, growth, &row);
    uint32_t process = featured ? course_table_find_process(growth->table, featured) : NO_INDEX;
    bool grows_there = !growth->worst;
    for (size_t i = 0; i < growth->processes.count; i++)
        grows_there |= growth->processes.items[i] == process;
    if (!grows_there || process == NO_INDEX)
        process = growth->processes.count ? growth->processes.items[0] : NO_INDEX;
    for (size_t i = 0; process != NO_INDEX && i < growth->row->courses[process].points.count; i++) {
        const struct course_point *point = &growth->row->courses[process].points.items[i];
        VECTOR_PUSH(arena, &row.points, (struct point){point->time_unix_ns, point->value});
    }
    return row;
}

/* Returns how many did not fit. */
static size_t list_growths(struct arena *arena, const struct growth *growths, size_t count,
                           const struct series *featured, size_t top_count, leak_row_list *out)
{
    struct top_n top_n = {.limit = top_count};
    size_t grown_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!growths[i].status)
            continue;
        top_n_offer(arena, &top_n,
                    (struct top_n_item){i, (int)growths[i].status, growths[i].per_hour,
                                        growths[i].row->location.name});
        grown_count++;
    }
    top_n_finish(&top_n);
    for (size_t i = 0; i < top_n.rows.count; i++)
        VECTOR_PUSH(arena, out,
                    leak_row_describe(arena, &growths[top_n.rows.items[i].key], featured));
    return grown_count - top_n.rows.count;
}

/* A count of goroutines adds nothing to their function. */
void leak_rows_list_others(struct arena *arena, const struct growth_search *search, bool is_of_rss,
                           const struct series *featured, struct leaks_result *result)
{
    enum growth_status goroutines = GROWTH_GREW;
    for (int is_function = 1; is_function >= 0; is_function--) {
        for (const struct suspect *suspect = search->suspects.items;
             suspect < search->suspects.items + search->suspects.count; suspect++) {
            const struct growth *growth = suspect->growth;
            bool is_listed = is_of_rss ? growth->table == &search->gauges.table
                                       : growth->table == &search->profiles.table;
            if (suspect->is_function != is_function || is_listed || growth->status <= GROWTH_GREW ||
                (is_of_rss && !is_function))
                continue;
            if (suspect->subject == SUBJECT_GOROUTINES) {
                if (!is_function && growth->status <= goroutines)
                    continue;
                goroutines = MAX(goroutines, growth->status);
            }
            struct leak_row row = leak_row_describe(arena, growth, featured);
            if (suspect->subject == SUBJECT_GOROUTINES && !is_function)
                row.location.name = "goroutines";
            VECTOR_PUSH(arena, &result->others, row);
        }
    }
}

void leak_rows_list(struct arena *arena, const struct growth_search *search, bool is_of_rss,
                    const struct series *featured, size_t top_count, struct leaks_result *result)
{
    const struct growth_set *profiles = &search->profiles;
    if (is_of_rss) {
        result->total = leak_row_describe(arena, &search->gauges.growths[COURSE_RSS], featured);
        result->other_count = list_growths(arena, search->gauges.growths, COURSE_RSS, featured,
                                           top_count, &result->rows);
    } else if (profiles->table.rows.count) {
        result->total = leak_row_describe(arena, &profiles->growths[COURSE_TOTAL], featured);
        result->other_count =
            list_growths(arena, profiles->growths + 1, profiles->table.rows.count - 1, featured,
                         top_count, &result->rows);
    }
}
