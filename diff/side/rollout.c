#include "diff/side/rollout.h"

#include "base/map.h"
#include "base/text.h"

/* An unbroken stretch in which a release had some process. */
struct run {
    const char *release;
    int64_t arrived_ns, last_ns;
    int64_t overdue_ns; /* it counts as running until then: a scrape or two may be late */
};
typedef VECTOR(struct run) run_list;

static int64_t overdue_time(const struct series *series)
{
    if (series->snapshot_count < 2)
        return series->last_unix_ns;
    int64_t interval_ns =
        (series->last_unix_ns - series->first_unix_ns) / (int64_t)(series->snapshot_count - 1);
    return series->last_unix_ns + interval_ns + interval_ns / 2;
}

/* A gap breaks a run only if another release arrived since the run did. */
static run_list find_runs(struct arena *arena, const series_list *all)
{
    run_list runs = {0};
    struct interner releases = {0};
    index_vector newest_runs = {0};
    for (const struct series *series = all->items; series < all->items + all->count; series++) {
        uint32_t release = interner_add_text(arena, &releases, series->release);
        struct run *run =
            release < newest_runs.count ? &runs.items[newest_runs.items[release]] : NULL;
        if (run && (run == &runs.items[runs.count - 1] || series->first_unix_ns <= run->last_ns)) {
            run->last_ns = MAX(run->last_ns, series->last_unix_ns);
            run->overdue_ns = MAX(run->overdue_ns, overdue_time(series));
            continue;
        }
        if (!run)
            VECTOR_PUSH(arena, &newest_runs, 0);
        newest_runs.items[release] = (uint32_t)runs.count;
        VECTOR_PUSH(arena, &runs,
                    (struct run){series->release, series->first_unix_ns, series->last_unix_ns,
                                 overdue_time(series)});
    }
    return runs;
}

struct rollout rollout_find(const series_list *series)
{
    SCOPED(arena_release) struct arena scratch = {0};
    run_list runs = find_runs(&scratch, series);
    const struct run *end = runs.items + runs.count, *current = runs.items, *before = NULL,
                     *after = NULL;
    int64_t newest_ns = 0;
    for (const struct run *run = runs.items; run < end; run++)
        newest_ns = MAX(newest_ns, run->last_ns);
    for (const struct run *run = runs.items; run < end; run++)
        if (run->overdue_ns >= newest_ns)
            current = run;
    for (const struct run *run = runs.items; run < end; run++) {
        if (text_equal(run->release, current->release))
            continue;
        if (run > current)
            after = run; /* a canary that came and went */
        else if (!before || MIN(run->overdue_ns, current->arrived_ns) >=
                                MIN(before->overdue_ns, current->arrived_ns))
            before = run;
    }
    const struct run *previous = before ? before : after;
    return (struct rollout){current->release, previous ? previous->release : NULL};
}
