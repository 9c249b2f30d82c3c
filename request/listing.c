/* `list` and `status`: what the store holds. */
#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "diff/side/candidates.h"
#include "request/session.h"
#include "request/sides.h"

#include <inttypes.h>

enum { STATUS_GAP_COUNT = 10, STATUS_PIN_COUNT = 10, SEARCH_BATCH_COUNT = 5000 };

static struct error *read_filter(const struct request *request, struct store_filter *out)
{
    *out = (struct store_filter){
        .service = request->service, .release = request->release, .kind = request->diff.kind};
    if (request->since)
        TRY_WRAP(time_parse(request->since, clock_unix_ns(), &out->since_unix_ns), "--since");
    if (request->until)
        TRY_WRAP(time_parse(request->until, clock_unix_ns(), &out->until_unix_ns), "--until");
    return NULL;
}

static struct error *check_release(struct session *session, const char *name)
{
    release_list known;
    TRY(store_list_releases(session->store, session->arena, session->request->service, &known));
    return candidates_with_release(session->arena, &known, name).count
               ? NULL
               : candidates_unknown_release(session->arena, name, &known);
}

static bool overlaps(const struct store_filter *filter, int64_t first_unix_ns, int64_t last_unix_ns)
{
    return last_unix_ns >= filter->since_unix_ns &&
           (!filter->until_unix_ns || first_unix_ns <= filter->until_unix_ns);
}

static struct error *list_services(struct session *session, const struct store_filter *filter,
                                   service_list *out)
{
    TRY(store_list_services(session->store, session->arena, out));
    size_t kept = 0;
    for (const struct service_info *service = out->items; service < out->items + out->count;
         service++)
        if ((!filter->service || text_equal(service->name, filter->service)) &&
            overlaps(filter, service->first_unix_ns, service->last_unix_ns))
            out->items[kept++] = *service;
    out->count = kept;
    return NULL;
}

static struct error *list_releases(struct session *session, const struct store_filter *filter,
                                   release_list *out)
{
    TRY(store_list_releases(session->store, session->arena, filter->service, out));
    size_t kept = 0;
    for (const struct release_info *release = out->items; release < out->items + out->count;
         release++)
        if ((!filter->release || text_equal(release->name, filter->release)) &&
            overlaps(filter, release->first_unix_ns, release->last_unix_ns))
            out->items[kept++] = *release;
    out->count = kept;
    return NULL;
}

static struct error *list_side(struct session *session, const char *side,
                               struct snapshot_query query, snapshot_list *out)
{
    struct resolved_side resolved;
    TRY(request_resolve(session->arena, session->request, session->store, side, &resolved));
    struct map processes = {0};
    int64_t since_ns = INT64_MAX, until_ns = 0;
    for (const struct series_range *range = resolved.ranges.items;
         range < resolved.ranges.items + resolved.ranges.count; range++) {
        map_insert(session->arena, &processes, (uint64_t)range->series->process, NULL);
        since_ns = MIN(since_ns, range->since_unix_ns);
        until_ns = MAX(until_ns, range->until_unix_ns);
        query.filter.snapshot = range->snapshot;
    }
    size_t newest_count = query.newest_count, kept = 0;
    query.filter.release = query.filter.release ?: resolved.release;
    query.filter.service = resolved.service;
    query.filter.since_unix_ns = MAX(query.filter.since_unix_ns, since_ns);
    query.filter.until_unix_ns =
        query.filter.until_unix_ns ? MIN(query.filter.until_unix_ns, until_ns) : until_ns;
    /* The store knows no label matchers, so it is asked for more until enough of them match. */
    for (;; query.newest_count *= 8) {
        TRY(store_list_snapshots(session->store, session->arena, &query, out));
        kept = 0;
        for (size_t i = 0; i < out->count; i++)
            if (map_find(&processes, (uint64_t)out->items[i].process))
                out->items[kept++] = out->items[i];
        if (kept >= newest_count || out->count < query.newest_count)
            break;
    }
    size_t skipped = newest_count && kept > newest_count ? kept - newest_count : 0;
    *out = (snapshot_list){skipped ? out->items + skipped : out->items, kept - skipped, 0};
    return NULL;
}

static struct error *list_queried(struct session *session, struct snapshot_query query,
                                  snapshot_list *out)
{
    const text_vector *operands = &session->request->operands;
    return operands->count > 1 ? list_side(session, operands->items[1], query, out)
                               : store_list_snapshots(session->store, session->arena, &query, out);
}

static bool has_words(const struct snapshot_info *snapshot, const text_vector *words)
{
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_printf(&text, "%" PRId64 " %s %s %s %s%s%s", snapshot->id,
                  time_format(snapshot->time_unix_ns).text, snapshot->release, snapshot->instance,
                  snapshot->kind, snapshot->is_pinned ? " pinned" : "",
                  snapshot->is_stale ? " stale" : "");
    for (size_t i = 0; i < words->count; i++)
        if (!strcasestr(buffer_text(&text), words->items[i]))
            return false;
    return true;
}

/* Adds the matches, newest first, among the snapshots that end at query->filter.until_unix_ns, and
 * moves that end back: to 0 if there are no more. */
static struct error *search_batch(struct session *session, const text_vector *words,
                                  struct snapshot_query *query, snapshot_list *found)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct session reader = *session;
    reader.arena = &scratch;
    snapshot_list batch;
    TRY(list_queried(&reader, *query, &batch));
    /* A full batch may have only some of the snapshots of its oldest time. The next has them all.
     */
    int64_t cut_ns = batch.count == query->newest_count ? batch.items[0].time_unix_ns : 0;
    if (cut_ns && cut_ns == query->filter.until_unix_ns)
        query->newest_count *= 2;
    query->filter.until_unix_ns = cut_ns;
    for (size_t i = batch.count; i-- > 0 && (!cut_ns || batch.items[i].time_unix_ns > cut_ns);) {
        struct snapshot_info snapshot = batch.items[i];
        if (!has_words(&snapshot, words))
            continue;
        const char **texts[] = {&snapshot.service, &snapshot.release, &snapshot.instance,
                                &snapshot.kind,    &snapshot.metric,  &snapshot.unit};
        for (size_t j = 0; j < COUNT_OF(texts); j++)
            *texts[j] = arena_text(session->arena, *texts[j]);
        VECTOR_PUSH(session->arena, found, snapshot);
    }
    return NULL;
}

static struct error *list_snapshots(struct session *session, const struct store_filter *filter,
                                    snapshot_list *out)
{
    const struct request *request = session->request;
    struct snapshot_query query = {*filter, (size_t)request->newest_count, request->step_ns,
                                   request->lists_pinned};
    if (text_is_empty(request->words))
        return list_queried(session, query, out);
    if (request->step_ns)
        return error_new(ERROR_USAGE, "--match searches every snapshot, so it takes no --step");
    text_vector words = text_split(session->arena, request->words, ' ');
    size_t wanted_count = query.newest_count ?: SIZE_MAX;
    snapshot_list found = {0};
    query.newest_count = SEARCH_BATCH_COUNT;
    do
        TRY(search_batch(session, &words, &query, &found));
    while (query.filter.until_unix_ns && found.count < wanted_count);
    for (size_t i = MIN(found.count, wanted_count); i-- > 0;)
        VECTOR_PUSH(session->arena, out, found.items[i]);
    return NULL;
}

struct error *session_answer_list(struct session *session, struct result *out)
{
    static const char *const topics[] = {"services", "releases", "snapshots"};
    const struct request *request = session->request;
    const char *topic = request->operands.count ? request->operands.items[0] : "releases";
    const char *meant = text_suggest(topic, topics, COUNT_OF(topics));
    if (!text_equal(topic, meant))
        return error_new(ERROR_USAGE, "cannot list '%s'; %s%s%s", topic,
                         meant ? "did you mean '" : "choose services, releases or snapshots",
                         meant ? meant : "", meant ? "'?" : "");
    if (request->operands.count > 1 && meant != topics[2])
        return error_new(ERROR_USAGE,
                         "only 'list snapshots' takes a side; for one service, add --service");
    struct store_filter filter;
    TRY(read_filter(request, &filter));
    TRY(session_need_store(session));
    TRY(candidates_check_service(session->arena, session->store, request->service));
    if (request->release)
        TRY_WRAP(check_release(session, request->release), "--release");
    if (meant == topics[0]) {
        service_list *services = ARENA_NEW(session->arena, service_list);
        *out = (struct result){RESULT_SERVICES, .services = services};
        return list_services(session, &filter, services);
    }
    if (meant == topics[1]) {
        release_list *releases = ARENA_NEW(session->arena, release_list);
        *out = (struct result){RESULT_RELEASES, .releases = releases};
        return list_releases(session, &filter, releases);
    }
    snapshot_list *snapshots = ARENA_NEW(session->arena, snapshot_list);
    *out = (struct result){RESULT_SNAPSHOTS, .snapshots = snapshots};
    return list_snapshots(session, &filter, snapshots);
}

struct error *session_answer_status(struct session *session, struct result *out)
{
    struct arena *arena = session->arena;
    struct status_result *status = ARENA_NEW(arena, struct status_result);
    struct store_filter filter = {.service = session->request->service};
    *out = (struct result){RESULT_STATUS, .status = status};
    status->now_unix_ns = clock_unix_ns();
    TRY(session_need_store(session));
    TRY(store_describe(session->store, arena, &status->store));
    TRY(list_services(session, &filter, &status->services));
    TRY(store_list_targets(session->store, arena, &status->targets));
    size_t kept = 0;
    for (size_t i = 0; i < status->targets.count; i++)
        if (!filter.service || text_equal(status->targets.items[i].service, filter.service))
            status->targets.items[kept++] = status->targets.items[i];
    status->targets.count = kept;
    TRY(store_list_gaps(session->store, arena, &filter, STATUS_GAP_COUNT, &status->gaps));
    return store_list_snapshots(session->store, arena,
                                &(struct snapshot_query){filter, STATUS_PIN_COUNT, 0, true},
                                &status->pinned);
}
