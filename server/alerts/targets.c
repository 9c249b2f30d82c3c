#include "server/alerts/targets.h"

#include "base/clock.h"
#include "base/text.h"
#include "collector/options.h"

/* Another run, as from cron, may poll an instance that this one does not know. */
static const int64_t abandoned_ns = HOUR_NS;

/* Judges the instance whose endpoints begin at *index, and moves past them. One that answers with
 * any profile is not down. False if it is too early to say. */
static bool judge_instance(struct arena *arena, const target_list *endpoints, size_t *index,
                           struct alert *out)
{
    const struct target_info *first = &endpoints->items[*index];
    bool is_down = true, is_answering = false;
    for (; *index < endpoints->count; ++*index) {
        const struct target_info *info = &endpoints->items[*index];
        if (!text_equal(info->service, first->service) ||
            !text_equal(info->instance, first->instance))
            break;
        is_down = is_down && info->failing_count >= COLLECTOR_DOWN_COUNT && info->last_error;
        is_answering = is_answering || (info->success_count && !info->failing_count);
    }
    *out = (struct alert){ALERT_DARK, first->service, first->instance,
                          is_down ? ALERT_FIRING : ALERT_RESOLVED,
                          arena_printf(arena, "%s at %s %s%s", first->service, first->instance,
                                       is_down ? "does not answer: " : "answers again",
                                       is_down ? first->last_error : "")};
    return is_down || is_answering;
}

static const char *instance_key(struct arena *arena, const char *service, const char *instance)
{
    return arena_printf(arena, "%s\n%s", service, instance);
}

static struct error *list_lately_polled(struct arena *arena, struct store *store,
                                        struct interner *out)
{
    target_list known = {0};
    TRY(store_list_targets(store, arena, &known));
    for (const struct target_info *info = known.items; info < known.items + known.count; info++)
        if (MAX(info->last_error_unix_ns, info->last_success_unix_ns) >
            clock_unix_ns() - abandoned_ns)
            interner_add_text(arena, out, instance_key(arena, info->service, info->instance));
    return NULL;
}

static struct error *resolve_departed(const struct target_watch *watch,
                                      const struct interner *present, bool is_settled,
                                      struct ledger *ledger)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct interner polled = {0};
    bool has_listed = false;
    for (size_t i = 0; i < ledger->entries.count; i++) {
        struct alert alert = ledger->entries.items[i]->alert;
        const char *key = instance_key(&arena, alert.service, alert.subject);
        if (!text_equal(alert.name, ALERT_DARK) || interner_find_text(present, key) != NO_INDEX)
            continue;
        if (!has_listed)
            TRY(list_lately_polled(&arena, ledger->store, &polled));
        has_listed = true;
        if (interner_find_text(&watch->down, key) == NO_INDEX &&
            (!is_settled || interner_find_text(&polled, key) != NO_INDEX))
            continue;
        alert.state = ALERT_RESOLVED;
        alert.summary =
            arena_printf(&arena, "%s at %s is no longer a target", alert.service, alert.subject);
        TRY(ledger_note(ledger, &alert));
    }
    return NULL;
}

struct error *target_watch_look(struct target_watch *watch, const target_list *endpoints,
                                const char *external_url, bool is_settled, struct ledger *ledger)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct interner present = {0}, down = {0};
    const char *link = external_url ? arena_printf(&arena, "%s#view=targets", external_url) : NULL;
    for (size_t i = 0; i < endpoints->count;) {
        struct alert alert;
        bool is_known = judge_instance(&arena, endpoints, &i, &alert);
        const char *key = instance_key(&arena, alert.service, alert.subject);
        alert.link = link;
        if (is_known)
            TRY(ledger_note(ledger, &alert));
        interner_add_text(&arena, &present, key);
        if (ledger_find(ledger, &alert))
            interner_add_text(&arena, &down, key);
    }
    TRY(resolve_departed(watch, &present, is_settled, ledger));
    arena_release(&watch->arena);
    *watch = (struct target_watch){arena, down};
    arena = (struct arena){0};
    return NULL;
}
