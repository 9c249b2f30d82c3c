/* Which releases of which services `history` is about. */
#include "diff/history.h"

#include "base/clock.h"
#include "base/text.h"
#include "diff/rollout.h"
#include "diff/selector.h"
#include "request/session.h"

/* --since or --until. */
struct bound {
    const char *service;  /* or NULL */
    const char *release;  /* or NULL */
    int64_t time_unix_ns; /* or 0 */
};

static bool is_rollout_word(const char *text)
{
    return text_equal(text, "current") || text_equal(text, "previous");
}

static bool has_release(const release_list *releases, const char *name)
{
    for (size_t i = 0; i < releases->count; i++)
        if (text_equal(releases->items[i].name, name))
            return true;
    return false;
}

static struct error *bound_parse(struct arena *arena, const char *text,
                                 const release_list *releases, struct bound *out)
{
    *out = (struct bound){.release = text};
    if (!text || has_release(releases, text))
        return NULL;
    struct selector selector;
    TRY(selector_parse(arena, text, &selector));
    if (selector.matchers.count)
        return error_new(ERROR_USAGE, "'%s': history takes no label matchers", text);
    out->service = selector.service;
    out->release = text_starts_with(selector.target, "release:")
                       ? selector.target + strlen("release:")
                       : selector.target;
    if (is_rollout_word(out->release) || has_release(releases, out->release))
        return NULL;
    SCOPED(error_release)
    struct error *not_a_time = time_parse(selector.target, clock_unix_ns(), &out->time_unix_ns);
    if (not_a_time)
        return select_unknown_release(arena, out->release, releases);
    out->release = NULL;
    return NULL;
}

/* The position of a bound's release among one service's; `fallback` if it names none; or NO_INDEX.
 */
static uint32_t bound_position(const struct bound *bound, const release_list *releases,
                               const series_list *series, size_t fallback)
{
    if (bound->service && !text_equal(bound->service, releases->items[0].service))
        return NO_INDEX;
    const char *name = bound->release;
    if (!name)
        return (uint32_t)fallback;
    if (is_rollout_word(name)) {
        struct rollout rollout = rollout_find(series);
        name = *name == 'c' ? rollout.current : rollout.previous;
    }
    for (uint32_t i = 0; i < releases->count; i++)
        if (text_equal(releases->items[i].name, name))
            return i;
    return NO_INDEX;
}

struct question {
    struct bound since, until;
    const struct diff_options *options;
    const char *pattern;
};

/* `releases` are one service's. Adds nothing if it lacks what the bounds name. */
static struct error *trace_releases(struct session *session, const release_list *releases,
                                    const struct question *question, struct history_result *out)
{
    struct arena *arena = session->arena;
    struct store_filter filter = {.service = releases->items[0].service,
                                  .since_unix_ns = question->since.time_unix_ns,
                                  .until_unix_ns = question->until.time_unix_ns};
    series_list series;
    TRY(store_list_series(session->store, arena, &filter, &series));
    if (!series.count)
        return NULL;
    uint32_t first = bound_position(&question->since, releases, &series, 0),
             last = bound_position(&question->until, releases, &series, releases->count - 1);
    if (first == NO_INDEX || last == NO_INDEX)
        return NULL;
    /* After a rollback, `previous` was first seen later than `current`. */
    if (is_rollout_word(question->since.release) && !question->until.release)
        first =
            MIN(first, bound_position(&(struct bound){.release = "current"}, releases, &series, 0));
    if (first > last)
        return error_new(ERROR_USAGE, "--since %s came after --until %s",
                         releases->items[first].name, releases->items[last].name);
    VECTOR(struct release_side) sides = {0};
    for (const struct release_info *release = releases->items + first;
         release <= releases->items + last; release++) {
        struct side side = {.selector = release->name,
                            .description = release->name,
                            .store = session->store,
                            .is_stored = true,
                            .has_known_kinds = true,
                            .has_whole_lives = true,
                            .spans = spans_of(arena, &series, release->name, 0)};
        if (side.spans.count)
            VECTOR_PUSH(arena, &sides, (struct release_side){*release, side});
    }
    return sides.count ? history_trace(arena, sides.items, sides.count, question->options,
                                       question->pattern, out)
                       : NULL;
}

struct error *session_trace_service(struct session *session, const char *service,
                                    const struct diff_options *options, const char *pattern,
                                    struct history_result *out)
{
    release_list releases;
    TRY(store_list_releases(session->store, session->arena, service, &releases));
    return releases.count
               ? trace_releases(session, &releases,
                                &(struct question){.options = options, .pattern = pattern}, out)
               : NULL;
}

struct error *session_answer_history(struct session *session, struct history_result *out)
{
    const struct request *request = session->request;
    release_list all;
    TRY(session_need_store(session));
    if (request->service)
        TRY(select_check_service(session->arena, session->store, request->service));
    TRY(store_list_releases(session->store, session->arena, request->service, &all));
    struct question question = {.options = &request->diff, .pattern = request->function};
    TRY_WRAP(bound_parse(session->arena, request->since, &all, &question.since), "--since");
    TRY_WRAP(bound_parse(session->arena, request->until, &all, &question.until), "--until");
    out->function = request->function;
    /* A service without the metric is no fault while another has it. */
    SCOPED(error_release) struct error *lacking = NULL;
    for (size_t start = 0, end = 0; start < all.count; start = end) {
        while (end < all.count && text_equal(all.items[end].service, all.items[start].service))
            end++;
        struct error *error = trace_releases(
            session, &(release_list){all.items + start, end - start, 0}, &question, out);
        if (error && error->kind != ERROR_NOT_FOUND)
            return error;
        if (error) {
            error_free(lacking);
            lacking = error;
        }
    }
    return lacking && !out->services.count ? error_new(lacking->kind, "%s", lacking->message)
                                           : NULL;
}
