/* Which releases of which services `history` is about. */
#include "diff/analysis/history.h"

#include "base/clock.h"
#include "base/text.h"
#include "diff/side/candidates.h"
#include "diff/side/rollout.h"
#include "request/session.h"

/* --since or --until. {0} is open. */
struct bound {
    struct selector selector;
    release_list releases; /* the one that it names in each service; none for a time */
    int64_t time_unix_ns;
};

static struct error *bound_parse(struct session *session, const char *text, struct bound *out)
{
    if (!text)
        return NULL;
    struct resolve_context context = {session->store, session->request->service};
    struct selector *selector = &out->selector;
    struct error *error =
        resolve_releases(session->arena, &context, text, selector, &out->releases);
    bool is_time = error && error->kind == ERROR_NOT_FOUND && selector->form == TARGET_OPEN &&
                   resolve_is_time(selector->target);
    if (!is_time && !selector->matchers.count)
        return error;
    error_free(error);
    if (selector->matchers.count)
        return error_new(ERROR_USAGE, "'%s': history takes no label matchers", text);
    TRY(candidates_check_service(session->arena, session->store, selector->service));
    return time_parse(selector->target, clock_unix_ns(), &out->time_unix_ns);
}

/* The position of a bound's release among one service's; `fallback` if it names none; or NO_INDEX.
 */
static uint32_t bound_position(const struct bound *bound, const release_list *releases,
                               size_t fallback)
{
    const char *service = releases->items[0].service, *name = NULL;
    if (bound->selector.service && !text_equal(bound->selector.service, service))
        return NO_INDEX;
    if (!bound->releases.count)
        return (uint32_t)fallback;
    for (size_t i = 0; i < bound->releases.count; i++)
        if (text_equal(bound->releases.items[i].service, service))
            name = bound->releases.items[i].name;
    for (uint32_t i = 0; i < releases->count; i++)
        if (text_equal(releases->items[i].name, name))
            return i;
    return NO_INDEX;
}

struct question {
    struct bound since, until;
    struct bound current; /* only with --since previous */
    const struct diff_options *options;
    struct followed followed;
};

/* `releases` are one service's. Adds nothing if it lacks what the bounds name. */
static struct error *trace_releases(struct session *session, const release_list *releases,
                                    const struct question *question, struct history_result *out)
{
    struct arena *arena = session->arena;
    uint32_t first = bound_position(&question->since, releases, 0),
             last = bound_position(&question->until, releases, releases->count - 1);
    if (first == NO_INDEX || last == NO_INDEX)
        return NULL;
    /* After a rollback, `previous` was first seen later than `current`. */
    uint32_t current = bound_position(&question->current, releases, first);
    if (current < first) {
        last = question->until.selector.form == TARGET_CURRENT ? first : last;
        first = current;
    }
    if (first > last)
        return error_new(ERROR_USAGE, "--since %s came after --until %s",
                         releases->items[first].name, releases->items[last].name);
    struct store_filter filter = {.service = releases->items[0].service,
                                  .since_unix_ns = question->since.time_unix_ns,
                                  .until_unix_ns = question->until.time_unix_ns};
    series_list series;
    TRY(store_list_series(session->store, arena, &filter, &series));
    const char **replaced = series.count ? rollout_find_replaced(arena, &series, releases) : NULL;
    VECTOR(struct release_side) sides = {0};
    for (const struct release_info *release = releases->items + first;
         release <= releases->items + last; release++) {
        struct side side = side_of_store(arena, session->store, release->name,
                                         ranges_of(arena, &series, release->name, 0));
        side.has_whole_lives = true;
        if (side.ranges.count)
            VECTOR_PUSH(arena, &sides,
                        (struct release_side){*release, replaced[release - releases->items], side});
    }
    return sides.count
               ? history_trace(arena, sides.items, sides.count,
                               filter.since_unix_ns || filter.until_unix_ns ? NULL : &series,
                               question->options, question->followed, out)
               : NULL;
}

struct error *session_trace_row(struct session *session, const char *service,
                                const struct diff_options *options, const char *name,
                                struct history_result *out)
{
    release_list releases;
    TRY(store_list_releases(session->store, session->arena, service, &releases));
    struct question question = {.options = options, .followed.name = name};
    return releases.count ? trace_releases(session, &releases, &question, out) : NULL;
}

struct error *session_answer_history(struct session *session, struct history_result *out)
{
    const struct request *request = session->request;
    release_list all;
    TRY(session_need_store(session));
    TRY(candidates_check_service(session->arena, session->store, request->service));
    TRY(store_list_releases(session->store, session->arena, request->service, &all));
    struct question question = {.options = &request->diff, .followed.pattern = request->function};
    TRY_WRAP(bound_parse(session, request->since, &question.since), "--since");
    TRY_WRAP(bound_parse(session, request->until, &question.until), "--until");
    if (question.since.selector.form == TARGET_PREVIOUS)
        TRY(bound_parse(session, "current", &question.current));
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
