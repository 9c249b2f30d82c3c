#include "request/digests.h"

#include "base/clock.h"
#include "request/session.h"

static struct error *service_renew(struct store *store, const char *service, struct digest_job *job)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct request *request = request_new(&arena, REQUEST_HISTORY);
    request->store = store;
    struct session session = {.arena = &arena, .request = request};
    job->made = (digest_list){0};
    struct error *error = session_digest_history(&session, service, job);
    session_close(&session);
    /* As for `history`, a service without a metric to compare is no fault. */
    if (error && error->kind != ERROR_NOT_FOUND)
        return error;
    error_free(error);
    return job->made.count ? store_put_digests(store, service, &job->made) : NULL;
}

struct error *digests_renew(struct store *store, const char *service, int64_t deadline_monotonic_ns,
                            bool *out_is_done)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct digest_job job = {deadline_monotonic_ns};
    service_list services = {0};
    if (service)
        TRY(service_renew(store, service, &job));
    else
        TRY(store_list_services(store, &arena, &services));
    for (size_t i = 0; i < services.count && !job.has_more; i++) {
        if (services.items[i].release_count < FEWEST_DIGESTED_RELEASES)
            continue;
        job.has_more = clock_monotonic_ns() > deadline_monotonic_ns;
        if (!job.has_more)
            TRY(service_renew(store, services.items[i].name, &job));
    }
    *out_is_done = !job.has_more;
    return NULL;
}
