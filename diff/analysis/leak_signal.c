#include "diff/analysis/leak_signal.h"

#include "base/units.h"
#include "diff/analysis/growth_search.h"
#include "diff/stats/noise.h"

#include <math.h>

/* The chance of a false failure at one look, for each table of courses. */
static const double failing_chance = 2e-5;

/* In rising order of concern. */
enum finding_kind {
    FOUND_NOTHING,
    FOUND_FILLING,
    FOUND_TOLERATED,
    FOUND_OLD,
    FOUND_YOUNG,
    FOUND_LEAK
};

struct found_rise {
    enum finding_kind kind;
    const struct suspect *suspect;
    const struct rise *rise;
};

static enum finding_kind classify(const struct rise *rise, double tolerance)
{
    if (rise->status < GROWTH_YOUNG)
        return rise->status == GROWTH_FILLING ? FOUND_FILLING : FOUND_NOTHING;
    if (rise->precedent.kind == PRECEDENT_ALIKE)
        return FOUND_OLD;
    if (rise->trend.per_hour - rise->precedent.per_hour <= tolerance * rise->course.size)
        return FOUND_TOLERATED;
    bool is_sure =
        fmax(rise->trend.chance, rise->precedent.chance) * rise->test_count <= failing_chance;
    return rise->status == GROWTH_LEAK && is_sure ? FOUND_LEAK : FOUND_YOUNG;
}

static struct found_rise find_worst(const struct growth_search *search, double tolerance)
{
    struct found_rise worst = {0};
    for (const struct suspect *suspect = search->suspects.items;
         suspect < search->suspects.items + search->suspects.count; suspect++) {
        for (size_t i = 0; i < suspect->growth->rises.count; i++) {
            const struct rise *rise = &suspect->growth->rises.items[i];
            enum finding_kind kind = classify(rise, tolerance);
            if (kind > worst.kind || (kind && kind == worst.kind &&
                                      suspect_outranks(suspect, rise, worst.suspect, worst.rise)))
                worst = (struct found_rise){kind, suspect, rise};
        }
    }
    return worst;
}

static const char *describe_meaning(struct arena *arena, const struct found_rise *found,
                                    double tolerance)
{
    const struct precedent *precedent = &found->rise->precedent;
    const char *unit = found->suspect->growth->row->unit;
    switch (found->kind) {
    case FOUND_FILLING:
        return arena_printf(arena, "like a cache that fills, and should stop near %s",
                            value_format(precedent->ends_at, unit).text);
    case FOUND_TOLERATED:
        return arena_printf(arena, "which is within %.4g%% of its size an hour", 100 * tolerance);
    case FOUND_OLD:
        return "as in the baseline at that age: an old leak, or a cache that fills";
    case FOUND_YOUNG:
        if (precedent->kind == PRECEDENT_HIGHER)
            return arena_printf(arena,
                                "and is not yet past the %s that the baseline held; waiting for it "
                                "to stop or to pass that",
                                value_format(precedent->ends_at, unit).text);
        return arena_printf(arena, "which is %s; waiting for it to stop or to go on",
                            rise_describe_doubt(found->rise));
    default:
        if (precedent->kind == PRECEDENT_NONE)
            return "and keeps growing";
        return precedent->per_hour < found->rise->trend.per_hour / 10
                   ? "and keeps growing, which the baseline did not"
                   : arena_printf(arena, "%.1f times as fast as in the baseline at that age",
                                  found->rise->trend.per_hour / precedent->per_hour);
    }
}

static void describe(struct arena *arena, const struct found_rise *found, double tolerance,
                     struct signal *out)
{
    static const double hour_seconds = 3600;
    const struct rise *rise = found->rise;
    const struct growth *growth = found->suspect->growth;
    const struct course_row *cause = suspect_cause(found->suspect, rise);
    out->cause =
        cause && found->kind >= FOUND_YOUNG ? arena_text(arena, cause->location.name) : NULL;
    out->unit = arena_printf(arena, "%s/second", growth->row->unit);
    double base = rise->precedent.per_hour / hour_seconds,
           new = rise->trend.per_hour / hour_seconds,
           error = rise->trend.error_per_hour / hour_seconds;
    out->estimate = (struct estimate){base,
                                      new,
                                      new - base,
                                      new - base - INTERVAL_Z *error,
                                      new - base + INTERVAL_Z *error,
                                      error,
                                      NAN,
                                      found->kind == FOUND_LEAK};
    const char *where = growth->processes.count == 1
                            ? growth->table->processes[growth->processes.items[0]]->instance
                            : arena_printf(arena, "%zu processes", growth->processes.count);
    out->reason = arena_printf(
        arena, "in %s, %s%s grew by %s, %s", where,
        cause && !out->cause ? arena_printf(arena, "%s in ", cause->location.name) : "",
        suspect_name(found->suspect),
        growth_describe_pace(arena, rise->trend.per_hour, rise_length_ns(rise), growth->row->unit,
                             NULL),
        describe_meaning(arena, found, tolerance));
}

struct error *leak_signal_judge(struct arena *arena, struct side *base, struct side *new,
                                const struct diff_options *options, double tolerance,
                                struct signal *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    *out = (struct signal){"leak",
                           SIGNAL_ABSENT,
                           NULL,
                           {NAN, NAN, NAN, NAN, NAN, NAN, NAN},
                           .reason = "no process has two snapshots of its heap or goroutines"};
    struct growth_search search;
    TRY(growth_search_run(&scratch, new, options,
                          &(struct growth_plan){"heap", "inuse_space", true, base}, &search));
    if (!search.suspects.count)
        return NULL;
    struct found_rise worst = find_worst(&search, tolerance);
    out->outcome = worst.kind == FOUND_LEAK    ? SIGNAL_FAILED
                   : worst.kind == FOUND_YOUNG ? SIGNAL_UNDECIDED
                                               : SIGNAL_PASSED;
    out->reason = "nothing keeps growing";
    if (worst.kind)
        describe(arena, &worst, tolerance, out);
    return NULL;
}
