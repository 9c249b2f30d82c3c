#include "collector/shipping.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/prometheus_text.h"
#include "base/text.h"
#include "base/worker.h"
#include "collector/options.h"

#include <math.h>

#define FIELD(name) offsetof(struct shipping_options, name)
#define LAST_SHIPMENT_NS (5 * SECOND_NS)

/* Keeps the text, since a flag that was not given must differ from 0. */
static struct error *parse_age(struct arena *arena, const struct flag *flag, const char *text,
                               void *field)
{
    int64_t unused;
    TRY(duration_parse(text, &unused));
    return flag_parse_text(arena, flag, text, field);
}

/* clang-format off */
#define CLUSTER_RETENTION_FLAGS \
    {"cluster-keep", "D", NULL, parse_age, FIELD(keep), "set how long the cluster keeps anything (in a new cluster: 0, which is for ever)"}, \
    {"cluster-keep-raw", "D", NULL, parse_age, FIELD(keep_raw), "set how long the cluster keeps every scrape (in a new cluster: 30d)"}

const struct flag shipping_flags[] = {
    {"ship", "URL", NULL, flag_parse_text, FIELD(url), "also send what is stored to clickhouse://HOST:PORT/DATABASE"},
    {"ship-interval", "D", "10s", flag_parse_period, FIELD(interval_ns), "how often to send"},
    CLUSTER_RETENTION_FLAGS,
    {0},
};

const struct flag db_ship_flags[] = {
    {"to", "URL", NULL, flag_parse_text, FIELD(url), "the cluster: clickhouse://HOST:PORT/DATABASE"},
    {"forget", "URL", NULL, flag_parse_text, FIELD(forgotten_url), "stop keeping snapshots for a cluster that is gone"},
    CLUSTER_RETENTION_FLAGS,
    {0},
};
/* clang-format on */

struct error *ship_options_of(const struct shipping_options *given, struct ship_options *out)
{
    *out = (struct ship_options){given->url, -1, -1};
    if (!given->url && (given->keep || given->keep_raw))
        return error_new(ERROR_USAGE,
                         "--cluster-keep and --cluster-keep-raw need a URL to ship to");
    if (given->keep)
        TRY(duration_parse(given->keep, &out->keep_ns));
    return given->keep_raw ? duration_parse(given->keep_raw, &out->keep_raw_ns) : NULL;
}

struct error *shipping_check(const struct shipping_options *options)
{
    struct ship_options ship;
    TRY(ship_options_of(options, &ship));
    return ship.url ? ship_url_check(ship.url) : NULL;
}

static struct error *ship_all(struct shipper *shipper, int64_t deadline_monotonic_ns,
                              struct ship_progress *progress)
{
    while (!progress->is_done)
        TRY(shipper_step(shipper, deadline_monotonic_ns, progress));
    return NULL;
}

struct shipping {
    struct worker worker;
    int64_t interval_ns;
    struct store *store;
    struct shipper *shipper;
    bool is_concluded;

    /* Under the worker's lock. */
    bool is_failing;
    size_t shipped_count, failure_count, waiting_count;
    int64_t complete_unix_ns;
};

static struct destination_info own_destination(struct shipping *shipping, struct arena *arena)
{
    destination_list all = {0};
    error_free(store_list_destinations(shipping->store, arena, &all));
    for (size_t i = 0; i < all.count; i++)
        if (text_equal(all.items[i].name, shipper_destination(shipping->shipper)))
            return all.items[i];
    return (struct destination_info){0};
}

static struct error *shipping_attempt(struct shipping *shipping, int64_t deadline_monotonic_ns)
{
    struct ship_progress progress = {0};
    struct error *error = ship_all(shipping->shipper, deadline_monotonic_ns, &progress);
    SCOPED(arena_release) struct arena arena = {0};
    struct destination_info own = own_destination(shipping, &arena);
    WORKER_LOCKED(&shipping->worker);
    shipping->is_failing = error != NULL;
    shipping->failure_count += error != NULL;
    shipping->shipped_count += progress.snapshot_count;
    shipping->waiting_count = own.waiting_count;
    shipping->complete_unix_ns = own.complete_unix_ns;
    return error;
}

static void *shipping_run(void *context)
{
    struct shipping *shipping = context;
    do {
        bool was_failing = shipping->is_failing;
        SCOPED(error_release) struct error *error = shipping_attempt(shipping, 0);
        if (error && !was_failing && !shipping->worker.is_stopping)
            log_event(LOG_LEVEL_ERROR, "cannot ship; the snapshots wait in the store", "error",
                      error->message, NULL);
        else if (!error && was_failing)
            log_event(LOG_LEVEL_INFO, "shipping again", "to",
                      shipper_destination(shipping->shipper), NULL);
    } while (worker_sleep(&shipping->worker, clock_monotonic_ns() + shipping->interval_ns));
    return NULL;
}

static struct error *warn_of_others(struct shipping *shipping)
{
    SCOPED(arena_release) struct arena arena = {0};
    destination_list all;
    TRY(store_list_destinations(shipping->store, &arena, &all));
    for (size_t i = 0; i < all.count; i++)
        if (!text_equal(all.items[i].name, shipper_destination(shipping->shipper)))
            log_event(
                LOG_LEVEL_WARN,
                "retention also waits for another cluster; if it is gone, see db ship --forget",
                "to", all.items[i].name, NULL);
    return NULL;
}

struct error *shipping_start(const char *location, const struct shipping_options *options,
                             struct shipping **out)
{
    TRY(shipping_check(options));
    if (!options->url)
        return NULL;
    SCOPED(shipping_stop) struct shipping *shipping = memory_allocate(sizeof *shipping);
    *shipping = (struct shipping){.interval_ns = options->interval_ns, .is_concluded = true};
    worker_init(&shipping->worker);
    struct ship_options ship;
    TRY(ship_options_of(options, &ship));
    ship.is_cancelled = &shipping->worker.is_stopping;
    TRY(store_open(location, STORE_CREATE, &shipping->store));
    TRY(shipper_open(shipping->store, &ship, &shipping->shipper));
    TRY(shipper_reserve(shipping->shipper));
    TRY(warn_of_others(shipping));
    shipping->is_concluded = false;
    worker_start(&shipping->worker, "shipping", shipping_run, shipping);
    *out = shipping;
    shipping = NULL;
    return NULL;
}

static void shipping_finish(struct shipping *shipping, int64_t deadline_monotonic_ns)
{
    if (!shipping || shipping->is_concluded)
        return;
    worker_stop(&shipping->worker);
    shipping->worker.is_stopping = false;
    shipping->is_concluded = true;
    SCOPED(error_release) struct error *error = shipping_attempt(shipping, deadline_monotonic_ns);
    if (error)
        log_message("warning: %s; %zu snapshot%s will be shipped next time", error->message,
                    shipping->waiting_count, text_plural(shipping->waiting_count));
}

void shipping_conclude(struct shipping *shipping)
{
    shipping_finish(shipping, 0);
}

void shipping_wind_up(struct shipping *shipping)
{
    shipping_finish(shipping, clock_monotonic_ns() + LAST_SHIPMENT_NS);
}

static void metric_add(struct buffer *out, const char *name, const char *help, double value)
{
    prometheus_add_family(out, name, help);
    prometheus_add_sample(out, name, NULL, value);
}

void shipping_write_metrics(struct shipping *shipping, struct buffer *out)
{
    if (!shipping)
        return;
    WORKER_LOCKED(&shipping->worker);
    metric_add(out, "ship_failing", "1 if the last shipment failed.", shipping->is_failing);
    metric_add(out, "ship_errors_total", "Shipments that failed.", (double)shipping->failure_count);
    metric_add(out, "shipped_snapshots_total", "Snapshots sent to the cluster.",
               (double)shipping->shipped_count);
    metric_add(out, "ship_waiting_snapshots", "Snapshots that the last shipment left behind.",
               (double)shipping->waiting_count);
    metric_add(out, "ship_last_success_timestamp_seconds", "When the cluster last had everything.",
               shipping->complete_unix_ns ? (double)shipping->complete_unix_ns / SECOND_NS : NAN);
}

void shipping_stop(struct shipping **shipping)
{
    struct shipping *closing = *shipping;
    if (!closing)
        return;
    shipping_wind_up(closing);
    shipper_close(&closing->shipper);
    store_close(&closing->store);
    free(closing);
    *shipping = NULL;
}
