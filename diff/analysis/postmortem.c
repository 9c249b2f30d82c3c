#include "diff/analysis/postmortem.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/top_n.h"
#include "base/units.h"
#include "diff/analysis/course_reader.h"
#include "diff/analysis/memory_course.h"
#include "diff/rows/location.h"
#include "diff/stats/final_rise.h"

#include <math.h>

/* A process that is killed for its memory was last seen with at least this share of its limit. */
static const double near_limit_share = 0.9;

static const int64_t together_ns = 5 * MINUTE_NS;

/* Of one process. */
struct remains {
    struct course_table gauges, heap, goroutines;
};

static struct error *read_remains(struct arena *arena, const struct side *side,
                                  const struct life *life, struct diff_options options,
                                  struct remains *out)
{
    /* One that died young has little but its warm-up. */
    if (life->series->snapshot_count < LEAK_COLLECTION_COUNT && options.warmup_ns < 0)
        options.warmup_ns = 0;
    struct course_source source = {arena, side, &options, .ends_exactly = true};
    TRY(course_read_gauges(&source, &out->gauges));
    options.kind = "heap";
    options.metric = "inuse_space";
    TRY(course_read_profiles(&source, &out->gauges, NULL, &out->heap));
    options.kind = options.metric = "goroutine";
    return course_read_profiles(&source, &out->gauges, NULL, &out->goroutines);
}

static struct final_rise rise_of(const struct course_table *table, size_t row,
                                 const struct diff_options *options)
{
    if (!table->process_count || row >= table->rows.count)
        return (struct final_rise){0};
    const struct course_row *found = &table->rows.items[row];
    struct trend_rule rule = found->rule;
    rule.min_change = course_min_change(options, found->unit, found->courses[0].size);
    return final_rise_find(&found->courses[0], rule);
}

static death_row_list list_rows(struct arena *arena, const struct course_table *table,
                                int64_t onset_unix_ns, const struct diff_options *options)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct final_rise *rises = ARENA_ARRAY(&scratch, struct final_rise, table->rows.count);
    struct top_n top_n = {.limit = (size_t)options->top_count};
    for (uint32_t i = COURSE_TOTAL + 1; i < table->rows.count; i++) {
        const struct course_row *row = &table->rows.items[i];
        struct trend_rule rule = row->rule;
        rule.min_change = course_min_change(options, row->unit, row->courses[0].size);
        rises[i] = final_rise_since(&row->courses[0], rule, onset_unix_ns);
        if (rises[i].onset_unix_ns)
            top_n_offer(
                &scratch, &top_n,
                (struct top_n_item){i, 0, rises[i].new - rises[i].base, row->location.name});
    }
    top_n_finish(&top_n);
    death_row_list rows = {0};
    for (size_t i = 0; i < top_n.rows.count; i++) {
        uint32_t key = top_n.rows.items[i].key;
        VECTOR_PUSH(arena, &rows,
                    (struct death_row){location_copy(arena, &table->rows.items[key].location),
                                       rises[key].base, rises[key].new});
    }
    return rows;
}

/* The heap leads if it explains RSS, of which it makes up about half. */
static void describe_growth(struct arena *arena, const struct remains *remains,
                            const struct diff_options *options, struct death *death)
{
    const struct {
        const char *name, *unit;
        struct final_rise rise;
    } candidates[] = {
        {"the heap", "bytes", rise_of(&remains->heap, COURSE_TOTAL, options)},
        {"RSS", "bytes", rise_of(&remains->gauges, COURSE_RSS, options)},
        {"goroutines", "count", rise_of(&remains->goroutines, COURSE_TOTAL, options)},
        {"goroutines", "count", rise_of(&remains->gauges, COURSE_GOROUTINES, options)},
    };
    const struct final_rise *heap = &candidates[0].rise, *rss = &candidates[1].rise;
    size_t i = rss->onset_unix_ns && heap->new - heap->base < (rss->new - rss->base) / 4;
    while (i < COUNT_OF(candidates) && !candidates[i].rise.onset_unix_ns)
        i++;
    if (i == COUNT_OF(candidates))
        return;
    const struct final_rise *rise = &candidates[i].rise;
    const char *unit = candidates[i].unit;
    int64_t length_ns = death->last_seen_unix_ns - rise->onset_unix_ns;
    death->onset_unix_ns = rise->onset_unix_ns;
    death->rows = list_rows(arena, &remains->heap, rise->onset_unix_ns, options);
    death->goroutines = list_rows(arena, &remains->goroutines, rise->onset_unix_ns, options);
    death->growth = arena_printf(
        arena, "%s grew from %s to %s in %s", candidates[i].name,
        value_format(round(rise->base), unit).text, value_format(round(rise->new), unit).text,
        duration_format(length_ns - (length_ns > 10 * SECOND_NS ? length_ns % SECOND_NS : 0)).text);
    const death_row_list *rows = i == 0 ? &death->rows : &death->goroutines;
    if (i != 1 && rows->count &&
        rows->items[0].new - rows->items[0].base > (rise->new - rise->base) / 2)
        death->growth = arena_printf(arena, "%s, most of it in %s", death->growth,
                                     rows->items[0].location.name);
}

static struct error *find_last_heap(struct store *store, const struct series *series,
                                    struct death *death)
{
    SCOPED(arena_release) struct arena scratch = {0};
    snapshot_list snapshots;
    TRY(store_list_snapshots(store, &scratch,
                             &(struct snapshot_query){{series->service, series->release, "heap",
                                                       series->last_unix_ns, series->last_unix_ns}},
                             &snapshots));
    for (size_t i = 0; i < snapshots.count; i++) {
        if (snapshots.items[i].process != series->process)
            continue;
        death->snapshot = snapshots.items[i].id;
        death->snapshot_unix_ns = snapshots.items[i].time_unix_ns;
    }
    return NULL;
}

struct error *postmortem_examine(struct arena *arena, struct store *store,
                                 const struct diff_options *options, struct ending *ending)
{
    const struct life *life = ending->life;
    struct death *death = &ending->death;
    if (!life)
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    struct side side = life_side(&scratch, store, life);
    struct remains remains;
    struct memory_course course;
    TRY(read_remains(&scratch, &side, life, *options, &remains));
    TRY(memory_course_read(&scratch, store, life->series, &course));
    describe_growth(arena, &remains, options, death);
    for (size_t i = 0; i < course.points.count; i++)
        VECTOR_PUSH(arena, &death->memory, course.points.items[i]);
    death->limit = memory_course_project(&course, 0, &(struct memory_growth){.heap_bytes = NAN});
    if (death->onset_unix_ns)
        death->memory_change = memory_course_explain(arena, &course, death->onset_unix_ns);
    if (!death->termination && death->limit.now >= near_limit_share * death->limit.value)
        death->reason = arena_printf(arena, "%s, at its memory limit", death->reason);
    return find_last_heap(store, life->series, death);
}

static bool is_on_side(const struct side *side, const struct death *death)
{
    for (size_t i = 0; side && i < side->ranges.count; i++) {
        const struct series *series = side->ranges.items[i].series;
        if (death->process ? series->process == death->process &&
                                 series->last_unix_ns >= death->last_seen_unix_ns
                           : text_equal(series->instance, death->instance) &&
                                 (side->has_whole_lives || side->means_now ||
                                  (death->time_unix_ns >= series->first_unix_ns &&
                                   death->time_unix_ns <= series->last_unix_ns)))
            return true;
    }
    return !side;
}

/* Nothing tells such restarts from a fault that hits every replica, so they stay on the list. */
static void note_joint_restarts(struct arena *arena, struct postmortem_result *result)
{
    const struct death *end = result->deaths.items + result->deaths.count;
    for (const struct death *death = result->deaths.items; death + 1 < end; death++) {
        const struct death *other = death + 1;
        if (!death->termination && !other->termination && !death->growth && !other->growth &&
            text_equal(death->service, other->service) &&
            !text_equal(death->instance, other->instance) &&
            death->time_unix_ns - other->time_unix_ns < together_ns) {
            ADD_MESSAGE(arena, &result->notes,
                        "Several processes of %s ended together, and none had grown. A restart by "
                        "hand looks like that too.",
                        death->service);
            return;
        }
    }
}

static struct error *find_in_service(struct arena *arena, const struct postmortem_request *request,
                                     const char *service, ending_list *endings,
                                     size_t *process_count)
{
    series_list series;
    TRY(store_list_series(request->store, arena, &(struct store_filter){service}, &series));
    range_list ranges = ranges_of(arena, &series, NULL, 0);
    life_list lives = lives_of(arena, &ranges);
    for (size_t i = 0; i < lives.count; i++)
        *process_count += lives.items[i].last_unix_ns >= request->since_unix_ns;
    return deaths_find(arena,
                       &(struct death_search){request->store, service, &lives,
                                              request->since_unix_ns, request->options},
                       endings);
}

struct error *postmortem_list(struct arena *arena, const struct postmortem_request *request,
                              struct postmortem_result *out)
{
    const struct side *side = request->side;
    const char *wanted = side ? side->ranges.items[0].series->service : request->service;
    service_list services;
    ending_list endings = {0};
    TRY(store_list_services(request->store, arena, &services));
    for (size_t i = 0; i < services.count; i++)
        if (!wanted || text_equal(services.items[i].name, wanted))
            TRY(find_in_service(arena, request, services.items[i].name, &endings,
                                &out->process_count));
    if (side)
        out->process_count = side_summarize(side).process_count;
    endings_sort(&endings);
    size_t most_count =
        request->options->top_count ? (size_t)request->options->top_count : SIZE_MAX;
    for (struct ending *ending = endings.items; ending < endings.items + endings.count; ending++) {
        if (!is_on_side(side, &ending->death) ||
            (request->until_unix_ns && ending->death.time_unix_ns > request->until_unix_ns))
            continue;
        if (out->deaths.count == most_count) {
            out->other_count++;
            continue;
        }
        TRY(postmortem_examine(arena, request->store, request->options, ending));
        VECTOR_PUSH(arena, &out->deaths, ending->death);
    }
    note_joint_restarts(arena, out);
    return NULL;
}

const char *death_describe(struct arena *arena, const struct death *death)
{
    return arena_printf(arena, "at %s UTC, when %s%s%s", time_format(death->time_unix_ns).text,
                        death->reason, death->growth ? "; " : "", death->growth ?: "");
}
