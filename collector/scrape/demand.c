#include "collector/scrape/demand.h"

#include "base/clock.h"
#include "base/text.h"
#include "collector/scrape/scraper_private.h"

#define FIELD(name) offsetof(struct demand_request, name)

enum { MOST_SECONDS = 60 };

static const int64_t cancel_period_ns = 100 * MILLISECOND_NS;
static const char *const kinds[] = {"heap", "goroutine", "cpu", "mutex", "block", NULL};

const struct flag demand_flags[] = {
    {"service", "NAME", NULL, flag_parse_text, FIELD(service), "the target's service"},
    {"instance", "NAME", NULL, flag_parse_text, FIELD(instance), "its instance"},
    {"kind", "KIND", "heap", flag_parse_choice, FIELD(kind), "the profile", .choices = kinds},
    {"seconds", "N", "10", flag_parse_count, FIELD(seconds), "the length of a CPU profile"},
    {"gc", NULL, NULL, flag_parse_bool, FIELD(forces_gc), "collect garbage before a heap profile"},
    {0},
};

/* Under the scraper's lock until it is done. */
struct demand {
    struct active_target *active;
    struct endpoint endpoint;
    const char *kind; /* under which it is stored */
    int64_t time_unix_ns;
    struct pending pending;
    struct probe probe; /* its own, which begins after the profile and so describes that process */
    struct buffer body;
    struct error *failure;
    bool is_done;
};

static struct error *find_target(const struct scraper *scraper,
                                 const struct demand_request *request, struct active_target **out)
{
    *out = NULL;
    for (size_t i = 0; i < scraper->active_targets.count; i++) {
        struct active_target *active = scraper->active_targets.items[i];
        const struct target *target = active->target;
        if (active->is_retired || !text_equal(target->instance, request->instance) ||
            (request->service && !text_equal(target->service, request->service)))
            continue;
        if (*out && !text_equal(target->service, (*out)->target->service))
            return error_new(ERROR_USAGE, "%s is an instance of several services; name one",
                             request->instance);
        if (active->is_in_demand)
            return error_new(ERROR_BUSY, "%s is being profiled already", request->instance);
        /* A configuration may poll each kind as a target of its own. */
        for (size_t j = 0; j < active->loop_count; j++)
            if (!*out || text_equal(active->loops[j].endpoint->kind, kinds[request->kind]))
                *out = active;
    }
    return *out ? NULL
                : error_new(ERROR_NOT_FOUND, "no target%s%s has the instance %s",
                            request->service ? " of " : "", request->service ?: "",
                            request->instance);
}

/* Leaves those that may be credentials. */
static void drop_profile_parameters(struct arena *arena, struct url *url)
{
    text_vector all = text_split(arena, url->query, '&'), kept = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!text_starts_with(all.items[i], "seconds=") && !text_starts_with(all.items[i], "gc="))
            VECTOR_PUSH(arena, &kept, all.items[i]);
    url->query = text_join(arena, kept.items, kept.count, "&");
}

/* A kind that is not polled gets a name of its own. Otherwise the gate would take it for a signal
 * of this release, and wait for the next release to have it too. */
static struct error *choose_endpoint(struct arena *arena, const struct demand_request *request,
                                     struct demand *demand)
{
    const char *kind = kinds[request->kind];
    const struct endpoint *polled = NULL;
    bool is_cpu = text_equal(kind, "cpu");
    for (size_t i = 0; i < demand->active->loop_count; i++) {
        const struct endpoint *each = demand->active->loops[i].endpoint;
        /* godeltaprof would leave what it tells here out of the next scrape. */
        if (text_equal(each->kind, kind) && !each->has_delta_counters &&
            (is_cpu || !each->duration_ns))
            polled = each;
    }
    struct url url;
    TRY(url_parse_http(arena, (polled ?: demand->active->main_loop->endpoint)->url, &url));
    if (!polled || is_cpu)
        drop_profile_parameters(arena, &url);
    if (!polled)
        url.path = arena_printf(arena, "%s" PPROF_DIRECTORY "%s", endpoint_root(arena, url.path),
                                is_cpu ? "profile" : kind);
    if (is_cpu)
        url_add_parameter(arena, &url, "seconds", arena_printf(arena, "%d", (int)request->seconds));
    if (request->forces_gc)
        endpoint_force_gc(arena, &url);
    demand->endpoint = endpoint_new(arena, &url, kind);
    demand->endpoint.kept_types = polled ? polled->kept_types : (sample_type_list){0};
    demand->kind = polled ? kind : arena_printf(arena, "%s-on-demand", kind);
    return NULL;
}

static void finish(void *context)
{
    struct demand *demand = context;
    demand->is_done = true;
    worker_wake(&demand->active->scraper->worker);
}

static void receive_profile(void *context, struct error *error, struct http_reply *reply)
{
    struct demand *demand = context;
    demand->failure = error ?: endpoint_check_reply(reply);
    if (demand->failure) {
        finish(demand);
        return;
    }
    demand->body = reply->body;
    reply->body = (struct buffer){0};
    probe_start(&demand->probe);
}

/* Unless demand->active is then NULL, the target is held until demand_release(). */
static struct error *fetch(struct scraper *scraper, struct arena *arena,
                           const struct demand_request *request, struct demand *demand)
{
    WORKER_LOCKED(&scraper->worker);
    struct active_target *active;
    TRY(find_target(scraper, request, &active));
    const struct target *target = active->target;
    active->is_in_demand = true;
    *demand = (struct demand){active,
                              .time_unix_ns = timestamp_clock_read(&scraper->clock, clock_unix_ns(),
                                                                   clock_monotonic_ns()),
                              .pending = {receive_profile, demand},
                              .probe = {.target = target,
                                        .transfers = scraper->transfers,
                                        .finish = finish,
                                        .context = demand}};
    TRY(choose_endpoint(arena, request, demand));
    transfers_start(
        scraper->transfers,
        (struct http_request){.url = demand->endpoint.url,
                              .client = target->client,
                              .timeout_ns = demand->endpoint.duration_ns + target->timeout_ns,
                              .max_reply_bytes = scraper->max_reply_bytes},
        &demand->pending);
    transfers_wake(scraper->transfers);
    while (!demand->is_done && !atomic_load(request->is_cancelled))
        worker_wait(&scraper->worker, clock_monotonic_ns() + cancel_period_ns);
    if (!demand->is_done)
        return error_new(ERROR_BUSY, "the server is stopping");
    return demand->failure ? error_new(demand->failure->kind, "%s: %s", demand->endpoint.shown_url,
                                       demand->failure->message)
                           : NULL;
}

static void demand_release(struct demand *demand)
{
    if (!demand->active)
        return;
    struct scraper *scraper = demand->active->scraper;
    WORKER_LOCKED(&scraper->worker);
    transfers_abandon(scraper->transfers, &demand->pending);
    probe_release(&demand->probe);
    buffer_release(&demand->body);
    error_free(demand->failure);
    demand->active->is_in_demand = false;
    transfers_wake(scraper->transfers);
}

/* On the writer thread. The kind is set last, because the parser's guess is what gets checked. */
static struct error *prepare_profile(struct arena *arena, struct ingest_item *item,
                                     struct profile *profile)
{
    (void)arena;
    const struct demand *demand = item->context;
    TRY(endpoint_check_kind(&demand->endpoint, profile));
    profile->sample_types.kind = demand->kind;
    return endpoint_keep_types(&demand->endpoint, profile);
}

struct error *scraper_scrape_now(struct scraper *scraper, struct arena *arena,
                                 const struct demand_request *request, struct demand_result *out)
{
    if (!request->instance)
        return error_new(ERROR_USAGE, "the parameter 'instance' is missing; 'status' lists them");
    if (request->seconds < 1 || request->seconds > MOST_SECONDS)
        return error_new(ERROR_USAGE, "seconds must be from 1 to the limit of %d", MOST_SECONDS);
    SCOPED(demand_release) struct demand demand = {0};
    TRY(fetch(scraper, arena, request, &demand));
    const struct target *target = demand.active->target;
    struct ingest_item item = {.origin = {.transport = TRANSPORT_SCRAPE,
                                          .service = target->service,
                                          .instance = target->instance,
                                          .labels = target->labels,
                                          .time_unix_ns = demand.time_unix_ns,
                                          .release = demand.probe.release,
                                          .release_source = demand.probe.release_source,
                                          .started_unix_ns = demand.probe.runtime.started_unix_ns},
                               .body = buffer_bytes(&demand.body),
                               .kind = demand.endpoint.imposes_kind ? demand.endpoint.kind : NULL,
                               .prepare = prepare_profile,
                               .context = &demand};
    if (text_equal(demand.kind, demand.active->main_loop->endpoint->kind))
        gauges_attach(&demand.probe.runtime, &item.origin);
    TRY(ingest_store(scraper->ingest, &item, 1));
    if (item.error)
        return item.error;
    *out = (struct demand_result){item.put_result.snapshot, arena_text(arena, target->service),
                                  demand.kind};
    return NULL;
}
