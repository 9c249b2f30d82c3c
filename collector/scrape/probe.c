#include "collector/scrape/probe.h"

#include "base/clock.h"
#include "base/log.h"
#include "collector/target/release.h"
#include "store/window.h"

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

static bool source_is_forgiven(const struct source_state *state)
{
    return state->has_answered && state->miss_count <= FORGIVEN_MISSES;
}

static void back_off(const struct probe *probe, struct source_state *state)
{
    state->miss_count++;
    int count = state->miss_count - (state->has_answered ? FORGIVEN_MISSES : 0);
    int64_t wait_ns = count > 0 ? probe->target->interval_ns : 0;
    for (int i = 0; i < count && wait_ns < longest_backoff_ns; i++)
        wait_ns *= BACKOFF_FACTOR;
    state->due_ns = probe->started_ns + MIN(wait_ns, longest_backoff_ns);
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

static bool read_memstats(struct probe *probe, const char *text)
{
    struct runtime_gauges found = gauges_read(text, NULL);
    if (gauges_describe_heap(&found))
        gauges_fill_in(&probe->runtime, &found);
    return gauges_describe_heap(&found);
}

static void ask_from(struct probe *probe, enum gauge_source source);

static void receive_gauges(void *context, struct error *error, struct http_reply *reply)
{
    struct probe *probe = context;
    struct source_state *state = &probe->sources[probe->source];
    const char *text = !error && reply->status == 200 ? buffer_text(&reply->body) : "";
    error_free(error);
    if (probe->source == GAUGES_FROM_PAGE ? read_page(probe, text) : read_memstats(probe, text)) {
        *state = (struct source_state){true, gauges_describe_heap(&probe->runtime)};
        probe->has_had_gauges = true;
    } else {
        back_off(probe, state);
    }
    /* A source that stumbles is not replaced at once by a dearer one. */
    bool is_enough = state->describes_heap && source_is_forgiven(state);
    ask_from(probe, is_enough ? GAUGE_SOURCE_COUNT : probe->source + 1);
}

static bool source_is_due(const struct probe *probe, enum gauge_source source)
{
    return probe->target->client && probe->target->gauge_urls[source] &&
           probe->started_ns >= probe->sources[source].due_ns &&
           (source != GAUGES_FROM_TEXT_HEAP ||
            (probe->started_ns >= probe->text_heap_due_ns && probe->may_read_text_heap));
}

/* Asks the first source that is due, from this one on. */
static void ask_from(struct probe *probe, enum gauge_source source)
{
    while (source < GAUGE_SOURCE_COUNT && !source_is_due(probe, source))
        source++;
    if (source == GAUGE_SOURCE_COUNT) {
        ask_for_release(probe);
        return;
    }
    if (source == GAUGES_FROM_TEXT_HEAP)
        probe->text_heap_due_ns = probe->started_ns + probe->target->memstats_interval_ns;
    probe->source = source;
    request_page(probe, probe->target->gauge_urls[source], GAUGES_PAGE_LIMIT_BYTES, receive_gauges);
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
    ask_from(probe, GAUGES_FROM_PAGE);
}

void probe_resume(struct probe *probe, int64_t scraped_unix_ns)
{
    int64_t interval_ns = probe->target->memstats_interval_ns;
    if (!interval_ns)
        return;
    int64_t wait_ns = time_floor(scraped_unix_ns, interval_ns) + interval_ns - clock_unix_ns();
    probe->text_heap_due_ns = clock_monotonic_ns() + MIN(wait_ns, interval_ns);
}

void probe_forget_misses(struct probe *probe)
{
    for (size_t i = 0; i < GAUGE_SOURCE_COUNT; i++) {
        probe->sources[i].miss_count = 0;
        probe->sources[i].due_ns = 0;
    }
}

void probe_release(struct probe *probe)
{
    transfers_abandon(probe->transfers, &probe->pending);
    free(probe->release);
    probe->release = NULL;
}
