#include "request/fleet_review.h"

#include "base/allowance.h"
#include "base/allowance_check.h"
#include "base/text.h"
#include "base/worker.h"

#include <locale.h>
#include <unistd.h>

/* Each reviewer opens the store anew, which must be worth its while. */
enum { MOST_REVIEWERS = 4, LEAST_SERVICES_EACH = 8 };

struct review_queue {
    const struct request *request;
    const struct fleet_request *question;
    const char *location;
    locale_t locale;
    text_vector services;
    struct fleet_entry *entries; /* one for each service */
    atomic_size_t next;
};

struct reviewer {
    struct worker worker;
    struct review_queue *queue;
    struct arena arena;
    struct error *error;
};

static struct error *review_until_empty(struct arena *arena, struct review_queue *queue,
                                        struct store *store)
{
    struct fleet_request question = *queue->question;
    question.store = store;
    for (size_t i = queue->next++; i < queue->services.count; i = queue->next++)
        TRY(fleet_review_service(arena, &question, queue->services.items[i], &queue->entries[i]));
    return allowance_check();
}

static struct error *review_in_own_store(struct reviewer *reviewer)
{
    SCOPED(allowance_end) struct allowance allowance;
    allowance_begin(&allowance);
    SCOPED(store_close) struct store *store = NULL;
    TRY(store_open(reviewer->queue->location, STORE_READ, &store));
    TRY(store_begin_read(store, reviewer->queue->request->deadline_monotonic_ns));
    struct error *error = review_until_empty(&reviewer->arena, reviewer->queue, store);
    store_end_read(store);
    return error;
}

static void *reviewer_run(void *context)
{
    struct reviewer *reviewer = context;
    uselocale(reviewer->queue->locale);
    reviewer->error = review_in_own_store(reviewer);
    if (reviewer->error)
        reviewer->queue->next = reviewer->queue->services.count;
    return NULL;
}

/* The calling thread reviews nothing itself. If it grew into the large place of the queries'
 * budget, it would wait there for reviewers that wait for that place. */
static struct error *review_in_parallel(struct arena *arena, struct review_queue *queue,
                                        size_t count)
{
    struct reviewer reviewers[MOST_REVIEWERS] = {0};
    for (struct reviewer *reviewer = reviewers; reviewer < reviewers + count; reviewer++) {
        reviewer->queue = queue;
        worker_init(&reviewer->worker);
        worker_start(&reviewer->worker, "fleet", reviewer_run, reviewer);
    }
    for (size_t i = 0; i < count; i++)
        worker_stop(&reviewers[i].worker);
    struct error *error = NULL;
    for (struct reviewer *reviewer = reviewers; reviewer < reviewers + count; reviewer++) {
        allowance_count((int64_t)reviewer->arena.held_bytes);
        arena_adopt(arena, &reviewer->arena);
        if (error)
            error_free(reviewer->error);
        else
            error = reviewer->error;
    }
    return error;
}

struct error *fleet_review(struct arena *arena, const struct request *request,
                           const struct fleet_request *question, struct fleet_result *out)
{
    service_list services;
    TRY(store_list_services(question->store, arena, &services));
    struct review_queue queue = {request, question, store_locate(arena, request->db),
                                 uselocale((locale_t)0)};
    for (size_t i = 0; i < services.count; i++)
        if (!request->service || text_equal(services.items[i].name, request->service))
            VECTOR_PUSH(arena, &queue.services, services.items[i].name);
    queue.entries = ARENA_ARRAY(arena, struct fleet_entry, queue.services.count);

    bool can_reopen = request->db || !request->store;
    size_t processor_count = (size_t)MAX(1, sysconf(_SC_NPROCESSORS_ONLN));
    size_t reviewer_count =
        MIN(MIN(processor_count, MOST_REVIEWERS), queue.services.count / LEAST_SERVICES_EACH);
    TRY(can_reopen && reviewer_count > 1 ? review_in_parallel(arena, &queue, reviewer_count)
                                         : review_until_empty(arena, &queue, question->store));
    *out = fleet_tabulate(arena, question->since_unix_ns, queue.entries, queue.services.count);
    return NULL;
}
