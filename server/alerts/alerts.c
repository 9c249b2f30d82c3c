/* Assessments take far longer than a scrape, so this has a thread and a connection of its own. It
 * does no work until somebody listens. */
#include "server/alerts/alerts.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/worker.h"
#include "server/alerts/metrics.h"
#include "server/alerts/rules.h"
#include "server/alerts/sender.h"
#include "server/alerts/targets.h"

static const int64_t target_period_ns = 10 * SECOND_NS; /* the look at targets is cheap */

struct alerts {
    struct worker worker;
    struct arena arena;
    const struct alert_options *options;
    struct collector *collector;
    struct store *store;
    receiver_list receivers;
    struct senders *senders;
    struct target_watch targets;
    struct assessment_metrics assessments;
    struct buffer firing_metrics;
    bool is_settled; /* discovery and the first scrapes have had their time */

    /* Under the worker's lock. */
    struct buffer metrics;
    bool are_metrics_read;
};

static struct error *look_at_targets(struct alerts *alerts, struct ledger *ledger)
{
    target_list endpoints = collector_list_targets(alerts->collector, &ledger->arena);
    return target_watch_look(&alerts->targets, &endpoints, alerts->options->external_url,
                             alerts->is_settled, ledger);
}

static void look_at_service(struct alerts *alerts, const struct service_info *service,
                            struct ledger *ledger)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct assessment assessment = assess_service(&arena, alerts->store, service, alerts->options);
    assessment_metrics_put(&alerts->assessments, &assessment);
    SCOPED(error_release)
    struct error *error = rules_apply(&arena, &assessment, alerts->options, ledger);
    assessment_metrics_count(&alerts->assessments, service->name,
                             assessment_error(&assessment)
                                 ?: error ? error->message
                                          : NULL);
}

/* Nothing else would end the alerts of a service that was shut down. */
static struct error *resolve_silent(struct alerts *alerts, const struct interner *assessed,
                                    struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->entries.count; i++) {
        struct alert alert = ledger->entries.items[i]->alert;
        if (text_equal(alert.name, ALERT_DARK) ||
            interner_find_text(assessed, alert.service) != NO_INDEX)
            continue;
        alert.state = ALERT_RESOLVED;
        alert.summary = arena_printf(
            &ledger->arena, "%s has had no profile for %s, so it is no longer assessed",
            alert.service, duration_format(alerts->options->leak_window_ns).text);
        TRY(ledger_note(ledger, &alert));
    }
    return NULL;
}

static struct error *look_at_services(struct alerts *alerts, struct ledger *ledger)
{
    service_list services = {0};
    struct interner assessed = {0};
    TRY(store_list_services(alerts->store, &ledger->arena, &services));
    for (size_t i = 0; i < services.count; i++) {
        if (alerts->worker.is_stopping)
            return NULL;
        if (services.items[i].last_unix_ns < clock_unix_ns() - alerts->options->leak_window_ns)
            continue;
        interner_add_text(&ledger->arena, &assessed, services.items[i].name);
        look_at_service(alerts, &services.items[i], ledger);
        senders_wake(alerts->senders);
    }
    assessment_metrics_keep(&alerts->assessments, &assessed);
    /* If every service is silent, the fault is more likely the collector's. */
    return alerts->is_settled && assessed.keys.count ? resolve_silent(alerts, &assessed, ledger)
                                                     : NULL;
}

static struct error *look_with_ledger(struct alerts *alerts, bool are_services_due)
{
    SCOPED(ledger_release)
    struct ledger ledger = {.store = alerts->store, .receivers = &alerts->receivers};
    TRY(ledger_read(&ledger));
    struct error *error = alerts->receivers.count ? look_at_targets(alerts, &ledger) : NULL;
    senders_wake(alerts->senders);
    if (!are_services_due)
        return error;
    SCOPED(error_release) struct error *later = look_at_services(alerts, &ledger);
    senders_wake(alerts->senders);
    buffer_truncate(&alerts->firing_metrics, 0);
    ledger_write_metrics(&ledger, &alerts->firing_metrics);
    return error ?: later ? error_new(later->kind, "%s", later->message) : NULL;
}

static void look(struct alerts *alerts, bool are_services_due)
{
    SCOPED(error_release) struct error *error = look_with_ledger(alerts, are_services_due);
    if (!error && !are_services_due)
        return;
    assessment_metrics_count(&alerts->assessments, "", error ? error->message : NULL);
    WORKER_LOCKED(&alerts->worker);
    buffer_truncate(&alerts->metrics, 0);
    assessment_metrics_write(&alerts->assessments, &alerts->metrics);
    buffer_add_text(&alerts->metrics, buffer_text(&alerts->firing_metrics));
}

void alerts_conclude(struct alerts *alerts)
{
    worker_stop(&alerts->worker);
    alerts->worker.is_stopping = false;
    alerts->is_settled = true;
    senders_halt(alerts->senders);
    look(alerts, true);
    senders_conclude(alerts->senders);
}

static bool has_listener(struct alerts *alerts)
{
    WORKER_LOCKED(&alerts->worker);
    return alerts->receivers.count || alerts->are_metrics_read;
}

static void *alerts_run(void *context)
{
    struct alerts *alerts = context;
    int64_t interval_ns = alerts->options->interval_ns, services_due_ns = 0;
    int64_t settled_ns = clock_monotonic_ns() + MAX(interval_ns, MINUTE_NS);
    while (
        worker_sleep(&alerts->worker, clock_monotonic_ns() + MIN(interval_ns, target_period_ns))) {
        alerts->is_settled = clock_monotonic_ns() >= settled_ns;
        if (has_listener(alerts) && clock_monotonic_ns() >= services_due_ns) {
            services_due_ns = clock_monotonic_ns() + interval_ns;
            look(alerts, true);
            memory_give_back();
        } else if (alerts->receivers.count) {
            look(alerts, false);
        }
    }
    return NULL;
}

struct error *alerts_check(const struct alert_options *options)
{
    SCOPED(arena_release) struct arena scratch = {0};
    return receivers_list(&scratch, options, &(receiver_list){0});
}

/* After a restart the alerts still fire, so their series are there from the first read. */
static void write_first_metrics(struct alerts *alerts)
{
    SCOPED(ledger_release) struct ledger ledger = {.store = alerts->store};
    error_free(ledger_read(&ledger)); /* the first look reports it */
    ledger_write_metrics(&ledger, &alerts->firing_metrics);
    buffer_add_text(&alerts->metrics, buffer_text(&alerts->firing_metrics));
}

struct error *alerts_start(const char *location, const struct alert_options *options,
                           struct collector *collector, struct alerts **out)
{
    SCOPED(alerts_stop) struct alerts *alerts = memory_allocate(sizeof *alerts);
    worker_init(&alerts->worker);
    alerts->options = options;
    alerts->collector = collector;
    TRY(receivers_list(&alerts->arena, options, &alerts->receivers));
    TRY(store_open(location, STORE_UPDATE, &alerts->store));
    TRY(senders_start(location, &alerts->receivers, options->interval_ns, &alerts->senders));
    write_first_metrics(alerts);
    worker_start(&alerts->worker, "alerts", alerts_run, alerts);
    *out = alerts;
    alerts = NULL;
    return NULL;
}

void alerts_write_metrics(struct alerts *alerts, struct buffer *out)
{
    senders_write_metrics(alerts->senders, out);
    WORKER_LOCKED(&alerts->worker);
    alerts->are_metrics_read = true;
    buffer_add_text(out, buffer_text(&alerts->metrics));
}

void alerts_stop(struct alerts **alerts)
{
    struct alerts *closing = *alerts;
    if (!closing)
        return;
    worker_stop(&closing->worker);
    senders_stop(&closing->senders);
    store_close(&closing->store);
    arena_release(&closing->targets.arena);
    assessment_metrics_release(&closing->assessments);
    buffer_release(&closing->firing_metrics);
    buffer_release(&closing->metrics);
    arena_release(&closing->arena);
    free(closing);
    *alerts = NULL;
}
