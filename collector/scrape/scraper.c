#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collector/scrape/scraper_private.h"

#include <limits.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Targets are spread evenly over the interval, but a few do not keep their user waiting for it. */
static const int64_t widest_spacing_ns = SECOND_NS;

static const size_t least_budget_bytes = 128 * MIB;  /* for all replies under way */
static const int64_t retry_ns = 20 * MILLISECOND_NS; /* when there is no room to start a scrape */

/* Returns when to look again. The kinds of one round get one stamp, so that they sort together. */
static int64_t start_due_loops(struct scraper *scraper)
{
    int64_t now_ns = clock_monotonic_ns();
    int64_t timestamp_unix_ns = timestamp_clock_read(&scraper->clock, clock_unix_ns(), now_ns);
    while (scraper->scheduled.count) {
        if (scraper->scheduled.items[0]->due_ns > now_ns)
            return scraper->scheduled.items[0]->due_ns;
        if (!transfers_have_room(scraper->transfers) || !ingest_has_room(scraper->ingest))
            return now_ns + retry_ns;
        loop_start(schedule_pop(&scraper->scheduled), timestamp_unix_ns);
    }
    return NEVER;
}

static void free_retired(struct scraper *scraper)
{
    size_t kept_count = 0;
    for (size_t i = 0; i < scraper->active_targets.count; i++) {
        struct active_target *active = scraper->active_targets.items[i];
        if (active->is_retired && active_target_is_idle(active)) {
            active_target_free(active);
            scraper->retired_count--;
        } else {
            scraper->active_targets.items[kept_count++] = active;
        }
    }
    scraper->active_targets.count = kept_count;
}

static int64_t scraper_turn(struct scraper *scraper)
{
    WORKER_LOCKED(&scraper->worker);
    transfers_advance(scraper->transfers);
    if (scraper->retired_count)
        free_retired(scraper);
    if (scraper->round_count && scraper->is_discovered && !scraper->live_count)
        eventfd_write(scraper->finished, 1);
    return start_due_loops(scraper);
}

static void *scraper_run(void *context)
{
    struct scraper *scraper = context;
    while (!scraper->worker.is_stopping)
        transfers_wait(scraper->transfers, scraper_turn(scraper));
    return NULL;
}

static const char *full_path(struct arena *arena, const char *path)
{
    char directory[PATH_MAX];
    while (path && text_starts_with(path, "./"))
        path += strlen("./");
    return path && *path != '/' && getcwd(directory, sizeof directory)
               ? arena_printf(arena, "%s/%s", directory, path)
               : path;
}

static void keep_history(struct scraper *scraper, struct shard shard, const target_list *history)
{
    struct arena *arena = &scraper->history_arena;
    for (size_t i = 0; i < history->count; i++) {
        const struct target_info *info = &history->items[i];
        struct target_info kept = {arena_text(arena, info->service),
                                   arena_text(arena, info->instance),
                                   arena_text(arena, info->kind),
                                   .last_success_unix_ns = info->last_success_unix_ns,
                                   .last_error_unix_ns = info->last_error_unix_ns,
                                   .failing_count = info->failing_count};
        scraper->clock.last_unix_ns = MAX(scraper->clock.last_unix_ns, info->last_success_unix_ns);
        if (info->left_unix_ns)
            continue;
        if (interner_add_text(arena, &scraper->history_keys,
                              endpoint_key(arena, info, info->kind)) == scraper->history.count)
            VECTOR_PUSH(arena, &scraper->history, kept);
        /* Other collectors may write to the same store. */
        if (info->config_path && text_equal(info->config_path, scraper->config_path) &&
            shard_owns(shard, info->service, info->instance))
            VECTOR_PUSH(arena, &scraper->expected, kept);
    }
}

struct error *scraper_start(const struct collector_options *options, struct ingest *ingest,
                            const target_list *history, struct scraper **out)
{
    SCOPED(scraper_close) struct scraper *scraper = memory_allocate(sizeof *scraper);
    worker_init(&scraper->worker);
    scraper->ingest = ingest;
    scraper->round_count = collector_round_count(options);
    scraper->max_reply_bytes = (size_t)options->max_scrape_bytes;
    scraper->finished = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (scraper->finished < 0)
        return error_from_errno("cannot start polling");
    TRY(transfers_open(MAX(scraper->max_reply_bytes, least_budget_bytes), &scraper->transfers));
    scraper->config_path = full_path(&scraper->arena, options->config_path);
    keep_history(scraper, options->shard, history);
    worker_start(&scraper->worker, "scraper", scraper_run, scraper);
    *out = scraper;
    scraper = NULL;
    return NULL;
}

static void add_active_targets(struct arena *scratch, struct scraper *scraper, const char *group,
                               const target_vector *targets)
{
    int64_t now_ns = clock_monotonic_ns();
    for (size_t i = 0; i < targets->count; i++) {
        struct target *target = targets->items[i];
        int64_t spacing_ns = MIN(target->interval_ns / (int64_t)targets->count, widest_spacing_ns);
        int64_t delay_ns = scraper->round_count == 1 ? 0 : (int64_t)i * spacing_ns;
        struct active_target *active = active_target_new(scraper, group, target, now_ns + delay_ns);
        VECTOR_PUSH(&scraper->arena, &scraper->active_targets, active);
        for (size_t j = 0; scraper->history.count && j < active->loop_count; j++) {
            struct scrape_loop *loop = &active->loops[j];
            uint32_t index = interner_find_text(
                &scraper->history_keys, endpoint_key(scratch, &loop->health, loop->health.kind));
            if (index != NO_INDEX)
                health_resume(loop, &scraper->history.items[index]);
        }
    }
}

static void rebuild_schedule(struct scraper *scraper)
{
    scraper->scheduled.count = 0;
    for (size_t i = 0; i < scraper->active_targets.count; i++) {
        struct active_target *active = scraper->active_targets.items[i];
        for (size_t j = 0; j < active->loop_count; j++)
            if (active->loops[j].state == LOOP_SCHEDULED)
                schedule_push(&scraper->arena, &scraper->scheduled, &active->loops[j]);
    }
}

bool scraper_replace(struct scraper *scraper, const char *group, struct target_builder *builder)
{
    target_vector *targets = &builder->targets;
    SCOPED(arena_release) struct arena scratch = {0};
    struct map positions = {0};
    for (size_t i = 0; i < targets->count; i++)
        *map_insert(&scratch, &positions, target_hash(targets->items[i]), NULL) = i;

    WORKER_LOCKED(&scraper->worker);
    VECTOR(struct active_target *) retired = {0};
    for (size_t i = 0; i < scraper->active_targets.count; i++) {
        struct active_target *active = scraper->active_targets.items[i];
        if (active->is_retired || !text_equal(active->group, group))
            continue;
        const uint64_t *position = map_find(&positions, active->hash);
        if (position) {
            active->target->client = targets->items[*position]->client;
            active->target->memory_limit_bytes = targets->items[*position]->memory_limit_bytes;
            target_free(targets->items[*position]);
            targets->items[*position] = NULL;
        } else {
            active_target_retire(active);
            VECTOR_PUSH(&scratch, &retired, active);
        }
    }
    target_vector fresh = {0};
    for (size_t i = 0; i < targets->count; i++)
        if (targets->items[i])
            VECTOR_PUSH(&scratch, &fresh, targets->items[i]);
    targets->count = 0;
    add_active_targets(&scratch, scraper, group, &fresh);
    notices_report_terminations(scraper, group, builder);
    notices_report_retired(scraper, retired.items, retired.count);
    rebuild_schedule(scraper);
    transfers_wake(scraper->transfers);
    return fresh.count || retired.count;
}

void scraper_mark_discovered(struct scraper *scraper)
{
    WORKER_LOCKED(&scraper->worker);
    scraper->is_discovered = true;
    transfers_wake(scraper->transfers);
}

void scraper_report_missing(struct scraper *scraper)
{
    WORKER_LOCKED(&scraper->worker);
    if (scraper->expected.count)
        notices_report_missing(scraper, &scraper->expected);
    scraper->history = scraper->expected = (target_list){0};
    scraper->history_keys = (struct interner){0};
    arena_release(&scraper->history_arena);
}

int scraper_finished_descriptor(const struct scraper *scraper)
{
    return scraper->finished;
}

struct scraper_counts scraper_read_counts(struct scraper *scraper)
{
    WORKER_LOCKED(&scraper->worker);
    struct scraper_counts counts = {.extra_count = scraper->extra_count};
    for (size_t i = 0; i < scraper->active_targets.count; i++) {
        const struct active_target *active = scraper->active_targets.items[i];
        if (active->is_retired)
            continue;
        size_t success_count = 0;
        for (size_t j = 0; j < active->loop_count; j++)
            success_count += active->loops[j].health.success_count;
        counts.target_count++;
        counts.silent_count += !success_count;
        counts.unsteady_count += active->is_unsteady;
    }
    return counts;
}

target_list scraper_list(struct scraper *scraper, struct arena *arena)
{
    WORKER_LOCKED(&scraper->worker);
    target_list list = {0};
    for (size_t i = 0; i < scraper->active_targets.count; i++) {
        const struct active_target *active = scraper->active_targets.items[i];
        for (size_t j = 0; !active->is_retired && j < active->loop_count; j++) {
            struct target_info info = active->loops[j].health;
            const char **texts[] = {&info.service, &info.instance, &info.kind, &info.url,
                                    &info.last_error};
            for (size_t k = 0; k < COUNT_OF(texts); k++)
                *texts[k] = arena_text(arena, *texts[k]);
            VECTOR_PUSH(arena, &list, info);
        }
    }
    return list;
}

void scraper_stop(struct scraper *scraper)
{
    if (!scraper)
        return;
    atomic_store(&scraper->worker.is_stopping, true);
    transfers_wake(scraper->transfers);
    worker_stop(&scraper->worker);
}

void scraper_close(struct scraper **scraper)
{
    struct scraper *closing = *scraper;
    if (!closing)
        return;
    for (size_t i = 0; i < closing->active_targets.count; i++)
        active_target_free(closing->active_targets.items[i]);
    transfers_close(&closing->transfers);
    descriptor_close(&closing->finished);
    arena_release(&closing->history_arena);
    arena_release(&closing->arena);
    free(closing);
    *scraper = NULL;
}
