#include "diff/analysis/leak_deaths.h"

#include "base/text.h"
#include "diff/analysis/check.h"
#include "diff/analysis/postmortem.h"
#include "diff/names/filter.h"

#include <math.h>

enum { EXAMINED_DEATH_COUNT = 10 };

static double last_rss(const memory_point_list *memory)
{
    return memory->count ? memory->items[memory->count - 1].parts.rss : NAN;
}

/* Every process grows as it starts, so growth counts only beyond the size of those that last. */
static bool was_starved(const struct death *death, const struct leaks_result *result)
{
    double grown = 0;
    for (size_t i = 0; i < death->rows.count; i++)
        grown += death->rows.items[i].new - death->rows.items[i].base;
    return death->cause == DEATH_OOM ||
           (death->growth &&
            (last_rss(&death->memory) > OUTSIZE_RATIO * last_rss(&result->memory) ||
             grown > OUTSIZE_RATIO * result->total.now));
}

struct error *leak_deaths_judge(const struct inputs *inputs, struct gate *gate,
                                struct leaks_result *result)
{
    const struct side *side = inputs->sides[0].side;
    if (!side->is_stored || !text_equal(result->measure.unit, "bytes") ||
        filter_drops_samples(&inputs->options->filters))
        return NULL;
    SCOPED(arena_release) struct arena scratch = {0};
    struct diff_options options = *inputs->options;
    options.top_count = EXAMINED_DEATH_COUNT;
    struct postmortem_request request = {side->store, NULL, side, INT64_MAX, &options};
    for (size_t i = 0; i < side->ranges.count; i++)
        request.since_unix_ns =
            MIN(request.since_unix_ns, side->ranges.items[i].series->first_unix_ns);
    struct postmortem_result found = {0};
    TRY(postmortem_list(&scratch, &request, &found));
    for (const struct death *death = found.deaths.items;
         death < found.deaths.items + found.deaths.count; death++) {
        if (!was_starved(death, result) && (result->verdict == VERDICT_NO_LEAK || !death->growth))
            continue;
        const char *reason = arena_printf(inputs->arena, "%s died %s; see postmortem",
                                          death->instance, death_describe(&scratch, death));
        if (result->verdict != VERDICT_NO_LEAK) {
            ADD_MESSAGE(inputs->arena, &result->notes, "%s.", reason);
            break;
        }
        gate_add(inputs->arena, gate, (struct gate_rule){"deaths", GATE_UNDECIDED, reason});
        result->verdict = VERDICT_INSUFFICIENT;
        result->summary = reason;
        break;
    }
    return NULL;
}
