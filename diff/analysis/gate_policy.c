#include "diff/analysis/gate_policy.h"

#include "base/text.h"

#include <math.h>

double signal_default_tolerance(enum signal_kind kind)
{
    return kind == SIGNAL_HEAP || kind == SIGNAL_LEAK   ? 0.05
           : kind == SIGNAL_ALLOC || kind == SIGNAL_CPU ? 0.10
                                                        : 0.25;
}

struct error *signals_parse(const char *list, bool out[SIGNAL_KIND_COUNT])
{
    SCOPED(arena_release) struct arena scratch = {0};
    const char *names[SIGNAL_KIND_COUNT];
    for (enum signal_kind kind = 0; kind < SIGNAL_KIND_COUNT; kind++)
        names[kind] = signal_name(kind);
    text_vector given = text_split(&scratch, list, ',');
    if (!given.count)
        return error_new(ERROR_USAGE, "no signal is named; is a variable not set?");
    for (size_t i = 0; i < given.count; i++) {
        size_t kind = 0;
        while (kind < SIGNAL_KIND_COUNT && !text_equal(names[kind], given.items[i]))
            kind++;
        if (kind == SIGNAL_KIND_COUNT)
            return error_new(ERROR_USAGE, "there is no signal '%s'; there are %s", given.items[i],
                             text_join(&scratch, names, SIGNAL_KIND_COUNT, ", "));
        out[kind] = true;
    }
    return NULL;
}

/* Applies the text if it names signals and `is_named`, or if neither holds. */
static struct error *apply_tolerance(const char *text, bool is_named, struct gate_policy *policy)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const char *equals = strchr(text, '=');
    bool is_chosen[SIGNAL_KIND_COUNT] = {0};
    struct amount amount;
    if (is_named != (equals != NULL))
        return NULL;
    if (equals)
        TRY(signals_parse(arena_text_part(&scratch, text, (size_t)(equals - text)), is_chosen));
    SCOPED(error_release)
    struct error *error = amount_parse(text_trim(&scratch, equals ? equals + 1 : text), &amount);
    if (error || !amount.is_percent)
        return error_new(ERROR_USAGE,
                         "'%s' is not a percentage; write 10%% or cpu=20%%, and repeat the flag "
                         "for another signal",
                         text);
    for (size_t kind = 0; kind < SIGNAL_KIND_COUNT; kind++)
        if (!equals || is_chosen[kind])
            policy->of[kind].tolerance = amount.value / 100;
    return NULL;
}

struct error *gate_policy_of(const struct gate_options *options, struct gate_policy *out)
{
    bool is_listed[SIGNAL_KIND_COUNT] = {0};
    if (options->signals)
        TRY_WRAP(signals_parse(options->signals, is_listed), "--signals");
    for (enum signal_kind kind = 0; kind < SIGNAL_KIND_COUNT; kind++)
        out->of[kind] = (struct signal_limits){!options->signals || is_listed[kind],
                                               signal_default_tolerance(kind)};
    /* A signal's own tolerance wins, wherever it stands. */
    for (int is_named = 0; is_named < 2; is_named++)
        for (size_t i = 0; i < options->tolerances.count; i++)
            TRY_WRAP(apply_tolerance(options->tolerances.items[i], is_named, out), "--tolerance");
    for (size_t kind = 0; kind < SIGNAL_KIND_COUNT; kind++)
        out->of[kind].must_see = fmax(options->must_see.value / 100, 2 * out->of[kind].tolerance);
    return NULL;
}
