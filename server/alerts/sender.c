#include "server/alerts/sender.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/prometheus_text.h"
#include "base/text.h"
#include "base/url.h"
#include "base/worker.h"
#include "server/alerts/ledger.h"
#include "store/write.h"

#define ALERTMANAGER_PATH "/api/v2/alerts"

static const int64_t repeat_period_ns = 30 * SECOND_NS; /* also the longest wait for a retry */
static const int64_t longest_wait_ns = 7 * DAY_NS;      /* after which a notification is dropped */

struct sender {
    struct worker worker;
    const struct alert_receiver *receiver;
    struct store *store;
    int64_t interval_ns;
    int64_t next_ns;        /* for struct delivery */
    int64_t failed_unix_ns; /* when a delivery last failed; or 0 */
    int64_t retry_ns;       /* the last wait after a failure; 0 while all is well */
    bool has_news;          /* under the worker's lock */
    atomic_size_t waiting_count, error_count, dropped_count;
};

struct senders {
    size_t count;
    struct sender items[];
};

static struct error *add_alertmanager(struct arena *arena, const char *text, receiver_list *out)
{
    struct url url;
    TRY(url_parse_http(arena, text, &url));
    size_t length = strlen(url.path) - text_ends_with(url.path, "/");
    url.path = arena_text_part(arena, url.path, length);
    if (!text_ends_with(url.path, ALERTMANAGER_PATH))
        url.path = arena_printf(arena, "%s" ALERTMANAGER_PATH, url.path);
    const char *name = arena_printf(arena, "alertmanager %s:%s%.*s", url.host, url_port(&url),
                                    (int)(strlen(url.path) - strlen(ALERTMANAGER_PATH)), url.path);
    for (size_t i = 0; i < out->count; i++)
        if (text_equal(out->items[i].name, name))
            return error_new(ERROR_USAGE, "%s is given twice", name);
    VECTOR_PUSH(arena, out,
                (struct alert_receiver){&alertmanager_receiver, name, url_format(arena, &url)});
    return NULL;
}

struct error *receivers_list(struct arena *arena, const struct alert_options *options,
                             receiver_list *out)
{
    const char *path = options->slack_webhook_path, *url;
    if (options->command)
        VECTOR_PUSH(
            arena, out,
            (struct alert_receiver){&command_receiver, COMMAND_RECEIVER_NAME, options->command});
    for (size_t i = 0; i < options->alertmanager_urls.count; i++)
        TRY_WRAP(add_alertmanager(arena, options->alertmanager_urls.items[i], out),
                 "--alertmanager");
    if (!path)
        return NULL;
    if (strstr(path, "://"))
        return error_new(ERROR_USAGE, "--slack-webhook-file takes a file that holds the URL, "
                                      "because the URL is a secret");
    TRY_WRAP(slack_read_url(arena, path, &url), "--slack-webhook-file");
    VECTOR_PUSH(arena, out, (struct alert_receiver){&slack_receiver, "slack", path});
    return NULL;
}

static struct error *deliver(struct sender *sender, struct arena *arena, const json_t *documents,
                             bool is_late)
{
    if (!json_array_size(documents))
        return NULL;
    return sender->receiver->type->send(&(struct delivery){
        arena, sender->receiver, documents, sender->next_ns, is_late, &sender->worker.is_stopping});
}

static void note_dropped(struct sender *sender, size_t count, const char *why)
{
    SCOPED(arena_release) struct arena scratch = {0};
    sender->dropped_count += count;
    if (count)
        log_event(LOG_LEVEL_ERROR, "alerts were dropped", "receiver", sender->receiver->name,
                  "count", arena_printf(&scratch, "%zu", count), "error", why, NULL);
}

static struct error *remove_notifications(struct sender *sender, int64_t last_id)
{
    TRY(store_begin(sender->store));
    struct error *error =
        store_remove_notifications(sender->store, sender->receiver->name, last_id);
    if (!error)
        return store_commit(sender->store);
    store_rollback(sender->store);
    return error;
}

/* Sends the oldest notifications, and leaves waiting_count at what remains. */
static struct error *send_batch(struct sender *sender)
{
    SCOPED(arena_release) struct arena arena = {0};
    notification_list batch;
    size_t total;
    TRY(store_list_notifications(sender->store, &arena, sender->receiver->name,
                                 sender->receiver->type->batch_count, &batch, &total));
    sender->waiting_count = total;
    if (!total)
        return NULL;
    SCOPED(json_release) json_t *documents = json_array();
    int64_t now_ns = clock_unix_ns(), oldest_ns = batch.items[0].time_unix_ns;
    for (size_t i = 0; i < batch.count; i++) {
        json_t *document = now_ns - batch.items[i].time_unix_ns <= longest_wait_ns
                               ? json_loads(batch.items[i].document, 0, NULL)
                               : NULL;
        if (document)
            json_push(documents, document);
    }
    bool is_late = oldest_ns <= sender->failed_unix_ns || now_ns - oldest_ns > MINUTE_NS;
    struct error *error = deliver(sender, &arena, documents, is_late);
    if (error && error->kind != ERROR_BAD_INPUT)
        return error;
    if (error)
        note_dropped(sender, json_array_size(documents), error->message);
    error_free(error);
    note_dropped(sender, batch.count - json_array_size(documents), "they waited for a week");
    TRY(remove_notifications(sender, batch.items[batch.count - 1].id));
    sender->waiting_count = total - batch.count;
    return NULL;
}

static struct error *repeat_firing(struct sender *sender)
{
    SCOPED(ledger_release) struct ledger ledger = {.store = sender->store};
    TRY(ledger_read(&ledger));
    SCOPED(json_release) json_t *documents = json_array();
    for (size_t i = 0; i < ledger.entries.count; i++) {
        const struct ledger_entry *entry = ledger.entries.items[i];
        /* Only one that was told will hear of the end. */
        if (ledger_was_told(entry, sender->receiver))
            json_push(documents, alert_to_json(&entry->alert, entry->since_unix_ns));
    }
    return deliver(sender, &ledger.arena, documents, false);
}

static struct error *send_all(struct sender *sender, bool repeats)
{
    const struct receiver_type *type = sender->receiver->type;
    do
        TRY(send_batch(sender));
    while (sender->waiting_count &&
           worker_sleep(&sender->worker, clock_monotonic_ns() + type->pause_ns));
    return repeats && type->keeps_state ? repeat_firing(sender) : NULL;
}

/* Logs a change between working and failing, and frees the error. */
static void note_outcome(struct sender *sender, struct error *error)
{
    const char *name = sender->receiver->name;
    if (error && !sender->retry_ns)
        log_event(LOG_LEVEL_ERROR, "alerting failed, and will be tried again", "receiver", name,
                  "error", error->message, NULL);
    if (!error && sender->retry_ns)
        log_event(LOG_LEVEL_INFO, "alerting works again", "receiver", name, NULL);
    sender->error_count += error != NULL;
    sender->failed_unix_ns = error ? clock_unix_ns() : sender->failed_unix_ns;
    sender->retry_ns = !error ? 0
                       : sender->receiver->type->retries_slowly
                           ? sender->interval_ns
                           : MIN(MAX(2 * sender->retry_ns, SECOND_NS), sender->next_ns);
    error_free(error);
}

/* False if the sender is stopping. */
static bool wait_for_news(struct sender *sender, int64_t deadline_ns)
{
    WORKER_LOCKED(&sender->worker);
    while (!sender->worker.is_stopping && !sender->has_news && clock_monotonic_ns() < deadline_ns)
        worker_wait(&sender->worker, deadline_ns);
    sender->has_news = false;
    return !sender->worker.is_stopping;
}

static void *sender_run(void *context)
{
    struct sender *sender = context;
    bool keeps_state = sender->receiver->type->keeps_state;
    int64_t repeat_due_ns = 0;
    while (sender->retry_ns ? worker_sleep(&sender->worker, clock_monotonic_ns() + sender->retry_ns)
                            : wait_for_news(sender, keeps_state ? repeat_due_ns : NEVER)) {
        bool repeats = clock_monotonic_ns() >= repeat_due_ns;
        struct error *error = send_all(sender, repeats);
        if (repeats && !error)
            repeat_due_ns = clock_monotonic_ns() + sender->next_ns;
        if (sender->worker.is_stopping)
            error_free(error);
        else
            note_outcome(sender, error);
    }
    return NULL;
}

struct error *senders_start(const char *location, const receiver_list *receivers,
                            int64_t interval_ns, struct senders **out)
{
    SCOPED(senders_stop)
    struct senders *senders =
        memory_allocate(sizeof *senders + receivers->count * sizeof(struct sender));
    for (size_t i = 0; i < receivers->count; i++) {
        struct sender *sender = &senders->items[senders->count++];
        worker_init(&sender->worker);
        sender->receiver = &receivers->items[i];
        sender->interval_ns = interval_ns;
        sender->next_ns = MIN(interval_ns, repeat_period_ns);
        TRY(store_open(location, STORE_UPDATE, &sender->store));
        worker_start(&sender->worker, "alert sender", sender_run, sender);
    }
    *out = senders;
    senders = NULL;
    return NULL;
}

void senders_wake(struct senders *senders)
{
    for (size_t i = 0; i < senders->count; i++) {
        WORKER_LOCKED(&senders->items[i].worker);
        senders->items[i].has_news = true;
        worker_wake(&senders->items[i].worker);
    }
}

void senders_halt(struct senders *senders)
{
    for (size_t i = 0; i < senders->count; i++)
        worker_stop(&senders->items[i].worker);
}

void senders_conclude(struct senders *senders)
{
    for (size_t i = 0; i < senders->count; i++) {
        struct sender *sender = &senders->items[i];
        sender->worker.is_stopping = false;
        sender->next_ns = sender->interval_ns; /* until cron runs the collector again */
        note_outcome(sender, send_all(sender, true));
    }
}

void senders_write_metrics(struct senders *senders, struct buffer *out)
{
    static const char *const families[][2] = {
        {"notifications_waiting", "Changes of alerts that the receiver has yet to take."},
        {"notification_errors_total", "Attempts to reach the receiver that failed."},
        {"notifications_dropped_total", "Changes that it refused, or did not take in a week."}};
    for (size_t family = 0; senders->count && family < COUNT_OF(families); family++) {
        prometheus_add_family(out, families[family][0], families[family][1]);
        for (size_t i = 0; i < senders->count; i++) {
            struct sender *sender = &senders->items[i];
            size_t values[] = {sender->waiting_count, sender->error_count, sender->dropped_count};
            prometheus_add_sample(out, families[family][0],
                                  (const char *const[]){"receiver", sender->receiver->name, NULL},
                                  (double)values[family]);
        }
    }
}

void senders_stop(struct senders **senders)
{
    for (size_t i = 0; *senders && i < (*senders)->count; i++) {
        worker_stop(&(*senders)->items[i].worker);
        store_close(&(*senders)->items[i].store);
    }
    free(*senders);
    *senders = NULL;
}
