#include "diff/stats/growth.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/stats/noise.h"

#include <math.h>

struct judge {
    const struct course_table *table;
    const struct diff_options *options;
    double row_count; /* that are judged */
};

static struct trend_rule rule_for(const struct judge *judge, const struct course_row *row,
                                  const struct course *course, double test_count)
{
    struct trend_rule rule = row->rule;
    rule.chance = FALSE_ALARM_RATE / test_count;
    rule.min_change = course_min_change(judge->options, row->unit, course->size);
    rule.has_noise = judge->options->has_noise_model;
    return rule;
}

/* Whether the witnesses rule out half the rise. */
static bool is_contradicted(const struct course_row *row, const struct rise *rise)
{
    static const double sure_z = 3;
    double per_hour = 0, variance = 0, count = 0;
    for (size_t i = 0; row->witnesses && i < rise->members.count; i++) {
        const struct course *witness = &row->witnesses[rise->members.items[i]];
        size_t first = rise->trend.onset ? course_find(witness, rise->trend.onset_unix_ns) : 0;
        if (first + GROWTH_COLLECTION_COUNT > witness->points.count)
            continue;
        struct stretch stretch = stretch_measure(witness, first);
        per_hour += stretch.rise / stretch.hours;
        variance += (stretch.sampling_variance + stretch.scatter_variance + stretch.step_variance) /
                    (stretch.hours * stretch.hours);
        count++;
    }
    return count > 0 && (per_hour + sure_z * sqrt(variance)) / count < rise->trend.per_hour / 2;
}

static bool has_mature_process(const struct growth *growth)
{
    for (size_t i = 0; i < growth->table->process_count; i++)
        if (course_reading_count(&growth->row->courses[i]) >= LEAK_COLLECTION_COUNT)
            return true;
    return false;
}

static enum growth_status status_of(const struct growth *growth, const struct rise *rise)
{
    enum precedent_kind kind = rise->precedent.kind;
    if (rise->trend.shape == TREND_GREW || kind == PRECEDENT_RECURRING)
        return GROWTH_GREW;
    if (kind == PRECEDENT_ENDED)
        return GROWTH_FILLING;
    if (rise->trend.shape == TREND_GROWING && kind != PRECEDENT_HIGHER)
        return GROWTH_LEAK;
    /* A short-lived process will never be old enough, so others speak for it. */
    bool is_over =
        rise->process != NO_INDEX && course_reading_count(&rise->course) < LEAK_COLLECTION_COUNT &&
        !course_table_is_running(growth->table, rise->process) && has_mature_process(growth);
    return is_over ? GROWTH_GREW : GROWTH_YOUNG;
}

/* Processes that are twice as old show what a young one is on its way to. */
static struct precedent ask_older_replicas(const struct growth *growth, const struct rise *rise)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct course_table *table = growth->table;
    VECTOR(struct course) older = {0};
    int64_t age_ns = course_last(&rise->course)->time_unix_ns - rise->course.started_unix_ns;
    for (size_t i = 0; i < table->process_count; i++) {
        const struct course *course = &growth->row->courses[i];
        if (course_reading_count(course) >= LEAK_COLLECTION_COUNT &&
            course_last(course)->time_unix_ns - course->started_unix_ns >= 2 * age_ns &&
            text_equal(table->processes[i]->release,
                       table->processes[rise->members.items[0]]->release))
            VECTOR_PUSH(&scratch, &older, *course);
    }
    return precedent_find(&rise->course, &rise->trend, &rise->rule, rise->process == NO_INDEX,
                          older.items, older.count);
}

static void add_rise(struct growth *growth, struct rise rise)
{
    if (!rise.trend.shape || is_contradicted(growth->row, &rise))
        return;
    rise.precedent = (struct precedent){PRECEDENT_NONE, 0, rise.trend.chance, NAN};
    if (rise.trend.shape >= TREND_YOUNG) {
        struct precedent older = ask_older_replicas(growth, &rise);
        if (older.kind == PRECEDENT_ENDED || older.kind == PRECEDENT_RECURRING)
            rise.precedent = older;
    }
    rise.status = status_of(growth, &rise);
    VECTOR_PUSH(growth->table->arena, &growth->rises, rise);
}

static double pace_since(const struct course *course, size_t first)
{
    if (first + 2 > course->points.count)
        return NAN;
    struct stretch stretch = stretch_measure(course, first);
    return stretch.rise / stretch.hours;
}

/* The typical processes of a release that were seen for at least half as long as any. */
static index_vector choose_pool(struct arena *arena, const struct growth *growth, size_t leader)
{
    const struct course_table *table = growth->table;
    const struct course *courses = growth->row->courses;
    index_vector release = {0}, pool = {0};
    int64_t longest_ns = 0;
    for (uint32_t i = 0; i < table->typical_count; i++) {
        if (!text_equal(table->processes[i]->release, table->processes[leader]->release))
            continue;
        if (i < leader)
            return pool;
        if (courses[i].points.count < GROWTH_COLLECTION_COUNT)
            continue;
        VECTOR_PUSH(arena, &release, i);
        longest_ns = MAX(longest_ns, course_span_ns(&courses[i]));
    }
    for (size_t i = 0; i < release.count; i++)
        if (2 * course_span_ns(&courses[release.items[i]]) >= longest_ns)
            VECTOR_PUSH(arena, &pool, release.items[i]);
    return pool;
}

static void judge_pool(const struct judge *judge, struct growth *growth, size_t leader)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct arena *arena = judge->table->arena;
    index_vector pool = choose_pool(&scratch, growth, leader);
    if (pool.count < 2)
        return;
    struct course *courses = ARENA_ARRAY(&scratch, struct course, pool.count);
    for (size_t i = 0; i < pool.count; i++)
        courses[i] = growth->row->courses[pool.items[i]];
    struct rise rise = {NO_INDEX, .course = course_pool(&scratch, courses, pool.count),
                        .test_count = 2 * judge->row_count};
    rise.rule = rule_for(judge, growth->row, &rise.course, rise.test_count);
    rise.trend = trend_find(&rise.course, &rise.rule);
    for (size_t i = 0; rise.trend.shape && i < pool.count; i++)
        if (pace_since(&courses[i], rise.trend.onset * courses[i].points.count /
                                        rise.course.points.count) >= 0.4 * rise.trend.per_hour)
            VECTOR_PUSH(arena, &rise.members, pool.items[i]);
    /* What only a few of them do is judged in those. */
    if (2 * rise.members.count <= pool.count)
        return;
    rise.course.points.items = arena_copy(arena, rise.course.points.items,
                                          rise.course.points.count * sizeof(struct course_point));
    add_rise(growth, rise);
}

struct pace_sum {
    double per_hour, variance, now, kept, allocated, count;
};

static void add_pace(struct pace_sum *sum, const struct course *course,
                     const struct trend_rule *rule, size_t first)
{
    if (first + 2 > course->points.count)
        return;
    struct stretch stretch = stretch_measure(course, first);
    size_t last = stretch.part_count - 1;
    if (!last)
        return;
    sum->per_hour += stretch.rise / stretch.hours;
    sum->variance += trend_variance(course, &stretch, rule) / (stretch.hours * stretch.hours);
    sum->now += course_last(course)->value;
    sum->kept += stretch_rise(&stretch, 0, last);
    sum->allocated += stretch.parts[last].allocated - stretch.parts[0].allocated;
    sum->count++;
}

/* Single processes come first in `rises`, so a pool speaks only for those that did not stand out.
 */
static void summarize(struct growth *growth, bool has_noise)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct course_table *table = growth->table;
    const struct rise *end = growth->rises.items + growth->rises.count;
    growth->worst = NULL;
    for (const struct rise *rise = growth->rises.items; rise < end; rise++)
        if (!growth->worst || rise->status > growth->worst->status ||
            (rise->status == growth->worst->status && rise->process != NO_INDEX &&
             rise->trend.per_hour > growth->worst->trend.per_hour))
            growth->worst = rise;
    growth->status = growth->worst ? growth->worst->status : GROWTH_NONE;
    growth->processes.count = 0;
    bool *is_counted = ARENA_ARRAY(&scratch, bool, table->process_count);
    struct pace_sum sum = {0};
    for (const struct rise *rise = growth->rises.items; rise < end; rise++) {
        for (size_t i = 0; rise->status == growth->status && i < rise->members.count; i++) {
            uint32_t process = rise->members.items[i];
            const struct course *course = &growth->row->courses[process];
            if (is_counted[process])
                continue;
            is_counted[process] = true;
            VECTOR_PUSH(table->arena, &growth->processes, process);
            add_pace(&sum, course, &rise->rule,
                     rise->trend.onset * course->points.count / rise->course.points.count);
        }
    }
    struct trend_rule rule = growth->row->rule;
    rule.has_noise = has_noise;
    /* A few readings of a new process would swamp the mean with their noise. */
    bool needs_mature = !growth->worst && has_mature_process(growth);
    for (uint32_t i = 0; !growth->worst && i < table->process_count; i++) {
        const struct course *course = &growth->row->courses[i];
        if (!course->points.count ||
            (needs_mature && course_reading_count(course) < LEAK_COLLECTION_COUNT))
            continue;
        VECTOR_PUSH(table->arena, &growth->processes, i);
        add_pace(&sum, course, &rule, 0);
    }
    growth->per_hour = sum.per_hour / sum.count;
    growth->error_per_hour = sqrt(sum.variance) / sum.count;
    growth->now = sum.now / sum.count;
    growth->kept_share = sum.allocated > 0 ? fmax(0, fmin(1, sum.kept / sum.allocated)) : NAN;
}

struct growth *growth_find(const struct course_table *table, const struct diff_options *options)
{
    struct growth *growths = ARENA_ARRAY(table->arena, struct growth, table->rows.count);
    struct judge judge = {table, options, 0};
    for (size_t row = 0; row < table->rows.count; row++)
        judge.row_count += table->rows.items[row].is_judged;
    /* Half the chance of a false alarm is for the pools. */
    double test_count =
        judge.row_count * (double)table->candidate_count * (table->candidate_count > 1 ? 2 : 1);
    for (size_t index = 0; index < table->rows.count; index++) {
        const struct course_row *row = &table->rows.items[index];
        struct growth *growth = &growths[index];
        *growth = (struct growth){table, row};
        for (uint32_t i = 0; row->is_judged && i < table->process_count; i++) {
            struct rise rise = {i, .course = row->courses[i], .test_count = test_count};
            rise.rule = rule_for(&judge, row, &rise.course, test_count);
            rise.trend = trend_find(&rise.course, &rise.rule);
            if (rise.trend.shape)
                VECTOR_PUSH(table->arena, &rise.members, i);
            add_rise(growth, rise);
        }
        for (size_t i = 0; row->is_judged && i < table->typical_count; i++)
            judge_pool(&judge, growth, i);
        summarize(growth, options->has_noise_model);
    }
    return growths;
}

void growth_add_rising_minima(struct growth *growths, const struct diff_options *options)
{
    const struct course_table *table = growths->table;
    struct judge judge = {table, options, 1};
    for (struct growth *growth = growths; growth < growths + table->rows.count; growth++) {
        if (growth->status)
            continue;
        for (uint32_t i = 0; i < table->process_count; i++) {
            struct rise rise = {i, .course = growth->row->courses[i], .status = GROWTH_GREW};
            rise.rule = rule_for(&judge, growth->row, &rise.course, 1);
            if (!trend_has_rising_minima(&rise.course, rise.rule.min_change))
                continue;
            rise.trend = trend_find(&rise.course, &rise.rule);
            VECTOR_PUSH(table->arena, &rise.members, i);
            VECTOR_PUSH(table->arena, &growth->rises, rise);
        }
        if (2 * growth->rises.count <= table->process_count)
            growth->rises.count = 0;
        summarize(growth, options->has_noise_model);
    }
}

static bool needs_precedent(const struct rise *rise)
{
    return rise->trend.shape >= TREND_YOUNG && rise->precedent.kind == PRECEDENT_NONE;
}

bool growth_is_rising(const struct growth *growths, size_t count)
{
    for (const struct growth *growth = growths; growth < growths + count; growth++)
        for (size_t i = 0; i < growth->rises.count; i++)
            if (needs_precedent(&growth->rises.items[i]))
                return true;
    return false;
}

void growth_hold_against(struct growth *growths, const struct course_table *earlier)
{
    for (size_t row = 0; row < earlier->rows.count; row++) {
        struct growth *growth = &growths[row];
        for (size_t i = 0; i < growth->rises.count; i++) {
            struct rise *rise = &growth->rises.items[i];
            if (!needs_precedent(rise))
                continue;
            rise->precedent =
                precedent_find(&rise->course, &rise->trend, &rise->rule, rise->process == NO_INDEX,
                               earlier->rows.items[row].courses, earlier->process_count);
            rise->status = status_of(growth, rise);
        }
        if (growth->worst)
            summarize(growth, growth->worst->rule.has_noise);
    }
}

const struct rise *growth_rise_in(const struct growth *growth, uint32_t process)
{
    const struct rise *found = NULL;
    for (const struct rise *rise = growth->rises.items;
         rise < growth->rises.items + growth->rises.count; rise++)
        for (size_t i = 0; i < rise->members.count; i++)
            if (rise->members.items[i] == process && (!found || rise->status > found->status))
                found = rise;
    return found;
}

const struct course_row *growth_find_cause(const struct growth *growth, const struct rise *rise,
                                           const struct course_table *profiles)
{
    const struct course_row *cause = NULL;
    double fastest = rise->trend.per_hour / 2;
    for (size_t row = COURSE_TOTAL + 1; row < profiles->rows.count; row++) {
        double sum = 0, count = 0;
        for (size_t i = 0; i < rise->members.count; i++) {
            uint32_t process = course_table_find_process(
                profiles, growth->table->processes[rise->members.items[i]]);
            if (process == NO_INDEX)
                continue;
            const struct course *course = &profiles->rows.items[row].courses[process];
            sum += pace_since(
                course, rise->trend.onset ? course_find(course, rise->trend.onset_unix_ns) : 0);
            count++;
        }
        if (sum / count > fastest) {
            fastest = sum / count;
            cause = &profiles->rows.items[row];
        }
    }
    return cause;
}
