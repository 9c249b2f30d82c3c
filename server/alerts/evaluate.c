/* A service's verdicts, as alerts and as metrics. */
#include "base/clock.h"
#include "base/prometheus_text.h"
#include "base/text.h"
#include "request/run.h"
#include "server/alerts/alerts_private.h"

enum { OWNER_COUNT = 10 };

static const int64_t request_limit_ns = 20 * SECOND_NS;

/* A service without the data for a question is usual, so a failure only means no answer. */
static const struct result *ask(struct arena *arena, struct store *store, enum request_type type,
                                const char *service, const char *side)
{
    struct request *request = request_new(arena, type);
    request->is_remote = true; /* so that no file can stand in for a side */
    request->store = store;
    request->service = service;
    request->diff.top_count = OWNER_COUNT;
    request->deadline_monotonic_ns = clock_monotonic_ns() + request_limit_ns;
    if (side)
        VECTOR_PUSH(arena, &request->operands, side);
    struct result *result = ARENA_NEW(arena, struct result);
    SCOPED(error_release) struct error *error = request_run(arena, request, result);
    return error ? NULL : result;
}

struct evaluation evaluate_service(struct arena *arena, struct store *store,
                                   const struct service_info *service, int64_t leak_window_ns)
{
    struct evaluation evaluation = {.service = service->name};
    if (service->release_count > 1)
        evaluation.change = ask(arena, store, REQUEST_DIFF, service->name, NULL);
    /* A leak ends with the release that had it. */
    int64_t since_unix_ns = service->last_unix_ns - leak_window_ns;
    bool is_release_newer =
        evaluation.change && evaluation.change->diff->sides[1].first_unix_ns > since_unix_ns;
    const char *window = arena_printf(arena, "%s..%s", time_format_rfc3339(since_unix_ns).text,
                                      time_format_rfc3339(service->last_unix_ns + SECOND_NS).text);
    evaluation.leaks =
        ask(arena, store, REQUEST_LEAKS, service->name, is_release_newer ? "current" : window);
    return evaluation;
}

static const struct estimate *total_change(const struct diff_result *diff)
{
    return diff->gauge ? diff->gauge : &diff->total;
}

static bool has_regressed(const struct diff_result *diff)
{
    return diff->verdict == VERDICT_REGRESSED && diff->is_confident;
}

bool alert_from_change(struct arena *arena, const struct evaluation *evaluation, struct alert *out)
{
    if (!evaluation->change)
        return false;
    const struct diff_result *diff = evaluation->change->diff;
    *out = (struct alert){
        .name = "regression",
        .service = evaluation->service,
        .release = diff->sides[1].release,
        .is_firing = has_regressed(diff),
        .summary = arena_printf(arena, "%s %s against %s: %s, %s %s", evaluation->service,
                                diff->sides[1].release, diff->sides[0].release,
                                verdict_name(diff->verdict), diff->measure.metric,
                                change_format(total_change(diff)->delta, diff->measure.unit).text),
        .result = evaluation->change};
    return out->is_firing || diff->verdict == VERDICT_NO_CHANGE ||
           diff->verdict == VERDICT_IMPROVED;
}

bool alert_from_leaks(struct arena *arena, const struct evaluation *evaluation, struct alert *out)
{
    if (!evaluation->leaks)
        return false;
    const struct leaks_result *leaks = evaluation->leaks->leaks;
    *out = (struct alert){
        .name = "leak",
        .service = evaluation->service,
        .release = leaks->side.release,
        .is_firing = leaks->verdict == VERDICT_LEAK,
        .is_doubtful = leaks->total.status || leaks->rows.count,
        .summary = arena_printf(arena, "%s: %s", evaluation->service, verdict_name(leaks->verdict)),
        .result = evaluation->leaks};
    if (out->is_firing)
        out->summary = arena_printf(arena, "%s, %s", out->summary, leaks->summary);
    return out->is_firing || leaks->verdict == VERDICT_NO_LEAK;
}

enum family { LIVE, GROWTH, OWNER_GROWTH, LEAK, DELTA, OWNER_DELTA, REGRESSED };

static const struct {
    const char *name, *help;
} families[EVALUATION_FAMILY_COUNT] = {
    [LIVE] = {"live_bytes", "The live heap of one process, by its profile."},
    [GROWTH] = {"growth_bytes_per_second", "How fast the live heap of one process grows."},
    [OWNER_GROWTH] = {"function_growth_bytes_per_second", "The same for the functions that grow."},
    [LEAK] = {"leak", "Whether the verdict of 'leaks' is LEAK."},
    [DELTA] = {"release_delta_bytes", "The change of the live heap since the previous release."},
    [OWNER_DELTA] = {"function_release_delta_bytes", "The same for the functions that changed."},
    [REGRESSED] = {"release_regressed", "Whether the current release regressed, confidently."},
};

static void add(struct evaluation_metrics *metrics, enum family family, const char *service,
                const char *release, const char *function, double value)
{
    const char *const labels[] = {
        "service", service, "release", release ? release : "", function ? "function" : NULL,
        function,  NULL};
    prometheus_add_sample(&metrics->families[family], families[family].name, labels, value);
}

static void add_leaks(struct evaluation_metrics *metrics, const char *service,
                      const struct leaks_result *leaks)
{
    const double hour_seconds = (double)HOUR_NS / (double)SECOND_NS;
    const char *release = leaks->side.release;
    add(metrics, LEAK, service, release, NULL, leaks->verdict == VERDICT_LEAK);
    if (!text_equal(leaks->measure.unit, "bytes"))
        return;
    add(metrics, LIVE, service, release, NULL, leaks->total.now);
    add(metrics, GROWTH, service, release, NULL, leaks->total.per_hour / hour_seconds);
    for (size_t i = 0; i < leaks->rows.count; i++)
        add(metrics, OWNER_GROWTH, service, release, leaks->rows.items[i].location.name,
            leaks->rows.items[i].per_hour / hour_seconds);
}

static void add_change(struct evaluation_metrics *metrics, const char *service,
                       const struct diff_result *diff)
{
    const char *release = diff->sides[1].release;
    add(metrics, REGRESSED, service, release, NULL, has_regressed(diff));
    if (!text_equal(diff->measure.unit, "bytes"))
        return;
    add(metrics, DELTA, service, release, NULL, total_change(diff)->delta);
    for (size_t i = 0; i < MIN(diff->rows.count, OWNER_COUNT); i++)
        add(metrics, OWNER_DELTA, service, release, diff->rows.items[i].location.name,
            diff->rows.items[i].estimate.delta);
}

void evaluation_metrics_add(struct evaluation_metrics *metrics, const struct evaluation *evaluation)
{
    if (evaluation->leaks)
        add_leaks(metrics, evaluation->service, evaluation->leaks->leaks);
    if (evaluation->change)
        add_change(metrics, evaluation->service, evaluation->change->diff);
}

void evaluation_metrics_take(struct evaluation_metrics *metrics, struct buffer *out)
{
    for (size_t i = 0; i < EVALUATION_FAMILY_COUNT; i++) {
        prometheus_add_family(out, families[i].name, families[i].help);
        buffer_add_text(out, buffer_text(&metrics->families[i]));
        buffer_release(&metrics->families[i]);
    }
}
