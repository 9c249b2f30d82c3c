#include "server/alerts/metrics.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/prometheus_text.h"
#include "base/text.h"
#include "diff/scorecard.h"

enum { FUNCTION_COUNT = 10 };

enum family {
    OUTCOME,
    SIGNAL_FAILING,
    SIGNAL_CHANGE,
    REGRESSED,
    DELTA,
    OWNER_DELTA,
    LIVE,
    GROWTH,
    OWNER_GROWTH,
    LEAK,
    FAMILY_COUNT
};

/* clang-format off */
static const struct {
    enum question question;
    const char *name, *help;
} families[FAMILY_COUNT] = {
    [OUTCOME] = {QUESTION_GATE, "gate_outcome", "Whether 'gate' has this outcome for the current release."},
    [SIGNAL_FAILING] = {QUESTION_GATE, "signal_failed", "Whether 'gate' fails this signal."},
    [SIGNAL_CHANGE] = {QUESTION_GATE, "signal_change_ratio", "Its change at equal traffic, as a share of the baseline."},
    [REGRESSED] = {QUESTION_GATE, "release_regressed", "Whether 'gate' fails the current release's heap."},
    [DELTA] = {QUESTION_GATE, "release_delta_bytes", "The change of the live heap since the previous release."},
    [OWNER_DELTA] = {QUESTION_DIFF, "function_release_delta_bytes", "The same for the functions that changed."},
    [LIVE] = {QUESTION_LEAKS, "live_bytes", "The live heap of one process, by its profile."},
    [GROWTH] = {QUESTION_LEAKS, "growth_bytes_per_second", "How fast the live heap of one process grows."},
    [OWNER_GROWTH] = {QUESTION_LEAKS, "function_growth_bytes_per_second", "The same for the functions that grow."},
    [LEAK] = {QUESTION_LEAKS, "leak", "Whether the verdict of 'leaks' is LEAK."},
};
/* clang-format on */

struct service_metrics {
    const char *name;
    bool is_listed, is_failing;
    size_t error_count;
    int64_t success_unix_ns;
    struct buffer samples[FAMILY_COUNT];
};

static struct service_metrics *find_service(struct assessment_metrics *metrics, const char *name)
{
    uint32_t index = interner_add_text(&metrics->arena, &metrics->names, name);
    if (index == metrics->services.count) {
        struct service_metrics *service = ARENA_NEW(&metrics->arena, struct service_metrics);
        service->name = arena_text(&metrics->arena, name);
        VECTOR_PUSH(&metrics->arena, &metrics->services, service);
    }
    metrics->services.items[index]->is_listed = true;
    return metrics->services.items[index];
}

/* `key` names a third label, or is NULL. */
static void add(struct service_metrics *service, enum family family, const char *release,
                const char *key, const char *label, double value)
{
    const char *const labels[] = {"service", service->name, "release", release ?: "",
                                  key,       label,         NULL};
    prometheus_add_sample(&service->samples[family], families[family].name, labels, value);
}

static void add_gate(struct service_metrics *service, const struct result *result)
{
    static const enum gate_outcome outcomes[] = {GATE_PASSED, GATE_FAILED, GATE_UNDECIDED};
    const struct scorecard *card = result->scorecard;
    const char *release = card->new ? card->new->release : NULL;
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        add(service, OUTCOME, release, "outcome", gate_outcome_name(outcomes[i]),
            card->outcome == outcomes[i]);
    for (size_t i = 0; i < card->signals.count; i++) {
        const struct signal *signal = &card->signals.items[i];
        const struct adjusted_change *change = &signal->estimate.adjusted;
        bool has_failed = signal->outcome == SIGNAL_FAILED;
        if (signal->outcome == SIGNAL_ABSENT)
            continue;
        add(service, SIGNAL_FAILING, release, "signal", signal->name, has_failed);
        if (signal->unit && change->baseline > 0)
            add(service, SIGNAL_CHANGE, release, "signal", signal->name,
                change->delta / change->baseline);
        if (!text_equal(signal->name, signal_name(SIGNAL_HEAP)))
            continue;
        add(service, REGRESSED, release, NULL, NULL, has_failed);
        if (signal->unit)
            add(service, DELTA, release, NULL, NULL, signal->estimate.delta);
    }
}

static void add_diff(struct service_metrics *service, const struct result *result)
{
    const struct diff_result *diff = result->diff;
    if (!text_equal(diff->measure.unit, "bytes"))
        return;
    for (size_t i = 0; i < MIN(diff->rows.count, FUNCTION_COUNT); i++)
        add(service, OWNER_DELTA, diff->sides[1].release, "function",
            diff->rows.items[i].location.name, diff->rows.items[i].estimate.delta);
}

static void add_leaks(struct service_metrics *service, const struct result *result)
{
    const double hour_seconds = (double)HOUR_NS / (double)SECOND_NS;
    const struct leaks_result *leaks = result->leaks;
    const char *release = leaks->side.release;
    add(service, LEAK, release, NULL, NULL, leaks->verdict == VERDICT_LEAK);
    if (!text_equal(leaks->measure.unit, "bytes"))
        return;
    add(service, LIVE, release, NULL, NULL, leaks->total.now);
    add(service, GROWTH, release, NULL, NULL, leaks->total.per_hour / hour_seconds);
    for (size_t i = 0; i < leaks->rows.count; i++)
        add(service, OWNER_GROWTH, release, "function", leaks->rows.items[i].location.name,
            leaks->rows.items[i].per_hour / hour_seconds);
}

void assessment_metrics_put(struct assessment_metrics *metrics, const struct assessment *assessment)
{
    static void (*const adders[QUESTION_COUNT])(struct service_metrics *, const struct result *) = {
        [QUESTION_GATE] = add_gate, [QUESTION_DIFF] = add_diff, [QUESTION_LEAKS] = add_leaks};
    struct service_metrics *service = find_service(metrics, assessment->service);
    for (size_t i = 0; i < FAMILY_COUNT; i++)
        if (!assessment->errors[families[i].question] || assessment->answers[families[i].question])
            buffer_truncate(&service->samples[i], 0);
    for (size_t i = 0; i < QUESTION_COUNT; i++)
        if (assessment->answers[i] && adders[i])
            adders[i](service, assessment->answers[i]);
}

void assessment_metrics_count(struct assessment_metrics *metrics, const char *service_name,
                              const char *error)
{
    struct service_metrics *service = find_service(metrics, service_name);
    if (service->is_failing != (error != NULL))
        log_event(error ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO,
                  error ? "assessment failed" : "assessment recovered", "service",
                  *service_name ? service_name : NULL, "error", error, NULL);
    service->is_failing = error != NULL;
    service->error_count += service->is_failing;
    service->success_unix_ns = error ? service->success_unix_ns : clock_unix_ns();
}

static void release_samples(struct service_metrics *service)
{
    for (size_t i = 0; i < FAMILY_COUNT; i++)
        buffer_release(&service->samples[i]);
}

void assessment_metrics_keep(struct assessment_metrics *metrics, const struct interner *kept)
{
    for (size_t i = 0; i < metrics->services.count; i++) {
        struct service_metrics *service = metrics->services.items[i];
        if (!service->is_listed || !*service->name ||
            interner_find_text(kept, service->name) != NO_INDEX)
            continue;
        log_event(LOG_LEVEL_WARN, "no longer assessed, for lack of new profiles", "service",
                  service->name, NULL);
        service->is_listed = false;
        release_samples(service);
    }
}

void assessment_metrics_write(const struct assessment_metrics *metrics, struct buffer *out)
{
    static const char *const health[][2] = {
        {"assessment_failing", "Whether the last assessment of the service met an error."},
        {"assessment_errors_total", "Assessments that met an error."},
        {"assessment_last_success_timestamp_seconds", "When one last met none; 0 if none has."}};
    for (size_t family = 0; family < FAMILY_COUNT; family++) {
        prometheus_add_family(out, families[family].name, families[family].help);
        for (size_t i = 0; i < metrics->services.count; i++)
            buffer_add_text(out, buffer_text(&metrics->services.items[i]->samples[family]));
    }
    for (size_t family = 0; family < COUNT_OF(health); family++) {
        prometheus_add_family(out, health[family][0], health[family][1]);
        for (size_t i = 0; i < metrics->services.count; i++) {
            const struct service_metrics *service = metrics->services.items[i];
            int64_t values[] = {service->is_failing, (int64_t)service->error_count,
                                service->success_unix_ns / SECOND_NS};
            if (service->is_listed)
                prometheus_add_sample(out, health[family][0],
                                      (const char *const[]){"service", service->name, NULL},
                                      (double)values[family]);
        }
    }
}

void assessment_metrics_release(struct assessment_metrics *metrics)
{
    for (size_t i = 0; i < metrics->services.count; i++)
        release_samples(metrics->services.items[i]);
    arena_release(&metrics->arena);
}

void ledger_write_metrics(const struct ledger *ledger, struct buffer *out)
{
    prometheus_add_family(out, "alert_firing", "An alert about a service that fires.");
    for (size_t i = 0; i < ledger->entries.count; i++) {
        const struct alert *alert = &ledger->entries.items[i]->alert;
        const char *const labels[] = {"alert",    alert->name,          "service", alert->service,
                                      "release",  alert->release ?: "", "signal",  alert->subject,
                                      "function", alert->cause ?: "",   NULL};
        if (alert->state == ALERT_FIRING && !text_equal(alert->name, ALERT_DARK) &&
            !text_equal(alert->name, ALERT_RELEASE))
            prometheus_add_sample(out, "alert_firing", labels, 1);
    }
}
