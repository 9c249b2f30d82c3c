/* What discovery says of instances, on its way into the store: that a container ended, and that a
 * target is gone. */
#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "collector/scrape/scraper_private.h"

/* It outlives the targets that it is about, and frees itself once it is stored. */
struct notice {
    struct arena arena;
    struct ingest_item item;
};

static void notice_free(struct ingest_item *item)
{
    struct notice *notice = item->context;
    error_release(&item->error);
    arena_release(&notice->arena);
    free(notice);
}

static void notice_submit(struct scraper *scraper, struct notice *notice)
{
    notice->item.context = notice;
    if (notice->item.terminations.count || notice->item.departures.count)
        ingest_submit(scraper->ingest, &notice->item, SECOND_NS / 10, notice_free);
    else
        notice_free(&notice->item);
}

/* Those of the group, and then those of failed pods, unless they would be named after a lost IP. */
static target_vector known_targets(struct arena *arena, const struct scraper *scraper,
                                   const char *group, const struct target_builder *failed)
{
    target_vector targets = {0};
    for (size_t i = 0; i < scraper->active_targets.count; i++)
        if (text_equal(scraper->active_targets.items[i]->group, group))
            VECTOR_PUSH(arena, &targets, scraper->active_targets.items[i]->target);
    for (size_t i = 0; failed && i < failed->targets.count; i++)
        if (!strstr(failed->targets.items[i]->instance, NO_POD_IP))
            VECTOR_PUSH(arena, &targets, failed->targets.items[i]);
    return targets;
}

void notices_report_terminations(struct scraper *scraper, const char *group,
                                 const struct target_builder *builder)
{
    const container_termination_list *terminations = &builder->terminations;
    if (!terminations->count)
        return;
    SCOPED(arena_release) struct arena scratch = {0};
    target_vector targets = known_targets(&scratch, scraper, group, builder->failed);
    struct map by_container = {0};
    for (size_t i = 0; i < targets.count; i++)
        if (targets.items[i]->container)
            *map_insert(&scratch, &by_container, hash_text(targets.items[i]->container, 0), NULL) =
                i;
    struct notice *notice = memory_allocate(sizeof *notice);
    for (size_t i = 0; i < terminations->count; i++) {
        const struct container_termination *found = &terminations->items[i];
        const uint64_t *index = map_find(&by_container, hash_text(found->container, 0));
        if (!index)
            continue;
        const struct target *target = targets.items[*index];
        struct termination termination = found->termination;
        termination.service = arena_text(&notice->arena, target->service);
        termination.instance = arena_text(&notice->arena, target->instance);
        termination.reason = arena_text(&notice->arena, termination.reason);
        VECTOR_PUSH(&notice->arena, &notice->item.terminations, termination);
    }
    notice_submit(scraper, notice);
}

/* The endpoints that are being polled, and their instances. */
static struct interner polled_keys(struct arena *arena, const struct scraper *scraper)
{
    struct interner keys = {0};
    for (size_t i = 0; i < scraper->active_targets.count; i++) {
        const struct active_target *active = scraper->active_targets.items[i];
        for (size_t j = 0; !active->is_retired && j < active->loop_count; j++) {
            const struct target_info *info = &active->loops[j].health;
            interner_add_text(arena, &keys, endpoint_key(arena, info, info->kind));
            interner_add_text(arena, &keys, endpoint_key(arena, info, ""));
        }
    }
    return keys;
}

/* With a time of 0 if the endpoint is still polled, as it is when only labels or URLs changed. */
static struct departure departure_of(struct arena *arena, const struct interner *polled,
                                     const struct target_info *info, int64_t now_unix_ns)
{
    if (interner_find_text(polled, endpoint_key(arena, info, info->kind)) != NO_INDEX)
        return (struct departure){0};
    bool has_other_kinds = interner_find_text(polled, endpoint_key(arena, info, "")) != NO_INDEX;
    return (struct departure){info->service, info->instance, has_other_kinds ? info->kind : NULL,
                              now_unix_ns};
}

static void notice_add_departure(struct notice *notice, struct departure departure)
{
    if (!departure.time_unix_ns)
        return;
    departure.service = arena_text(&notice->arena, departure.service);
    departure.instance = arena_text(&notice->arena, departure.instance);
    departure.kind = arena_text(&notice->arena, departure.kind);
    VECTOR_PUSH(&notice->arena, &notice->item.departures, departure);
}

static int64_t scraper_now_unix_ns(struct scraper *scraper)
{
    return timestamp_clock_read(&scraper->clock, clock_unix_ns(), clock_monotonic_ns());
}

void notices_report_retired(struct scraper *scraper, struct active_target **retired, size_t count)
{
    if (!count)
        return;
    SCOPED(arena_release) struct arena scratch = {0};
    struct interner polled = polled_keys(&scratch, scraper);
    struct notice *notice = memory_allocate(sizeof *notice);
    int64_t now_unix_ns = scraper_now_unix_ns(scraper);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < retired[i]->loop_count; j++) {
            struct scrape_loop *loop = &retired[i]->loops[j];
            loop->departure = departure_of(&scratch, &polled, &loop->health, now_unix_ns);
            notice_add_departure(notice, loop->departure);
        }
    }
    notice_submit(scraper, notice);
}

void notices_report_missing(struct scraper *scraper, const target_list *expected)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct interner polled = polled_keys(&scratch, scraper);
    struct notice *notice = memory_allocate(sizeof *notice);
    int64_t now_unix_ns = scraper_now_unix_ns(scraper);
    for (size_t i = 0; i < expected->count; i++)
        notice_add_departure(notice,
                             departure_of(&scratch, &polled, &expected->items[i], now_unix_ns));
    notice_submit(scraper, notice);
}
