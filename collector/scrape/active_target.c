/* The life of a target in the scraper. */
#include "base/text.h"
#include "base/units.h"
#include "collector/scrape/scraper_private.h"

struct watch *watch_new(struct scraper *scraper, const char *group, struct target *target,
                        int64_t due_ns)
{
    size_t count = target->endpoints.count;
    struct watch *watch = memory_allocate(sizeof *watch + count * sizeof(struct poll));
    watch->scraper = scraper;
    watch->target = target;
    watch->group = arena_text(&target->arena, group);
    watch->hash = target_hash(target);
    watch->probe = (struct probe){.target = target,
                                  .transfers = scraper->transfers,
                                  .finish = poll_advance_waiting,
                                  .context = watch};
    watch->poll_count = count;
    for (size_t i = 0; i < count; i++) {
        const struct endpoint *endpoint = &target->endpoints.items[i];
        watch->polls[i] = (struct poll){.watch = watch,
                                        .endpoint = endpoint,
                                        .due_ns = due_ns,
                                        .health = {.service = target->service,
                                                   .instance = target->instance,
                                                   .kind = endpoint->kind,
                                                   .url = endpoint->shown_url}};
        if (!i || text_equal(endpoint->kind, "heap"))
            watch->main_poll = &watch->polls[i];
    }
    scraper->live_count += count;
    return watch;
}

void watch_retire(struct watch *watch)
{
    watch->is_retired = true;
    watch->target->client = NULL;
    watch->scraper->retired_count++;
    for (size_t i = 0; i < watch->poll_count; i++) {
        if (watch->polls[i].state == POLL_SCHEDULED) {
            watch->polls[i].state = POLL_ENDED;
            watch->scraper->live_count--;
        }
    }
}

/* On the writer thread. */
static void finish_pinning(struct ingest_item *item)
{
    struct watch *watch = item->context;
    WORKER_LOCKED(&watch->scraper->worker);
    error_release(&item->error);
    watch->is_pinning = false;
    transfers_wake(watch->scraper->transfers);
}

void watch_pin(struct watch *watch)
{
    watch->has_left = watch->is_pinning = true;
    watch->pin = (struct ingest_item){
        .origin = {.service = watch->target->service, .instance = watch->target->instance},
        .pins_last = true,
        .context = watch};
    ingest_submit(watch->scraper->ingest, &watch->pin, SECOND_NS, finish_pinning);
}

bool watch_is_idle(const struct watch *watch)
{
    for (size_t i = 0; i < watch->poll_count; i++)
        if (watch->polls[i].state != POLL_ENDED)
            return false;
    return !watch->is_pinning;
}

void watch_free(struct watch *watch)
{
    for (size_t i = 0; i < watch->poll_count; i++) {
        struct poll *poll = &watch->polls[i];
        transfers_abandon(watch->scraper->transfers, &poll->pending);
        buffer_release(&poll->body);
        free(poll->release);
        free((void *)poll->health.last_error);
    }
    probe_release(&watch->probe);
    target_free(watch->target);
    free(watch);
}
