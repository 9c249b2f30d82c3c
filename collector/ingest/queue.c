/* A commit costs more than a small snapshot does, so scrapes wait a moment for company; a push, on
 * which a client waits, takes along whatever is there. When the store fails, the batch is dropped
 * and not held: its owners hear of it, and memory stays flat for as long as the disk is full. */
#include "collector/ingest/queue.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/worker.h"
#include "collector/ingest/batch.h"
#include "collector/ingest/clock_watch.h"

static const int64_t batch_limit_ns = 250 * MILLISECOND_NS; /* other writers wait this long */
static const int64_t drain_limit_ns = 5 * SECOND_NS;
static const int64_t prune_period_ns = MINUTE_NS;
static const int64_t size_prune_period_ns = 5 * SECOND_NS;    /* under a size limit */
static const int64_t hurried_prune_ns = 250 * MILLISECOND_NS; /* well past it */
static const int64_t prune_pause_ns = 10 * MILLISECOND_NS;    /* between steps, for other writers */

struct ingest {
    struct worker worker;
    struct ingest_options options;

    /* Under the worker's lock. */
    struct ingest_item *first, *last;
    int64_t commit_due_ns;
    bool is_settling;
    struct ingest_counts counts;

    /* The writer thread's own. */
    struct store *store;
    struct clock_watch clock;
    struct prune_progress pruning;
    int64_t prune_due_ns;
    int64_t locked_until_ns; /* till then, retention would only wait for the same lock in vain */
    bool has_pushers;        /* so their silence means something */
    bool is_prune_failing, is_over_size, is_put_off, has_cost_pins;
};

static bool is_filling(const struct ingest *ingest)
{
    return ingest->counts.queued_bytes >= ingest->options.queue_bytes / 4;
}

static void queue_push(struct ingest *ingest, struct ingest_item *item, int64_t max_delay_ns)
{
    item->next = NULL;
    item->is_done = false;
    *(ingest->last ? &ingest->last->next : &ingest->first) = item;
    ingest->last = item;
    ingest->counts.queued_bytes += (int64_t)item->body.size;
    int64_t due_ns = clock_monotonic_ns() + (is_filling(ingest) ? 0 : max_delay_ns);
    if (due_ns < ingest->commit_due_ns) {
        ingest->commit_due_ns = due_ns;
        worker_wake(&ingest->worker);
    }
}

static struct ingest_item *queue_pop(struct ingest *ingest)
{
    WORKER_LOCKED(&ingest->worker);
    struct ingest_item *item = ingest->first;
    ingest->first = item ? item->next : NULL;
    if (!ingest->first) {
        ingest->last = NULL;
        ingest->commit_due_ns = NEVER;
    }
    return item;
}

static void count_batch(struct ingest *ingest, const struct batch *batch)
{
    WORKER_LOCKED(&ingest->worker);
    struct ingest_counts *counts = &ingest->counts;
    for (const struct ingest_item *item = batch->first; item; item = item->next) {
        counts->queued_bytes -= (int64_t)item->body.size;
        if (item->body.size && batch->failure)
            counts->lost_count++;
        else if (item->body.size)
            (*(item->error ? &counts->refused_count : &counts->stored_count))++;
    }
    if (batch->failure && !counts->is_store_failing)
        log_event(LOG_LEVEL_ERROR, "cannot write to the store", "error", batch->failure->message,
                  NULL);
    else if (!batch->failure && batch->is_open && counts->is_store_failing)
        log_event(LOG_LEVEL_INFO, "the store takes writes again", NULL);
    if (batch->failure || batch->is_open)
        counts->is_store_failing = batch->failure != NULL;
}

/* An item belongs to its owner again from the moment that it is handed back. */
static void hand_back(struct ingest *ingest, struct ingest_item *item)
{
    if (item->finish) {
        item->finish(item);
        return;
    }
    WORKER_LOCKED(&ingest->worker);
    item->put_result.release = NULL;
    item->is_done = true;
    worker_wake(&ingest->worker);
}

static void note_lock(struct ingest *ingest, const struct error *error)
{
    if (error && error->kind == ERROR_BUSY)
        ingest->locked_until_ns = clock_monotonic_ns() + size_prune_period_ns;
}

static struct error *look_at_clock(struct ingest *ingest)
{
    return clock_watch_look(&ingest->clock, ingest->store, clock_unix_ns(), clock_monotonic_ns());
}

/* False if nothing was queued. With a `failure`, which it takes over, it fails all that is. */
static bool write_batch(struct ingest *ingest, struct error *failure)
{
    SCOPED(batch_release)
    struct batch batch = {.store = ingest->store,
                          .parse = &ingest->options.parse,
                          .failure = failure ?: look_at_clock(ingest)};
    int64_t deadline_ns = clock_monotonic_ns() + batch_limit_ns;
    struct ingest_item *item;
    while ((batch.failure || clock_monotonic_ns() < deadline_ns) && (item = queue_pop(ingest))) {
        ingest->has_pushers |= item->origin.transport == TRANSPORT_PUSH;
        batch_add(&batch, item);
    }
    if (!batch.first)
        return false;
    batch_commit(&batch);
    note_lock(ingest, batch.failure);
    count_batch(ingest, &batch);
    for (struct ingest_item *next = batch.first; (item = next);) {
        next = item->next;
        hand_back(ingest, item);
    }
    return true;
}

static void measure_store(struct ingest *ingest)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct store_info info;
    SCOPED(error_release) struct error *error = store_describe(ingest->store, &scratch, &info);
    WORKER_LOCKED(&ingest->worker);
    if (!error)
        ingest->counts.store_bytes = info.size_bytes;
}

/* A small store can outgrow its limit well before the next pass. The size counts the log, which a
 * pass empties. */
static bool has_outgrown_limit(struct ingest *ingest)
{
    int64_t max_bytes = ingest->options.retention.max_bytes;
    return max_bytes && !ingest->is_over_size && !ingest->is_put_off && !ingest->is_prune_failing &&
           ingest_read_counts(ingest).store_bytes - max_bytes > max_bytes / 4;
}

static void log_pass(struct ingest *ingest, const struct error *error)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct prune_progress *pass = &ingest->pruning;
    if (error && !ingest->is_prune_failing)
        log_event(LOG_LEVEL_ERROR, "retention failed", "error", error->message, NULL);
    if (pass->unshipped_count)
        log_event(LOG_LEVEL_WARN, "retention dropped snapshots that were never shipped", "count",
                  arena_printf(&scratch, "%zu", pass->unshipped_count), NULL);
    if (pass->is_over_size && !ingest->is_over_size)
        log_event(LOG_LEVEL_WARN, "what the store must keep is larger than --max-size", NULL);
    else if (pass->has_cost_pins && !ingest->has_cost_pins)
        log_event(LOG_LEVEL_WARN, "--max-size leaves room for little but pins and summaries", NULL);
    if (pass->is_put_off && !ingest->is_put_off)
        log_event(LOG_LEVEL_WARN, "a long query or open transaction keeps the store from shrinking",
                  NULL);
    ingest->has_cost_pins |= pass->has_cost_pins;
    ingest->is_put_off = pass->is_put_off;
    ingest->is_prune_failing = error != NULL;
    ingest->is_over_size = pass->is_over_size;
}

/* True once a pass has ended and needs no other at once, or is put off. */
static bool prune_step(struct ingest *ingest)
{
    const struct retention *retention = &ingest->options.retention;
    if (clock_monotonic_ns() < ingest->locked_until_ns) {
        ingest->prune_due_ns = ingest->locked_until_ns;
        return true;
    }
    SCOPED(error_release)
    struct error *error =
        look_at_clock(ingest)
            ?: store_prune_step(ingest->store, retention, ingest->clock.unix_ns, &ingest->pruning);
    if (!error && !ingest->pruning.is_done) {
        ingest->prune_due_ns = clock_monotonic_ns() + prune_pause_ns;
        return false;
    }
    if (!error && ingest->has_pushers)
        error = store_pin_silent(ingest->store, clock_unix_ns());
    note_lock(ingest, error);
    log_pass(ingest, error);
    WORKER_LOCKED(&ingest->worker);
    ingest->counts.downsampled_count += (int64_t)ingest->pruning.downsampled_count;
    ingest->counts.deleted_count += (int64_t)ingest->pruning.deleted_count;
    bool is_behind = ingest->pruning.is_behind;
    ingest->pruning = (struct prune_progress){0};
    ingest->prune_due_ns = clock_monotonic_ns() + (is_behind              ? hurried_prune_ns
                                                   : retention->max_bytes ? size_prune_period_ns
                                                                          : prune_period_ns);
    return !is_behind;
}

enum task { TASK_WRITE, TASK_PRUNE, TASK_SETTLE, TASK_STOP };

/* Whichever has been due for longer goes first, so neither starves the other. */
static enum task wait_for_task(struct ingest *ingest)
{
    WORKER_LOCKED(&ingest->worker);
    while (!ingest->worker.is_stopping) {
        if (ingest->is_settling)
            return ingest->first ? TASK_WRITE : TASK_SETTLE;
        int64_t now_ns = clock_monotonic_ns();
        int64_t due_ns = MIN(ingest->commit_due_ns, ingest->prune_due_ns);
        if (due_ns > now_ns) {
            worker_wait(&ingest->worker, due_ns);
        } else if (due_ns == ingest->commit_due_ns) {
            ingest->commit_due_ns = now_ns;
            return TASK_WRITE;
        } else {
            return TASK_PRUNE;
        }
    }
    return TASK_STOP;
}

/* Whoever stops a collector waits for it, so each of its last two jobs has a time limit. */
static void writer_finish(struct ingest *ingest)
{
    int64_t deadline_ns = clock_monotonic_ns() + drain_limit_ns;
    while (clock_monotonic_ns() < deadline_ns && write_batch(ingest, NULL))
        continue;
    write_batch(ingest, error_new(ERROR_BUSY, "the collector is stopping"));
    deadline_ns = clock_monotonic_ns() + drain_limit_ns;
    while (ingest->options.retention.max_bytes && !ingest->is_over_size && !prune_step(ingest)) {
        if (clock_monotonic_ns() > deadline_ns) {
            log_event(LOG_LEVEL_WARN, "stopping before --max-size was applied", NULL);
            return;
        }
    }
}

static void *writer_run(void *context)
{
    struct ingest *ingest = context;
    for (enum task task; (task = wait_for_task(ingest)) != TASK_STOP;) {
        if (task == TASK_WRITE)
            write_batch(ingest, NULL);
        bool has_pass_ended = task != TASK_WRITE && prune_step(ingest);
        measure_store(ingest);
        if (task == TASK_WRITE && has_outgrown_limit(ingest))
            ingest->prune_due_ns =
                MIN(ingest->prune_due_ns, clock_monotonic_ns() + hurried_prune_ns);
        if (task == TASK_SETTLE && has_pass_ended) {
            WORKER_LOCKED(&ingest->worker);
            ingest->is_settling = false;
            worker_wake(&ingest->worker);
        }
    }
    writer_finish(ingest);
    return NULL;
}

struct error *ingest_start(const char *location, const struct ingest_options *options,
                           struct ingest **out)
{
    struct store *store;
    TRY(store_open(location, STORE_CREATE, &store));
    struct ingest *ingest = memory_allocate(sizeof *ingest);
    ingest->options = *options;
    ingest->store = store;
    store_cap_log(store, options->retention.max_bytes);
    ingest->commit_due_ns = NEVER;
    ingest->prune_due_ns = clock_monotonic_ns() + SECOND_NS;
    worker_init(&ingest->worker);
    measure_store(ingest);
    worker_start(&ingest->worker, "writer", writer_run, ingest);
    *out = ingest;
    return NULL;
}

struct error *ingest_store(struct ingest *ingest, struct ingest_item *items, size_t count)
{
    WORKER_LOCKED(&ingest->worker);
    if (ingest->worker.is_stopping)
        return error_new(ERROR_BUSY, "the collector is stopping");
    if (ingest->counts.queued_bytes >= ingest->options.queue_bytes)
        return error_new(ERROR_BUSY, "the queue of profiles to store is full");
    for (size_t i = 0; i < count; i++) {
        items[i].finish = NULL;
        queue_push(ingest, &items[i], 0);
    }
    while (count && !items[count - 1].is_done)
        worker_wait(&ingest->worker, NEVER);
    return NULL;
}

bool ingest_has_room(struct ingest *ingest)
{
    return ingest_read_counts(ingest).queued_bytes < ingest->options.queue_bytes;
}

void ingest_submit(struct ingest *ingest, struct ingest_item *item, int64_t max_delay_ns,
                   void (*finish)(struct ingest_item *item))
{
    WORKER_LOCKED(&ingest->worker);
    item->finish = finish;
    queue_push(ingest, item, max_delay_ns);
}

void ingest_settle(struct ingest *ingest)
{
    WORKER_LOCKED(&ingest->worker);
    ingest->is_settling = true;
    worker_wake(&ingest->worker);
    while (ingest->is_settling)
        worker_wait(&ingest->worker, NEVER);
}

struct ingest_counts ingest_read_counts(struct ingest *ingest)
{
    WORKER_LOCKED(&ingest->worker);
    return ingest->counts;
}

void ingest_stop(struct ingest **ingest)
{
    if (!*ingest)
        return;
    worker_stop(&(*ingest)->worker);
    store_close(&(*ingest)->store);
    free(*ingest);
    *ingest = NULL;
}
