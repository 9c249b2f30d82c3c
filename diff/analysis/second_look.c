#include "diff/analysis/second_look.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/gate_sides.h"

/* RSS is judged by what the other two explain, so it comes last. */
static const enum signal_kind levels[] = {SIGNAL_HEAP, SIGNAL_GOROUTINES, SIGNAL_MEMORY};

/* Compares, with the default noise, the levels that the first look found. */
static struct error *compare_levels(const struct signal_context *first_look,
                                    const struct judged_signal *signals, struct side base,
                                    struct side new, struct judged_signal out[SIGNAL_KIND_COUNT])
{
    struct arena *arena = first_look->arena;
    struct diff_options *options = arena_copy(arena, first_look->options, sizeof *options);
    options->learns_noise = options->matches_ages = false;
    struct signal_context context = *first_look;
    context.options = options;
    context.first = NULL;
    context.calibration.conditions = NULL;
    struct side *const sides[] = {arena_copy(arena, &base, sizeof base),
                                  arena_copy(arena, &new, sizeof new)};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        enum signal_kind kind = levels[i];
        out[kind] = (struct judged_signal){0};
        if (!signals[kind].signal.unit)
            continue;
        TRY(kind == SIGNAL_MEMORY
                ? signal_compare_memory(&context, sides, &out[SIGNAL_HEAP].signal,
                                        &out[SIGNAL_GOROUTINES].signal, &out[kind])
                : signal_compare(&context, kind, sides, &out[kind]));
    }
    return NULL;
}

static bool has_level_with(const struct judged_signal *signals, enum signal_outcome outcome)
{
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (signals[levels[i]].signal.outcome == outcome)
            return true;
    return false;
}

static struct error *look_at_the_end(const struct signal_context *context,
                                     const struct side sides[2], struct judged_signal *signals)
{
    struct arena *arena = context->arena;
    struct judged_signal late[SIGNAL_KIND_COUNT];
    struct side running = side_running(arena, &sides[1]);
    TRY(compare_levels(context, signals, side_tail(arena, &sides[0]), side_tail(arena, &running),
                       late));
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        struct signal *signal = &signals[levels[i]].signal;
        const struct signal *end = &late[levels[i]].signal;
        const struct adjusted_change *change = &end->estimate.adjusted;
        if (signal->outcome != SIGNAL_PASSED || end->outcome != SIGNAL_FAILED ||
            change->delta <= context->policy->of[levels[i]].must_see * change->baseline)
            continue;
        signal->outcome = SIGNAL_UNDECIDED;
        signal->cause = end->cause;
        signal->reason = arena_printf(
            arena, "%s on average, but %+.0f%% in the newest snapshots, which may last",
            signal->reason, 100 * change->delta / change->baseline);
    }
    return NULL;
}

static struct error *look_at_the_start(const struct signal_context *context,
                                       const struct side sides[2], struct judged_signal *signals)
{
    struct arena *arena = context->arena;
    struct side start = sides[1];
    if (!context->options->matches_ages || !sides[0].store || !side_cut_to_age(&start, &sides[0]))
        return NULL;
    struct judged_signal early[SIGNAL_KIND_COUNT], own[SIGNAL_KIND_COUNT];
    TRY(compare_levels(context, signals, sides[0], start, early));
    TRY(compare_levels(context, signals, sides[0], side_tail(arena, &sides[0]), own));
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        struct signal *signal = &signals[levels[i]].signal;
        const struct estimate *growth = &own[levels[i]].signal.estimate;
        double tolerance = context->policy->of[levels[i]].tolerance;
        const struct adjusted_change *alike = &early[levels[i]].signal.estimate.adjusted;
        if (signal->outcome != SIGNAL_FAILED || !early[levels[i]].signal.unit ||
            alike->delta > tolerance * alike->baseline ||
            growth->delta <= tolerance / 2 * growth->base)
            continue;
        signal->outcome = SIGNAL_UNDECIDED;
        signal->reason = arena_printf(arena,
                                      "%s; but the baseline was still growing when it ended after "
                                      "%s, and until that age the two are alike",
                                      signal->reason, duration_format(start.max_age_ns).text);
    }
    return NULL;
}

struct error *second_look_take(const struct signal_context *context, const struct side sides[2],
                               struct judged_signal signals[SIGNAL_KIND_COUNT])
{
    if (!sides[1].store)
        return NULL;
    if (has_level_with(signals, SIGNAL_FAILED))
        TRY(look_at_the_start(context, sides, signals));
    return has_level_with(signals, SIGNAL_PASSED) ? look_at_the_end(context, sides, signals) : NULL;
}
