#include "collector/ingest/batch.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>

static bool is_refusal(const struct error *error)
{
    return error->kind == ERROR_BAD_INPUT || error->kind == ERROR_TOO_LARGE;
}

static struct error *item_decode(struct arena *arena, const struct parse_options *options,
                                 struct ingest_item *item, struct profile **out)
{
    TRY(profile_parse(arena, item->body, options, out));
    if (item->kind)
        (*out)->sample_types.kind = item->kind;
    int64_t *time_unix_ns = &item->origin.time_unix_ns;
    if (!*time_unix_ns)
        *time_unix_ns = (*out)->time_unix_ns ? (*out)->time_unix_ns : item->fallback_unix_ns;
    if (!*time_unix_ns)
        *time_unix_ns = clock_unix_ns();
    return item->prepare ? item->prepare(arena, item, *out) : NULL;
}

static struct error *batch_open(struct batch *batch)
{
    if (!batch->is_open)
        TRY(store_begin(batch->store));
    batch->is_open = true;
    return NULL;
}

/* The parser quotes the start of text that it does not know. A target's may repeat the request's
 * credentials, or be its command line, and this message is logged and stored. */
static void drop_quotation(struct error *error)
{
    char *quotation = strstr(error->message, ": \"");
    if (quotation)
        *quotation = '\0';
}

static struct error *correct_times(struct batch *batch, const struct ingest_item *item,
                                   const struct profile *profile)
{
    /* A scrape that was under way while the clock stepped says nothing about the present. */
    int64_t stamp_ns = item->origin.time_unix_ns, shift_ns;
    if (item->origin.transport != TRANSPORT_SCRAPE || llabs(clock_unix_ns() - stamp_ns) > HOUR_NS)
        return NULL;
    TRY(store_correct_times(batch->store, stamp_ns, profile->time_unix_ns, &shift_ns));
    if (shift_ns)
        log_event(LOG_LEVEL_WARN, "moving back the scrapes from while the clock was ahead", "by",
                  duration_format(shift_ns).text, NULL);
    return NULL;
}

/* A refusal goes to item->error; only a failure of the store is returned. */
static struct error *write_profile(struct batch *batch, struct ingest_item *item)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct profile *profile;
    item->error = item_decode(&scratch, batch->parse, item, &profile);
    if (item->error) {
        item->error->kind = is_refusal(item->error) ? item->error->kind : ERROR_BAD_INPUT;
        if (item->outcome.url)
            drop_quotation(item->error);
        return NULL;
    }
    TRY(batch_open(batch));
    TRY(correct_times(batch, item, profile));
    struct put_result *put_result = &item->put_result;
    struct error *error = store_put(batch->store, &item->origin, profile, put_result);
    if (error && !is_refusal(error))
        return error;
    item->error = error;
    bool is_news = !error && (put_result->is_new_process || put_result->is_new_release);
    put_result->release = is_news ? arena_text(&batch->arena, put_result->release) : NULL;
    return NULL;
}

static struct error *write_item(struct batch *batch, struct ingest_item *item)
{
    if (item->body.size)
        TRY(write_profile(batch, item));
    if (item->outcome.url) {
        struct scrape_outcome outcome = item->outcome;
        outcome.error = item->error ? item->error->message : outcome.error;
        TRY(batch_open(batch));
        TRY(store_note_scrape(batch->store, &outcome));
        if (item->missed.scrape_count)
            TRY(store_note_gap(batch->store, &item->missed));
    }
    if (item->pins_on_failure && (!item->body.size || item->error)) {
        TRY(batch_open(batch));
        TRY(store_pin_last(batch->store, item->origin.service, item->origin.instance));
    }
    if (item->terminations.count || item->departures.count)
        TRY(batch_open(batch));
    for (size_t i = 0; i < item->terminations.count; i++)
        TRY(store_note_termination(batch->store, &item->terminations.items[i]));
    for (size_t i = 0; i < item->departures.count; i++)
        TRY(store_note_departure(batch->store, &item->departures.items[i]));
    return NULL;
}

void batch_add(struct batch *batch, struct ingest_item *item)
{
    item->next = NULL;
    item->error = NULL;
    item->put_result = (struct put_result){0};
    *(batch->last ? &batch->last->next : &batch->first) = item;
    batch->last = item;
    if (!batch->failure)
        batch->failure = write_item(batch, item);
}

static void log_news(const struct ingest_item *item)
{
    const struct put_result *put_result = &item->put_result;
    if (put_result->is_new_release)
        log_event(LOG_LEVEL_INFO, "new release", "service", item->origin.service, "release",
                  put_result->release, "source", release_source_name(put_result->release_source),
                  "instance", item->origin.instance, NULL);
    else if (put_result->is_new_process && put_result->restart_cause)
        log_event(LOG_LEVEL_INFO, "new process", "service", item->origin.service, "release",
                  put_result->release, "instance", item->origin.instance, "cause",
                  put_result->restart_cause, NULL);
}

void batch_commit(struct batch *batch)
{
    if (batch->failure)
        store_rollback(batch->store);
    else if (batch->is_open)
        batch->failure = store_commit(batch->store);
    for (struct ingest_item *item = batch->first; item; item = item->next) {
        item->is_recorded = !batch->failure && (!item->error || item->outcome.url);
        if (batch->failure) {
            error_free(item->error);
            item->error = error_new(batch->failure->kind == ERROR_BUSY ? ERROR_BUSY : ERROR_IO,
                                    "%s", batch->failure->message);
            item->put_result = (struct put_result){0};
        } else if (!item->error) {
            log_news(item);
        }
    }
}

void batch_release(struct batch *batch)
{
    arena_release(&batch->arena);
    error_release(&batch->failure);
}
