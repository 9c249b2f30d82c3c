#include "diff/side/rollout.h"

#include "base/map.h"
#include "base/text.h"

struct stay {
    int64_t first_ns, overdue_ns;
};

/* An unbroken stretch in which a release had some process. */
struct run {
    const char *release;
    int64_t arrived_ns, last_ns;
    int64_t overdue_ns;        /* it counts as running until then: a scrape or two may be late */
    VECTOR(struct stay) stays; /* one for each of its series */
};
typedef VECTOR(struct run) run_list;

/* A process with one snapshot is taken to be scraped as often as the one before it. */
static int64_t overdue_time(const struct series *series, int64_t *interval_ns)
{
    if (series->snapshot_count > 1)
        *interval_ns =
            (series->last_unix_ns - series->first_unix_ns) / (int64_t)(series->snapshot_count - 1);
    return series->last_unix_ns + *interval_ns + *interval_ns / 2;
}

/* A gap breaks a run only if another release arrived since the run did. */
static run_list find_runs(struct arena *arena, const series_list *all)
{
    run_list runs = {0};
    struct interner releases = {0};
    index_vector newest_runs = {0};
    int64_t interval_ns = 0;
    for (const struct series *series = all->items; series < all->items + all->count; series++) {
        uint32_t release = interner_add_text(arena, &releases, series->release);
        struct run *run =
            release < newest_runs.count ? &runs.items[newest_runs.items[release]] : NULL;
        if (!run || (run != &runs.items[runs.count - 1] && series->first_unix_ns > run->last_ns)) {
            if (!run)
                VECTOR_PUSH(arena, &newest_runs, 0);
            newest_runs.items[release] = (uint32_t)runs.count;
            VECTOR_PUSH(arena, &runs, (struct run){series->release, series->first_unix_ns});
            run = &runs.items[runs.count - 1];
        }
        struct stay stay = {series->first_unix_ns, overdue_time(series, &interval_ns)};
        VECTOR_PUSH(arena, &run->stays, stay);
        run->last_ns = MAX(run->last_ns, series->last_unix_ns);
        run->overdue_ns = MAX(run->overdue_ns, stay.overdue_ns);
    }
    return runs;
}

static size_t count_running(const struct run *run, int64_t time_ns)
{
    size_t count = 0;
    for (size_t i = 0; i < run->stays.count; i++)
        count +=
            run->stays.items[i].first_ns <= time_ns && time_ns <= run->stays.items[i].overdue_ns;
    return count;
}

/* The run of another release that was still going, or ended last, when this one arrived. Of
 * several, the largest and then the oldest: a canary that never took over is no baseline. */
static const struct run *run_before(const run_list *runs, const struct run *arrival)
{
    const struct run *before = NULL;
    for (const struct run *run = runs->items; run < arrival; run++)
        if (!text_equal(run->release, arrival->release) &&
            (!before || MIN(run->overdue_ns, arrival->arrived_ns) >=
                            MIN(before->overdue_ns, arrival->arrived_ns)))
            before = run;
    if (!before)
        return NULL;
    int64_t time_ns = MIN(before->last_ns, arrival->arrived_ns);
    for (size_t i = (size_t)(before - runs->items); i-- > 0;) {
        const struct run *run = &runs->items[i];
        if (run->overdue_ns >= time_ns && run->last_ns > before->arrived_ns &&
            !text_equal(run->release, arrival->release) &&
            count_running(run, time_ns) >= count_running(before, time_ns))
            before = run;
    }
    return before;
}

struct rollout rollout_find(const series_list *series)
{
    SCOPED(arena_release) struct arena scratch = {0};
    run_list runs = find_runs(&scratch, series);
    const struct run *end = runs.items + runs.count, *current = runs.items;
    int64_t newest_ns = 0;
    for (const struct run *run = runs.items; run < end; run++)
        newest_ns = MAX(newest_ns, run->last_ns);
    for (const struct run *run = runs.items; run < end; run++)
        if (run->overdue_ns >= newest_ns)
            current = run;
    const struct run *previous = run_before(&runs, current);
    /* Failing that, a canary that came and went. */
    for (const struct run *run = end; !previous && --run > current;)
        previous = text_equal(run->release, current->release) ? NULL : run;
    return (struct rollout){current->release, previous ? previous->release : NULL};
}

const char **rollout_find_replaced(struct arena *arena, const series_list *series,
                                   const release_list *releases)
{
    SCOPED(arena_release) struct arena scratch = {0};
    run_list runs = find_runs(&scratch, series);
    struct interner names = {0};
    for (size_t i = 0; i < releases->count; i++)
        interner_add_text(&scratch, &names, releases->items[i].name);
    const char **replaced = ARENA_ARRAY(arena, const char *, releases->count);
    /* Backwards, so that a release's first arrival has the last word. */
    for (size_t i = runs.count; i-- > 0;) {
        uint32_t release = interner_find_text(&names, runs.items[i].release);
        const struct run *before = run_before(&runs, &runs.items[i]);
        if (release != NO_INDEX)
            replaced[release] = before ? before->release : NULL;
    }
    return replaced;
}
