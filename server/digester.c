#include "server/digester.h"

#include "base/allowance.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/units.h"
#include "base/worker.h"
#include "request/digests.h"

/* It works in slices with pauses as long, so that it soon stops and the log can be emptied. */
static const int64_t period_ns = 10 * MINUTE_NS, slice_ns = SECOND_NS;

struct digester {
    struct worker worker;
    const char *location;
    int64_t first_wait_ns;
};

static struct error *slice_run(struct store *store, const char *service, bool *out_is_done)
{
    SCOPED(allowance_end) struct allowance allowance;
    allowance_begin(&allowance);
    return digests_renew(store, service, clock_monotonic_ns() + slice_ns, out_is_done);
}

/* Frees the error. Nothing is lost by it but time: `history` reads what has no digest. */
static void note_failure(struct error *error)
{
    if (error)
        log_event(LOG_LEVEL_INFO, "history will be slower", "reason", error->message, NULL);
    error_free(error);
}

static void service_digest(struct worker *worker, struct store *store, const char *service)
{
    for (bool is_done = false; !worker->is_stopping;) {
        struct error *error = slice_run(store, service, &is_done);
        is_done |= error != NULL;
        note_failure(error);
        if (is_done || !worker_sleep(worker, clock_monotonic_ns() + slice_ns))
            return;
    }
}

static struct error *round_run(struct digester *digester)
{
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(store_close) struct store *store = NULL;
    service_list services;
    TRY(store_open(digester->location, STORE_UPDATE, &store));
    TRY(store_list_services(store, &arena, &services));
    for (size_t i = 0; i < services.count; i++)
        service_digest(&digester->worker, store, services.items[i].name);
    return NULL;
}

static void *digester_run(void *context)
{
    struct digester *digester = context;
    for (int64_t wait_ns = digester->first_wait_ns;
         worker_sleep(&digester->worker, clock_monotonic_ns() + wait_ns); wait_ns = period_ns)
        note_failure(round_run(digester));
    return NULL;
}

struct digester *digester_start(const char *location, int64_t first_wait_ns)
{
    struct digester *digester = memory_allocate(sizeof *digester);
    digester->location = location;
    digester->first_wait_ns = first_wait_ns;
    worker_init(&digester->worker);
    worker_start(&digester->worker, "digests", digester_run, digester);
    return digester;
}

void digester_stop(struct digester **digester)
{
    if (*digester)
        worker_stop(&(*digester)->worker);
    free(*digester);
    *digester = NULL;
}
