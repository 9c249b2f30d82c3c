/* Verdicts take far longer than a scrape, and a user's command may hang, so this has a thread and a
 * connection of its own. It does no work until somebody listens. */
#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "base/worker.h"
#include "server/alerts/alerts_private.h"

#define FIELD(name) offsetof(struct alert_options, name)

static const int64_t target_period_ns = 10 * SECOND_NS; /* the look at targets is cheap */

const struct flag alert_flags[] = {
    {"on-alert", "COMMAND", NULL, flag_parse_text, FIELD(command),
     "run this shell command, with JSON on its standard input, when a release regresses, a leak "
     "appears or a target goes down, and when that ends"},
    {"alert-interval", "D", "5m", flag_parse_period, FIELD(interval_ns),
     "look for regressions and leaks every D, for --on-alert and the metrics"},
    {"leak-window", "D", "6h", flag_parse_period, FIELD(leak_window_ns),
     "look for leaks in the last D"},
    {0},
};

typedef VECTOR(struct alert) alert_list;

struct alerts {
    struct worker worker;
    const struct alert_options *options;
    struct collector *collector;
    struct store *store;
    bool has_failed; /* to tell an alert; nothing more is tried until the next interval */
    struct arena down_arena;
    alert_list down; /* as of the last look */

    /* Under the worker's lock. */
    struct buffer metrics;
    bool are_metrics_read;
};

static void note_failure(struct alerts *alerts, struct error *error)
{
    if (!error)
        return;
    log_event(LOG_LEVEL_ERROR, "alerting failed, and will be tried again", "error", error->message,
              NULL);
    alerts->has_failed = true;
    error_free(error);
}

static void notify(struct alerts *alerts, const struct alert *alert)
{
    if (alerts->options->command && !alerts->has_failed && !alerts->worker.is_stopping)
        note_failure(alerts, alert_notify(alerts->store, alerts->options->command, alert));
}

static void look_at_services(struct alerts *alerts)
{
    SCOPED(arena_release) struct arena arena = {0};
    service_list services = {0};
    note_failure(alerts, store_list_services(alerts->store, &arena, &services));
    int64_t window_ns = alerts->options->leak_window_ns;
    struct evaluation_metrics metrics = {0};
    for (size_t i = 0; i < services.count && !alerts->worker.is_stopping; i++) {
        if (services.items[i].last_unix_ns < clock_unix_ns() - window_ns)
            continue;
        SCOPED(arena_release) struct arena scratch = {0};
        struct evaluation evaluation =
            evaluate_service(&scratch, alerts->store, &services.items[i], window_ns);
        evaluation_metrics_add(&metrics, &evaluation);
        struct alert alert;
        if (alert_from_change(&scratch, &evaluation, &alert))
            notify(alerts, &alert);
        if (alert_from_leaks(&scratch, &evaluation, &alert))
            notify(alerts, &alert);
    }
    WORKER_LOCKED(&alerts->worker);
    buffer_truncate(&alerts->metrics, 0);
    evaluation_metrics_take(&metrics, &alerts->metrics);
}

/* Judges the instance whose endpoints begin at *index, and moves past them. One that answers with
 * any profile is not down. False if it is too early to say. */
static bool judge_instance(struct arena *arena, const target_list *endpoints, size_t *index,
                           struct alert *out)
{
    const struct target_info *first = &endpoints->items[*index];
    bool is_down = true, is_answering = false;
    for (; *index < endpoints->count; ++*index) {
        const struct target_info *info = &endpoints->items[*index];
        if (!text_equal(info->service, first->service) ||
            !text_equal(info->instance, first->instance))
            break;
        is_down = is_down && info->failing_count >= COLLECTOR_DOWN_COUNT && info->last_error;
        is_answering = is_answering || (info->success_count && !info->failing_count);
    }
    *out = (struct alert){.name = "dark",
                          .service = first->service,
                          .instance = first->instance,
                          .is_firing = is_down,
                          .summary =
                              arena_printf(arena, "%s at %s %s%s", first->service, first->instance,
                                           is_down ? "does not answer: " : "answers again",
                                           is_down ? first->last_error : "")};
    return is_down || is_answering;
}

static const char *instance_key(struct arena *arena, const struct alert *alert)
{
    return arena_printf(arena, "%s\n%s", alert->service, alert->instance);
}

static void look_at_targets(struct alerts *alerts)
{
    struct arena arena = {0};
    target_list endpoints = collector_list_targets(alerts->collector, &arena);
    struct interner present = {0};
    alert_list down = {0};
    for (size_t i = 0; i < endpoints.count;) {
        struct alert alert;
        if (judge_instance(&arena, &endpoints, &i, &alert))
            notify(alerts, &alert);
        interner_add_text(&arena, &present, instance_key(&arena, &alert));
        if (alert.is_firing)
            VECTOR_PUSH(&arena, &down, alert);
    }
    for (size_t i = 0; i < alerts->down.count; i++) {
        struct alert *gone = &alerts->down.items[i];
        if (interner_find_text(&present, instance_key(&arena, gone)) != NO_INDEX)
            continue;
        gone->is_firing = false;
        gone->summary =
            arena_printf(&arena, "%s at %s is no longer a target", gone->service, gone->instance);
        notify(alerts, gone);
    }
    arena_release(&alerts->down_arena);
    alerts->down_arena = arena;
    alerts->down = down;
}

static void look(struct alerts *alerts)
{
    alerts->has_failed = false;
    if (alerts->options->command)
        look_at_targets(alerts);
    look_at_services(alerts);
}

void alerts_conclude(struct alerts *alerts)
{
    worker_stop(&alerts->worker);
    alerts->worker.is_stopping = false;
    look(alerts);
}

static bool has_listener(struct alerts *alerts)
{
    WORKER_LOCKED(&alerts->worker);
    return alerts->options->command || alerts->are_metrics_read;
}

static void *alerts_run(void *context)
{
    struct alerts *alerts = context;
    int64_t interval_ns = alerts->options->interval_ns, services_due_ns = 0;
    while (
        worker_sleep(&alerts->worker, clock_monotonic_ns() + MIN(interval_ns, target_period_ns))) {
        bool are_services_due = has_listener(alerts) && clock_monotonic_ns() >= services_due_ns;
        if (are_services_due) {
            services_due_ns = clock_monotonic_ns() + interval_ns;
            look(alerts);
            memory_give_back();
        } else if (alerts->options->command) {
            look_at_targets(alerts);
        }
    }
    return NULL;
}

struct error *alerts_start(const char *location, const struct alert_options *options,
                           struct collector *collector, struct alerts **out)
{
    struct store *store;
    TRY(store_open(location, STORE_UPDATE, &store));
    struct alerts *alerts = memory_allocate(sizeof *alerts);
    worker_init(&alerts->worker);
    alerts->options = options;
    alerts->collector = collector;
    alerts->store = store;
    worker_start(&alerts->worker, "alerts", alerts_run, alerts);
    *out = alerts;
    return NULL;
}

void alerts_write_metrics(struct alerts *alerts, struct buffer *out)
{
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
    store_close(&closing->store);
    arena_release(&closing->down_arena);
    buffer_release(&closing->metrics);
    free(closing);
    *alerts = NULL;
}
