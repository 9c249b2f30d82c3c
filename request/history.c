/* Which releases of which services `history` is about. */
#include "diff/analysis/history.h"

#include "base/clock.h"
#include "base/text.h"
#include "diff/side/candidates.h"
#include "diff/side/rollout.h"
#include "request/session.h"

/* `why` follows its row through about this many releases, a few of them after the newer side. */
enum { WHY_RELEASE_COUNT = 16, WHY_LATER_COUNT = 4 };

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
    struct digest_job *job; /* or NULL */
};

/* Digests are made under the default options, and know their own metric. Options that differ only
 * in their padding are taken to differ, which costs time and nothing else. */
static bool question_fits_digests(struct arena *arena, const struct question *question)
{
    struct diff_options *usual = &request_new(arena, REQUEST_HISTORY)->diff;
    usual->kind = question->options->kind;
    usual->metric = question->options->metric;
    usual->top_count = question->options->top_count;
    return !question->followed.pattern && !question->followed.name &&
           !memcmp((const char *)usual, (const char *)question->options, sizeof *usual);
}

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
    struct history_source source = {.job = question->job};
    if (filter.since_unix_ns || filter.until_unix_ns) {
        TRY(store_list_series(session->store, arena, &filter, &series));
    } else {
        TRY(series_cache_fill(&session->series_cache, session->store, arena, filter.service));
        series = session->series_cache.series;
        source.all_series = &series;
        source.uses_digests = question->job || question_fits_digests(arena, question);
    }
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
    return sides.count ? history_trace(arena, sides.items, sides.count, source, question->options,
                                       question->followed, out)
                       : NULL;
}

struct error *session_digest_history(struct session *session, const char *service,
                                     struct digest_job *job)
{
    release_list releases;
    TRY(session_need_store(session));
    TRY(store_list_releases(session->store, session->arena, service, &releases));
    struct question question = {.options = &session->request->diff, .job = job};
    return releases.count < FEWEST_DIGESTED_RELEASES
               ? NULL
               : trace_releases(session, &releases, &question, &(struct history_result){0});
}

/* Bounds that take in the releases of both sides, and some around them. */
static void bound_around(const release_list *releases, const struct side_summary sides[2],
                         struct question *question)
{
    size_t first = 0, last = 0;
    for (size_t i = 0; i < releases->count; i++) {
        int64_t first_ns = releases->items[i].first_unix_ns;
        first = first_ns <= MIN(sides[0].first_unix_ns, sides[1].first_unix_ns) ? i : first;
        last = first_ns <= MAX(sides[0].last_unix_ns, sides[1].last_unix_ns) ? i : last;
    }
    last = MIN(MAX(last + WHY_LATER_COUNT, WHY_RELEASE_COUNT - 1), releases->count - 1);
    first = MIN(first, last - MIN(last, WHY_RELEASE_COUNT - 1));
    for (size_t i = 0; i < first; i++)
        if (text_equal(releases->items[i].name, sides[0].release) ||
            text_equal(releases->items[i].name, sides[1].release))
            first = i;
    question->since.releases = (release_list){releases->items + first, 1, 0};
    question->until.releases = (release_list){releases->items + last, 1, 0};
}

struct error *session_trace_row(struct session *session, const struct diff_options *options,
                                struct why_result *why)
{
    struct arena *arena = session->arena;
    release_list releases;
    TRY(store_list_releases(session->store, arena, why->sides[1].service, &releases));
    if (!releases.count)
        return NULL;
    struct question question = {.options = options, .followed.name = why->row.location.name};
    struct history_result history = {0};
    bound_around(&releases, why->sides, &question);
    TRY(trace_releases(session, &releases, &question, &history));
    why->history = history.services.count ? history.services.items : NULL;
    size_t count = (size_t)(question.until.releases.items - question.since.releases.items) + 1;
    if (count < releases.count)
        ADD_MESSAGE(arena, &why->notes,
                    "The row was followed through %zu of %zu releases; 'history --function' takes "
                    "them all.",
                    count, releases.count);
    for (size_t i = 0; i < history.notes.count; i++)
        VECTOR_PUSH(arena, &why->notes, history.notes.items[i]);
    return NULL;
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
