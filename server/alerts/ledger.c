#include "server/alerts/ledger.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "report/json/json.h"
#include "store/write.h"

#define FIRING_PREFIX "firing "

static const char *key_of(struct arena *arena, const struct alert *alert)
{
    return arena_printf(arena, "%s\n%s\n%s", alert->name, alert->service, alert->subject);
}

static const char *copy_optional(struct arena *arena, const char *text)
{
    return text ? arena_text(arena, text) : NULL;
}

static void read_document(struct arena *arena, const char *text, struct ledger_entry *entry)
{
    SCOPED(json_release) json_t *document = json_loads(text, 0, NULL);
    struct alert *alert = &entry->alert;
    alert->summary = arena_text(arena, json_get_text(document, "summary") ?: alert->summary);
    alert->base_release = copy_optional(arena, json_get_text(document, "base_release"));
    alert->cause = copy_optional(arena, json_get_text(document, "cause"));
    alert->link = copy_optional(arena, json_get_text(document, "link"));
    error_free(time_parse(json_get_text(document, "time") ?: "now", entry->since_unix_ns,
                          &entry->since_unix_ns));
    const json_t *told = json_object_get(document, "told");
    for (size_t i = 0; i < json_array_size(told); i++)
        VECTOR_PUSH(arena, &entry->told,
                    arena_text(arena, json_string_value(json_array_get(told, i)) ?: ""));
}

static void put_entry(struct ledger *ledger, const struct ledger_entry *entry)
{
    struct arena *arena = &ledger->arena;
    uint32_t index = interner_add_text(arena, &ledger->keys, key_of(arena, &entry->alert));
    if (index == ledger->entries.count)
        VECTOR_PUSH(arena, &ledger->entries, ARENA_NEW(arena, struct ledger_entry));
    *ledger->entries.items[index] = *entry;
}

/* The key and the state hold names byte for byte, which JSON cannot. */
static void add_record(struct ledger *ledger, const struct alert_record *record)
{
    struct arena *arena = &ledger->arena;
    const char *first = strchr(record->key, '\n'), *last = strrchr(record->key, '\n');
    if (first == last || !text_starts_with(record->state, FIRING_PREFIX))
        return;
    const char *release = record->state + strlen(FIRING_PREFIX);
    struct ledger_entry entry = {
        {.name = arena_text_part(arena, record->key, (size_t)(first - record->key)),
         .service = arena_text_part(arena, first + 1, (size_t)(last - first - 1)),
         .subject = last + 1,
         .state = ALERT_FIRING,
         .release = *release ? release : NULL},
        clock_unix_ns()};
    entry.alert.summary = arena_printf(arena, "%s: %s", entry.alert.service, entry.alert.name);
    if (record->document)
        read_document(arena, record->document, &entry);
    else
        VECTOR_PUSH(arena, &entry.told, COMMAND_RECEIVER_NAME); /* the only one of format 1 */
    put_entry(ledger, &entry);
}

struct error *ledger_read(struct ledger *ledger)
{
    alert_record_list records;
    TRY(store_list_alerts(ledger->store, &ledger->arena, &records));
    for (size_t i = 0; i < records.count; i++)
        add_record(ledger, &records.items[i]);
    return NULL;
}

void ledger_release(struct ledger *ledger)
{
    arena_release(&ledger->arena);
}

const struct ledger_entry *ledger_find(struct ledger *ledger, const struct alert *alert)
{
    uint32_t index = interner_find_text(&ledger->keys, key_of(&ledger->arena, alert));
    return index != NO_INDEX && ledger->entries.items[index]->alert.state == ALERT_FIRING
               ? ledger->entries.items[index]
               : NULL;
}

static bool receiver_wants(const struct alert_receiver *receiver, const char *name)
{
    return receiver->type->wants_whole_releases ? !alert_is_about_release(name)
                                                : !text_equal(name, ALERT_RELEASE);
}

bool ledger_was_told(const struct ledger_entry *entry, const struct alert_receiver *receiver)
{
    for (size_t i = 0; entry && i < entry->told.count; i++)
        if (text_equal(entry->told.items[i], receiver->name))
            return true;
    return false;
}

/* `ended` is the entry that the alert resolves, or NULL. */
static struct error *notify(struct ledger *ledger, const struct alert_receiver *receiver,
                            const struct alert *alert, const struct ledger_entry *ended)
{
    int64_t now_ns = clock_unix_ns();
    SCOPED(json_release) json_t *document = alert_to_json(alert, now_ns);
    if (ended)
        json_put(document, "fired", alert_to_json(&ended->alert, ended->since_unix_ns));
    if (receiver->type->wants_reports) {
        json_put(document, "report",
                 alert->report ? report_to_json(alert->report, false) : json_null());
        json_put(document, "gate", alert->gate ? report_to_json(alert->gate, false) : json_null());
    }
    SCOPED(buffer_release) struct buffer text = {0};
    json_write(document, false, &text);
    return store_add_notification(ledger->store, receiver->name, now_ns, buffer_text(&text));
}

static struct error *write_entry(struct ledger *ledger, const struct ledger_entry *entry)
{
    struct arena *arena = &ledger->arena;
    const struct alert *alert = &entry->alert;
    SCOPED(json_release) json_t *document = alert_to_json(alert, entry->since_unix_ns);
    json_t *told = json_put(document, "told", json_array());
    for (size_t i = 0; i < entry->told.count; i++)
        json_push(told, json_from_text(entry->told.items[i]));
    SCOPED(buffer_release) struct buffer text = {0};
    json_write(document, false, &text);
    const char *state = alert->state == ALERT_FIRING
                            ? arena_printf(arena, FIRING_PREFIX "%s", alert->release ?: "")
                            : "";
    return store_set_alert(ledger->store,
                           &(struct alert_record){key_of(arena, alert), state, buffer_text(&text)});
}

/* The entry as it is once everybody has been told. `going_on` is its earlier self, or NULL. */
static struct ledger_entry entry_after(struct ledger *ledger, const struct alert *alert,
                                       const struct ledger_entry *going_on)
{
    struct arena *arena = &ledger->arena;
    struct ledger_entry entry =
        going_on ? *going_on
                 : (struct ledger_entry){{alert->name, arena_text(arena, alert->service),
                                          arena_text(arena, alert->subject),
                                          .release = copy_optional(arena, alert->release)},
                                         clock_unix_ns()};
    entry.alert.state = alert->state;
    entry.alert.summary = arena_text(arena, alert->summary);
    entry.alert.base_release = copy_optional(arena, alert->base_release);
    entry.alert.link = copy_optional(arena, alert->link);
    /* It is a label in Prometheus, where another value would be another alert. */
    entry.alert.cause = entry.alert.cause ?: copy_optional(arena, alert->cause);
    for (size_t i = 0; i < ledger->receivers->count; i++) {
        const struct alert_receiver *receiver = &ledger->receivers->items[i];
        if (receiver_wants(receiver, alert->name) && !ledger_was_told(going_on, receiver))
            VECTOR_PUSH(arena, &entry.told, receiver->name);
    }
    return entry;
}

static struct error *write_change(struct ledger *ledger, struct alert alert,
                                  const struct ledger_entry *before, bool goes_on,
                                  const struct ledger_entry *after)
{
    bool is_firing = alert.state == ALERT_FIRING;
    struct alert end = alert;
    end.state = ALERT_RESOLVED;
    alert.release = after->alert.release;
    for (size_t i = 0; i < ledger->receivers->count; i++) {
        const struct alert_receiver *receiver = &ledger->receivers->items[i];
        if (!goes_on && ledger_was_told(before, receiver) &&
            (!is_firing || receiver->type->keeps_state))
            TRY(notify(ledger, receiver, &end, before));
        if (is_firing && ledger_was_told(after, receiver) &&
            !(goes_on && ledger_was_told(before, receiver)))
            TRY(notify(ledger, receiver, &alert, NULL));
    }
    TRY(write_entry(ledger, after));
    return store_commit(ledger->store);
}

struct error *ledger_note(struct ledger *ledger, const struct alert *alert)
{
    const struct ledger_entry *before = ledger_find(ledger, alert);
    /* A side of several releases names none, which is no news about the one that was told. */
    bool is_same = before && (!alert->release || text_equal(alert->release, before->alert.release));
    bool is_firing = alert->state == ALERT_FIRING, goes_on = is_firing && is_same;
    if (!is_firing && (!before || (is_same && alert->state == ALERT_DOUBTFUL)))
        return NULL;
    struct ledger_entry after = entry_after(ledger, alert, goes_on ? before : NULL);
    if (goes_on && after.told.count == before->told.count &&
        text_equal(after.alert.summary, before->alert.summary) &&
        text_equal(after.alert.link, before->alert.link))
        return NULL;
    TRY(store_begin(ledger->store));
    struct error *error = write_change(ledger, *alert, before, goes_on, &after);
    if (error) {
        store_rollback(ledger->store);
        return error;
    }
    if (!goes_on && !text_equal(alert->name, ALERT_RELEASE))
        log_event(is_firing ? LOG_LEVEL_WARN : LOG_LEVEL_INFO, "alert", "alert", alert->name,
                  "state", alert_state_name(alert), "summary", alert->summary, NULL);
    put_entry(ledger, &after);
    return NULL;
}
