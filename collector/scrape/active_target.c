/* The life of a target in the scraper. */
#include "base/text.h"
#include "collector/scrape/scraper_private.h"

struct active_target *active_target_new(struct scraper *scraper, const char *group,
                                        struct target *target, int64_t due_ns)
{
    size_t count = target->endpoints.count;
    struct active_target *active =
        memory_allocate(sizeof *active + count * sizeof(struct scrape_loop));
    active->scraper = scraper;
    active->target = target;
    active->group = arena_text(&target->arena, group);
    active->hash = target_hash(target);
    active->probe = (struct probe){.target = target,
                                   .transfers = scraper->transfers,
                                   .finish = loop_advance_waiting,
                                   .context = active};
    active->loop_count = count;
    for (size_t i = 0; i < count; i++) {
        const struct endpoint *endpoint = &target->endpoints.items[i];
        active->loops[i] = (struct scrape_loop){.active = active,
                                                .endpoint = endpoint,
                                                .due_ns = due_ns,
                                                .health = {.service = target->service,
                                                           .instance = target->instance,
                                                           .kind = endpoint->kind,
                                                           .url = endpoint->shown_url}};
        if (!i || text_equal(endpoint->kind, "heap"))
            active->main_loop = &active->loops[i];
    }
    scraper->live_count += count;
    return active;
}

void active_target_retire(struct active_target *active)
{
    active->is_retired = true;
    active->target->client = NULL;
    active->scraper->retired_count++;
    for (size_t i = 0; i < active->loop_count; i++) {
        if (active->loops[i].state == LOOP_SCHEDULED) {
            active->loops[i].state = LOOP_ENDED;
            active->scraper->live_count--;
        }
    }
}

bool active_target_is_idle(const struct active_target *active)
{
    if (active->is_in_demand)
        return false;
    for (size_t i = 0; i < active->loop_count; i++)
        if (active->loops[i].state != LOOP_ENDED)
            return false;
    return true;
}

void active_target_free(struct active_target *active)
{
    for (size_t i = 0; i < active->loop_count; i++) {
        struct scrape_loop *loop = &active->loops[i];
        transfers_abandon(active->scraper->transfers, &loop->pending);
        buffer_release(&loop->body);
        free(loop->release);
        free((void *)loop->health.last_error);
    }
    probe_release(&active->probe);
    target_free(active->target);
    free(active);
}
