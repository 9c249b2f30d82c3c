/* Telling the user's command of a change. The state is recorded after the command succeeds, so a
 * crash between the two repeats an alert and never loses one. */
#include "base/clock.h"
#include "base/log.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "report/json/json.h"
#include "server/alerts/alerts_private.h"

static const int64_t command_limit_ns = 30 * SECOND_NS;

static const char *state_name(const struct alert *alert)
{
    return alert->is_firing ? "firing" : "resolved";
}

static void write_document(const struct alert *alert, struct buffer *out)
{
    SCOPED(json_release) json_t *document = json_object();
    json_put_integer(document, "version", 1);
    json_put_text(document, "alert", alert->name);
    json_put_text(document, "state", state_name(alert));
    json_put_time(document, "time", clock_unix_ns());
    json_put_text(document, "service", alert->service);
    json_put_text(document, "instance", alert->instance);
    json_put_text(document, "release", alert->release);
    json_put_text(document, "summary", alert->summary);
    json_put(document, "report",
             alert->result ? report_to_json(alert->result, false) : json_null());
    json_write(document, false, out);
    buffer_add_char(out, '\n');
}

/* The command is the user's own text. Nothing from a profile or a label is ever part of it. */
static struct error *run_command(const char *command, const struct alert *alert)
{
    SCOPED(buffer_release) struct buffer input = {0};
    SCOPED(buffer_release) struct buffer output = {0};
    write_document(alert, &input);
    const char *const arguments[] = {"/bin/sh", "-c",    "exec >/dev/null; eval \"$1\"",
                                     "sh",      command, NULL};
    struct subprocess_call call = {.arguments = arguments,
                                   .input = buffer_bytes(&input),
                                   .timeout_ns = command_limit_ns,
                                   .kills_descendants = true};
    return subprocess_run(&call, &output);
}

static struct error *record(struct store *store, const char *key, const char *state)
{
    TRY(store_begin(store));
    struct error *error = store_set_alert(store, key, state);
    if (!error)
        return store_commit(store);
    store_rollback(store);
    return error;
}

struct error *alert_notify(struct store *store, const char *command, const struct alert *alert)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const char *key = arena_printf(&scratch, "%s\n%s\n%s", alert->name, alert->service,
                                   alert->instance ? alert->instance : "");
    const char *firing = arena_printf(&scratch, "firing %s", alert->release ? alert->release : "");
    const char *told;
    TRY(store_get_alert(store, &scratch, key, &told));
    /* A side of several releases names none, which is no news about the one that was told. */
    bool was_told = *told && (!alert->release || text_equal(told, firing));
    if (alert->is_firing ? was_told : !*told || (was_told && alert->is_doubtful))
        return NULL;
    TRY(run_command(command, alert));
    log_event(alert->is_firing ? LOG_LEVEL_WARN : LOG_LEVEL_INFO, "alert", "alert", alert->name,
              "state", state_name(alert), "summary", alert->summary, NULL);
    return record(store, key, alert->is_firing ? firing : "");
}
