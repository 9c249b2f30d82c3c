#include "collector/scrape/probe.h"

#include "base/clock.h"
#include "base/log.h"
#include "collector/target/release.h"

enum {
    RELEASE_LIMIT_BYTES = MIB,
    FORGIVEN_MISSES = 3, /* of a page that has been there */
    BACKOFF_FACTOR = 8,
};

/* Profiles wait for the probe, so it gets less time than they do. */
static const int64_t longest_timeout_ns = 5 * SECOND_NS;
static const int64_t longest_backoff_ns = HOUR_NS;

static void request_page(struct probe *probe, const char *url, size_t max_bytes,
                         void (*finish)(void *, struct error *, struct http_reply *))
{
    probe->pending = (struct pending){.finish = finish, .context = probe};
    struct http_request request = {.url = url,
                                   .client = probe->target->client,
                                   .timeout_ns = MIN(probe->target->timeout_ns, longest_timeout_ns),
                                   .max_reply_bytes = max_bytes};
    transfers_start(probe->transfers, request, &probe->pending);
}

static void offer_release(struct probe *probe, const char *name, enum release_source provider)
{
    if (!name || (probe->release && probe->release_source <= provider))
        return;
    free(probe->release);
    probe->release = memory_copy_text(name);
    probe->release_source = provider;
}

static void note_release_failure(struct probe *probe, const char *cause)
{
    if (cause && !probe->is_release_failing)
        log_event(LOG_LEVEL_WARN, "cannot read the release", "service", probe->target->service,
                  "instance", probe->target->instance, "error", cause, NULL);
    probe->is_release_failing = cause != NULL;
}

/* Alone, the limit would be a reading that lacks the counters of those around it. */
static void add_container_limit(struct probe *probe)
{
    struct runtime_gauges *runtime = &probe->runtime;
    if (!probe->target->memory_limit_bytes || (!runtime->has_any && probe->has_had_gauges))
        return;
    runtime->gauges[GAUGE_CONTAINER_LIMIT_BYTES] = (double)probe->target->memory_limit_bytes;
    runtime->has_any = true;
}

static void probe_end(struct probe *probe)
{
    add_container_limit(probe);
    probe->is_running = false;
    probe->finish(probe->context);
}

static void receive_release(void *context, struct error *error, struct http_reply *reply)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct probe *probe = context;
    const char *name = NULL;
    error = error ? error : http_check_status(reply);
    if (!error)
        error = release_from_reply(&scratch, buffer_bytes(&reply->body),
                                   probe->target->release_field, &name);
    offer_release(probe, name, RELEASE_FROM_ENDPOINT);
    note_release_failure(probe, error ? error->message : NULL);
    error_free(error);
    probe_end(probe);
}

static void ask_for_release(struct probe *probe)
{
    const struct target *target = probe->target;
    if (target->client && target->release_url && target->release_source != RELEASE_FROM_LABEL)
        request_page(probe, target->release_url, RELEASE_LIMIT_BYTES, receive_release);
    else
        probe_end(probe);
}

static void back_off(struct probe *probe)
{
    probe->miss_count++;
    int count = probe->miss_count - (probe->has_had_gauges ? FORGIVEN_MISSES : 0);
    int64_t wait_ns = count > 0 ? probe->target->interval_ns : 0;
    for (int i = 0; i < count && wait_ns < longest_backoff_ns; i++)
        wait_ns *= BACKOFF_FACTOR;
    probe->gauges_due_ns = probe->started_ns + MIN(wait_ns, longest_backoff_ns);
}

/* False if the page tells nothing. */
static bool read_page(struct probe *probe, const char *page)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct target *target = probe->target;
    probe->runtime = gauges_read(page, target->request_counter);
    const char *name = NULL;
    if (target->release_metric) {
        name = release_from_metric(&scratch, page, target->release_metric,
                                   target->release_field ? target->release_field : "version");
        offer_release(probe, name, RELEASE_FROM_ENDPOINT);
        note_release_failure(probe, name ? NULL : "the metric or its label is missing");
    }
    if (!name && target->release_source != RELEASE_FROM_LABEL) {
        name = release_from_build_info(&scratch, page);
        offer_release(probe, name, RELEASE_FROM_BUILD_INFO);
    }
    return probe->runtime.has_any || name;
}

static void receive_gauges(void *context, struct error *error, struct http_reply *reply)
{
    struct probe *probe = context;
    bool is_served = !error && reply->status == 200;
    error_free(error);
    if (read_page(probe, is_served ? buffer_text(&reply->body) : "")) {
        probe->has_had_gauges = true;
        probe->miss_count = 0;
    } else {
        back_off(probe);
    }
    ask_for_release(probe);
}

void probe_start(struct probe *probe)
{
    const struct target *target = probe->target;
    probe->is_running = true;
    probe->started_ns = clock_monotonic_ns();
    probe->runtime = (struct runtime_gauges){0};
    gauge_reading_clear(probe->runtime.gauges);
    free(probe->release);
    probe->release = NULL;
    offer_release(probe, target->release, target->release_source);
    if (target->client && target->gauges_url && probe->started_ns >= probe->gauges_due_ns)
        request_page(probe, target->gauges_url, GAUGES_PAGE_LIMIT_BYTES, receive_gauges);
    else
        ask_for_release(probe);
}

void probe_forget_misses(struct probe *probe)
{
    probe->miss_count = 0;
    probe->gauges_due_ns = 0;
}

void probe_release(struct probe *probe)
{
    transfers_abandon(probe->transfers, &probe->pending);
    free(probe->release);
    probe->release = NULL;
}
