#include "server/api/api.h"

#include "base/allowance.h"
#include "base/allowance_check.h"
#include "base/clock.h"
#include "base/text.h"
#include "embedded/api.h"
#include "request/run.h"
#include "server/api/answer_cache.h"
#include "server/api/sharing.h"
#include "server/http/multipart.h"
#include "server/http/semaphore.h"

#include <ctype.h>
#include <stdatomic.h>

/* Far fewer than there may be connections, so that queries never take the places of pushes. */
enum { MAX_RUNNING_QUERIES = 64, MAX_WAITING_QUERIES = 64, SIDE_POOL_PLACE_COUNT = 2 };

/* Apart, so that neither a list nor a gate, for which a rollout waits ten seconds, stands in line
 * behind comparisons. */
enum pool_kind { POOL_REPORTS, POOL_LISTINGS, POOL_GATES, POOL_COUNT };

#define LEAST_QUERY_MEMORY_BYTES (16 * MIB)

/* A report holds scripts, and text from profiles. The sandbox gives it an origin of its own, so
 * that even a fault in escaping could not reach the API with the user's token. */
#define REPORT_SECURITY_POLICY                                                                \
    "sandbox allow-scripts allow-downloads; default-src 'none'; script-src 'unsafe-inline'; " \
    "style-src 'unsafe-inline'; img-src data: blob:; frame-ancestors 'self'"

#define FIELD(name) offsetof(struct api_options, name)

const struct flag api_flags[] = {
    {"max-queries", "N", "4", flag_parse_count, FIELD(max_query_count),
     "run at most N queries at once; the others wait"},
    {"query-timeout", "DURATION", "30s", flag_parse_duration, FIELD(query_timeout_ns),
     "give up on a query that waits, or then runs, for DURATION"},
    {"query-memory", "SIZE", "512MiB", flag_parse_size, FIELD(query_memory_bytes),
     "let all queries and remembered answers take SIZE of memory together"},
    {"source-path", "DIR", NULL, flag_parse_list, FIELD(source.source_paths),
     "show source from DIR, and from nowhere else; repeatable"},
    {"trim-path", "PREFIX", NULL, flag_parse_list, FIELD(source.trim_paths),
     "take PREFIX off file names before looking for them; repeatable"},
    {0},
};

struct query_pool {
    struct semaphore *semaphore;
    struct store *stores[MAX_RUNNING_QUERIES]; /* by place in the semaphore; opened on first use */
};

struct api {
    struct arena arena;
    struct api_options options;
    struct api_subject subject;
    struct query_pool pools[POOL_COUNT];
    struct sharing sharing;
    _Atomic int64_t report_count; /* running or waiting */

    struct answer_cache *answers;
    pthread_mutex_t watch_mutex;
    struct store *watch; /* only asked for its revision; opened on first use */
};

struct error *api_check(const struct api_options *options)
{
    if (options->max_query_count < 1 || options->max_query_count > MAX_RUNNING_QUERIES)
        return error_new(ERROR_USAGE, "--max-queries must be from 1 to the limit of %d",
                         MAX_RUNNING_QUERIES);
    if (options->query_timeout_ns <= 0 || options->query_timeout_ns > DAY_NS)
        return error_new(ERROR_USAGE, "--query-timeout must be above 0 and within the limit of 1d");
    if (options->query_memory_bytes < LEAST_QUERY_MEMORY_BYTES)
        return error_new(ERROR_USAGE, "--query-memory must be at least 16MiB");
    return NULL;
}

struct error *api_open(const struct api_options *options, const struct api_subject *subject,
                       struct api **out)
{
    TRY(api_check(options));
    struct api *api = memory_allocate(sizeof *api);
    api->options = *options;
    api->options.source.is_confined = true;
    api->subject = *subject;
    api->sharing = (struct sharing)SHARING_INITIALIZER;
    for (size_t i = 0; i < POOL_COUNT; i++)
        api->pools[i].semaphore = semaphore_new(&api->arena,
                                                i == POOL_REPORTS ? (size_t)options->max_query_count
                                                                  : SIDE_POOL_PLACE_COUNT,
                                                MAX_WAITING_QUERIES);
    int64_t sixteenth_bytes = options->query_memory_bytes / 16;
    api->answers = answer_cache_new((size_t)sixteenth_bytes);
    allowance_set_budget(4 * sixteenth_bytes, 11 * sixteenth_bytes);
    pthread_mutex_init(&api->watch_mutex, NULL);
    *out = api;
    return NULL;
}

void api_turn_away(struct api *api)
{
    for (size_t i = 0; i < POOL_COUNT; i++)
        semaphore_close(api->pools[i].semaphore);
}

void api_close(struct api **api)
{
    if (!*api)
        return;
    for (size_t i = 0; i < POOL_COUNT; i++)
        for (size_t place = 0; place < MAX_RUNNING_QUERIES; place++)
            store_close(&(*api)->pools[i].stores[place]);
    store_close(&(*api)->watch);
    answer_cache_free(&(*api)->answers);
    arena_release(&(*api)->arena);
    free(*api);
    *api = NULL;
}

/* "api-heap-snap-812.pb.gz" */
static const char *export_name(struct arena *arena, const struct request *request)
{
    const char *const parts[] = {request->service, request->diff.kind,
                                 text_base_name(request->operands.items[0])};
    SCOPED(buffer_release) struct buffer name = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (const char *at = parts[i] ?: ""; *at; at++) {
            if (at == parts[i] && name.size)
                buffer_add_char(&name, '-');
            buffer_add(&name, isalnum((unsigned char)*at) || *at == '.' ? at : "-", 1);
        }
    }
    return arena_printf(arena, "%.200s%s", buffer_text(&name),
                        text_ends_with(buffer_text(&name), ".pb.gz") ? "" : ".pb.gz");
}

static void response_describe(const struct request *request, const struct http_call *call,
                              struct http_response *response)
{
    const struct format_info *format = format_info(request->report.format);
    if (request->type == REQUEST_EXPORT) {
        response->content_type = "application/octet-stream";
        http_add_header(call, response, "Content-Disposition",
                        arena_printf(call->arena, "attachment; filename=\"%s\"",
                                     export_name(call->arena, request)));
        return;
    }
    response->content_type = format->content_type;
    if (format->traits & IS_BINARY)
        http_add_header(
            call, response, "Content-Disposition",
            arena_printf(call->arena, "attachment; filename=\"graph%s\"", format->ending));
    if (format->traits & IS_WEB_DOCUMENT)
        response->security_policy = REPORT_SECURITY_POLICY;
}

/* The result is freed before the response is sent, so a slow client holds only its bytes. */
static struct error *request_read(const struct api *api, struct request *request,
                                  struct store **store, result_reader *read, void *context)
{
    SCOPED(allowance_end) struct allowance allowance;
    allowance_begin(&allowance);
    SCOPED(arena_release) struct arena arena = {0};
    struct result result;
    if (!api->subject.fixed_sides && !request->uploads.count && !*store)
        TRY(store_open(api->subject.location, STORE_READ, store));
    request->store = *store;
    request->db = *store ? api->subject.location : request->db;
    request->parse = api->subject.parse;
    request->source = api->options.source;
    TRY(request_run(&arena, request, &result));
    TRY(allowance_check());
    if (api->subject.fixed_sides)
        fixed_sides_restore_names(&arena, api->subject.fixed_sides, &result);
    return read(context, request, &result);
}

static struct error *render(void *out, const struct request *request, const struct result *result)
{
    return report_render(result, &request->report, out);
}

static enum pool_kind pool_of(const struct request *request)
{
    return request->type == REQUEST_LIST || request->type == REQUEST_STATUS ? POOL_LISTINGS
           : request->type == REQUEST_GATE                                  ? POOL_GATES
                                                                            : POOL_REPORTS;
}

static void query_key(const struct http_call *call, struct buffer *out)
{
    /* An answer about a body is never shared. */
    buffer_printf(out, "%s %p", call->path, call->body.size ? (const void *)call : NULL);
    for (size_t i = 0; i < call->query.count; i++)
        buffer_printf(out, "%c%s%c%s", '\0', call->query.items[i].name, '\0',
                      call->query.items[i].value);
}

static bool query_depends_on_time(const struct http_call *call)
{
    for (const struct http_field *field = call->query.items;
         field < call->query.items + call->query.count; field++)
        if (strstr(field->value, "..") || text_equal(field->name, "since") ||
            text_equal(field->name, "until"))
            return true;
    return false;
}

/* False if the answer is not to be remembered. That of a gate never is, for people act on it. */
static bool stamp_take(struct api *api, const struct http_call *call, enum request_type type,
                       struct answer_stamp *out)
{
    if (api->subject.fixed_sides || call->body.size || store_is_cluster(api->subject.location) ||
        !(type == REQUEST_DIFF || type == REQUEST_TOP || type == REQUEST_HISTORY ||
          type == REQUEST_LEAKS || type == REQUEST_WHY))
        return false;
    *out = (struct answer_stamp){.monotonic_ns = clock_monotonic_ns(),
                                 .depends_on_time = query_depends_on_time(call)};
    pthread_mutex_lock(&api->watch_mutex);
    SCOPED(error_release)
    struct error *error =
        api->watch ? NULL : store_open(api->subject.location, STORE_READ, &api->watch);
    error = error ?: store_read_revision(api->watch, &out->revision);
    pthread_mutex_unlock(&api->watch_mutex);
    return !error;
}

/* Only a query that would have to wait gets an outdated answer. */
static bool answer_recall(struct api *api, const struct http_call *call,
                          const struct request *request, struct bytes key,
                          struct http_response *response)
{
    struct answer_stamp stamp;
    if (!stamp_take(api, call, request->type, &stamp))
        return false;
    int64_t age_ns =
        answer_cache_find(api->answers, key, stamp,
                          api->report_count >= api->options.max_query_count, &response->body);
    if (age_ns >= 0)
        http_add_header(call, response, "Age",
                        arena_printf(call->arena, "%d", (int)(age_ns / SECOND_NS)));
    return age_ns >= 0;
}

static struct error *answer_compute(struct api *api, const struct http_call *call,
                                    struct request *request, struct store **store,
                                    const struct share *share)
{
    struct answer_stamp stamp;
    bool is_remembered = stamp_take(api, call, request->type, &stamp);
    if (is_remembered &&
        answer_cache_find(api->answers, share->key, stamp, false, share->answer) >= 0)
        return NULL;
    /* Counted from here, or a long line would start only queries that have no time to finish. */
    request->deadline_monotonic_ns = clock_monotonic_ns() + api->options.query_timeout_ns;
    TRY(request_read(api, request, store, render, share->answer));
    if (is_remembered)
        answer_cache_add(api->answers, share->key, stamp, buffer_bytes(share->answer));
    return NULL;
}

static struct error *request_answer(struct api *api, const struct http_call *call,
                                    struct request *request, struct http_response *response)
{
    struct query_pool *pool = &api->pools[pool_of(request)];
    SCOPED(buffer_release) struct buffer key = {0};
    query_key(call, &key);
    struct share share = {buffer_bytes(&key), &response->body};
    if (answer_recall(api, call, request, share.key, response) ||
        share_follow(&api->sharing, &share))
        return share.error;

    struct permit permit = {0};
    api->report_count += pool_of(request) == POOL_REPORTS;
    share.error = permit_acquire(pool->semaphore,
                                 clock_monotonic_ns() + api->options.query_timeout_ns, &permit);
    share_seal(&api->sharing, &share);
    if (!share.error)
        share.error = answer_compute(api, call, request, &pool->stores[permit.place], &share);
    permit_release(&permit);
    api->report_count -= pool_of(request) == POOL_REPORTS;
    share_deliver(&api->sharing, &share);
    if (pool_of(request) != POOL_LISTINGS)
        memory_give_back();
    return share.error;
}

struct error *api_ask(struct api *api, struct request *request, result_reader *read, void *context)
{
    struct query_pool *pool = &api->pools[pool_of(request)];
    struct permit permit = {0};
    int64_t timeout_ns = api->options.query_timeout_ns;
    TRY(permit_acquire(pool->semaphore, clock_monotonic_ns() + timeout_ns, &permit));
    request->deadline_monotonic_ns = clock_monotonic_ns() + timeout_ns;
    struct error *error = request_read(api, request, &pool->stores[permit.place], read, context);
    permit_release(&permit);
    memory_give_back();
    return error;
}

static struct error *task_run(const struct api *api, const struct store_task *task,
                              int64_t timeout_ns, struct store **store)
{
    SCOPED(allowance_end) struct allowance allowance;
    allowance_begin(&allowance);
    SCOPED(arena_release) struct arena arena = {0};
    if (!*store)
        TRY(store_open(api->subject.location, STORE_READ, store));
    TRY(store_begin_read(*store, clock_monotonic_ns() + timeout_ns));
    struct error *error = task->run(&arena, *store, task->context);
    store_end_read(*store);
    return error ? error : allowance_check();
}

struct error *api_read_store(struct api *api, const struct store_task *task)
{
    struct query_pool *pool = &api->pools[task->is_listing ? POOL_LISTINGS : POOL_REPORTS];
    int64_t timeout_ns =
        MIN(api->options.query_timeout_ns, task->timeout_ns ? task->timeout_ns : INT64_MAX);
    struct permit permit = {0};
    api->report_count += !task->is_listing;
    struct error *error =
        permit_acquire(pool->semaphore, clock_monotonic_ns() + timeout_ns, &permit);
    if (!error)
        error = task_run(api, task, timeout_ns, &pool->stores[permit.place]);
    permit_release(&permit);
    api->report_count -= !task->is_listing;
    if (!task->is_listing)
        memory_give_back();
    return error;
}

static struct error *uploads_read(const struct http_call *call, struct request *request)
{
    form_parts parts;
    TRY(multipart_parse(call->arena, http_find(&call->headers, "Content-Type") ?: "", call->body,
                        &parts));
    for (size_t i = 0; i < parts.count; i++)
        VECTOR_PUSH(call->arena, &request->uploads,
                    (struct upload){parts.items[i].name, parts.items[i].content});
    return parts.count ? NULL : error_new(ERROR_USAGE, "the form has no profile");
}

static struct error *query_answer(void *context, const struct route *route,
                                  const struct http_call *call, struct http_response *response)
{
    struct api *api = context;
    const struct query_shape *shape = route->detail;
    struct api_query query;
    TRY(query_parse(call->arena, shape, &call->query, &query));
    if (shape->operands & QUERY_UPLOADS)
        TRY(uploads_read(call, query.request));
    else if (api->subject.fixed_sides)
        TRY(fixed_sides_bind(call->arena, api->subject.fixed_sides, shape, &query));
    TRY(query_complete(call->arena, shape, &query));
    TRY(request_answer(api, call, query.request, response));
    response_describe(query.request, call, response);
    return NULL;
}

static struct error *info_answer(void *context, const struct route *route,
                                 const struct http_call *call, struct http_response *response)
{
    (void)route;
    static const char *const write_access_names[] = {"off", "denied", "allowed"};
    const struct fixed_sides *fixed_sides = ((const struct api *)context)->subject.fixed_sides;
    SCOPED(json_release) json_t *info = json_object();
    json_put_integer(info, "version", 1);
    json_put_text(info, "program_version", PPROF_DIFF_VERSION);
    json_put_text(info, "mode", fixed_sides ? "view" : "store");
    json_put_text(info, "writes", write_access_names[call->write_access]);
    json_put_bool(info, "has_source",
                  ((const struct api *)context)->options.source.source_paths.count);
    json_t *sides = json_put(info, "sides", json_array());
    for (size_t i = 0; fixed_sides && i < fixed_sides->side_count; i++)
        json_push(sides, json_from_text(fixed_sides->sides[i].name));
    http_set_json(response, info);
    return NULL;
}

static struct error *description_answer(void *context, const struct route *route,
                                        const struct http_call *call,
                                        struct http_response *response)
{
    (void)context;
    (void)route;
    (void)call;
    response->content_type = "application/json";
    buffer_add_text(&response->body, api_files[API_OPENAPI_JSON].text);
    return NULL;
}

#define QUERY_ROUTE(name, ...)                                                            \
    {                                                                                     \
        "GET", "/api/v1/" name, PRIVILEGE_READ, query_answer, &(const struct query_shape) \
        {                                                                                 \
            __VA_ARGS__                                                                   \
        }                                                                                 \
    }

const struct route api_routes[] = {
    QUERY_ROUTE("diff", REQUEST_DIFF, QUERY_PAIR),
    QUERY_ROUTE("check", REQUEST_CHECK, QUERY_PAIR | QUERY_SIDE),
    QUERY_ROUTE("gate", REQUEST_GATE, QUERY_PAIR),
    QUERY_ROUTE("top", REQUEST_TOP, QUERY_SIDE),
    QUERY_ROUTE("history", REQUEST_HISTORY),
    QUERY_ROUTE("leaks", REQUEST_LEAKS, QUERY_SIDE),
    QUERY_ROUTE("memory", REQUEST_MEMORY, QUERY_SIDE),
    QUERY_ROUTE("postmortem", REQUEST_POSTMORTEM, QUERY_SIDE),
    QUERY_ROUTE("fleet", REQUEST_FLEET),
    QUERY_ROUTE("why", REQUEST_WHY, QUERY_FUNCTION | QUERY_PAIR),
    QUERY_ROUTE("source", REQUEST_SOURCE, QUERY_FUNCTION | QUERY_PAIR | QUERY_SIDE),
    QUERY_ROUTE("export", REQUEST_EXPORT, QUERY_SIDE),
    QUERY_ROUTE("status", REQUEST_STATUS),
    QUERY_ROUTE("services", REQUEST_LIST, QUERY_SIDE, "services"),
    QUERY_ROUTE("releases", REQUEST_LIST, QUERY_SIDE, "releases"),
    QUERY_ROUTE("snapshots", REQUEST_LIST, QUERY_SIDE, "snapshots"),
    {"POST", "/api/v1/files/diff", PRIVILEGE_READ, query_answer,
     &(const struct query_shape){REQUEST_DIFF, QUERY_PAIR | QUERY_UPLOADS}},
    {"POST", "/api/v1/files/top", PRIVILEGE_READ, query_answer,
     &(const struct query_shape){REQUEST_TOP, QUERY_SIDE | QUERY_UPLOADS}},
    {"GET", "/api/v1/info", PRIVILEGE_READ, info_answer},
    {"GET", "/api/v1/openapi.json", PRIVILEGE_READ, description_answer},
    {0},
};

const struct query_shape *api_find_shape(const char *name)
{
    for (const struct route *route = api_routes; route->path; route++)
        if (route->handle == query_answer && text_equal(text_base_name(route->path), name))
            return route->detail;
    return NULL;
}
