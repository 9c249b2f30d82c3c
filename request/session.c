#include "request/session.h"

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/url.h"
#include "collector/ingest/import.h"
#include "collector/target/fetch.h"
#include "request/file_side.h"
#include "request/sides.h"

#include <ctype.h>

void session_close(struct session *session)
{
    if (session->is_reading)
        store_end_read(session->store);
    for (size_t i = 0; i < session->opened.count; i++)
        store_close(&session->opened.items[i]);
}

struct error *session_need_store(struct session *session)
{
    if (session->is_reading)
        return NULL;
    session->store = session->request->store;
    if (!session->store) {
        TRY(store_open(store_locate(session->arena, session->request->db), STORE_READ,
                       &session->store));
        VECTOR_PUSH(session->arena, &session->opened, session->store);
    }
    TRY(store_begin_read(session->store, session->request->deadline_monotonic_ns));
    session->is_reading = true;
    return NULL;
}

static bool has_scheme(const char *side)
{
    return text_starts_with(side, "http://") || text_starts_with(side, "https://");
}

bool request_side_is_url(const char *side)
{
    if (has_scheme(side))
        return true;
    if (target_form_of(side) != TARGET_OPEN || text_starts_with(side, "file:") ||
        strstr(side, "..") || resolve_is_time(side))
        return false;
    const char *colon = memrchr(side, ':', strcspn(side, "/?"));
    size_t digit_count = colon ? strspn(colon + 1, "0123456789") : 0;
    return digit_count && strchr("/?", colon[1 + digit_count]) && !strpbrk(side, "@{") &&
           !file_exists(side);
}

/* `archive` is NULL for a directory on disk. */
static struct error *open_directory(struct session *session, const char *text, const char *path,
                                    const struct archive_files *archive, struct side *out)
{
    struct arena *arena = session->arena;
    struct store *store;
    TRY(store_open_scratch(&store));
    VECTOR_PUSH(arena, &session->opened, store);
    struct import_options options = {.service = path,
                                     .release = "files",
                                     .request_counter = session->request->request_counter,
                                     .parse = session->request->parse,
                                     .is_for_report = true};
    struct import_summary summary;
    TRY(archive ? import_archive(arena, store, path, archive, &options, &summary)
                : import_paths(arena, store, &(text_vector){&path, 1, 1}, &options, &summary));
    for (size_t i = 0; i < summary.warnings.count; i++)
        log_message("warning: %s", summary.warnings.items[i]);
    series_list series;
    TRY(store_list_series(store, arena, &(struct store_filter){0}, &series));
    *out =
        (struct side){.selector = text,
                      .description = archive ? "an archive of profiles" : "a directory of profiles",
                      .store = store,
                      .ranges = ranges_of(arena, &series, NULL, 0),
                      .has_whole_lives = true,
                      .arena = arena};
    for (size_t i = 1; i < series.count; i++)
        out->has_known_kinds |=
            !text_equal(series.items[i].sample_types->kind, series.items[0].sample_types->kind);
    return NULL;
}

static struct error *take_file(struct session *session, const char *text, const char *path,
                               const struct file_side *file, struct side *out)
{
    *out = file->side;
    return file->archive ? open_directory(session, text, path, file->archive, out) : NULL;
}

static struct error *take_early(struct session *session, struct early_side *early, struct side *out)
{
    struct file_side file;
    TRY(early_side_finish(early, session->arena, &file));
    return take_file(session, early->path, early->path, &file, out);
}

static struct error *open_path(struct session *session, const char *text, const char *path,
                               struct side *out)
{
    if (text_equal(path, "-")) {
        if (session->has_read_input)
            return error_new(ERROR_USAGE, "standard input can be one side only");
        session->has_read_input = true;
    } else if (file_is_directory(path)) {
        return open_directory(session, text, path, NULL, out);
    }
    struct file_side file;
    TRY(file_side_open(session->arena, text, path, &session->request->parse, &file));
    return take_file(session, text, path, &file, out);
}

static struct error *open_url(struct session *session, const char *url, struct side *out)
{
    struct profile *profile;
    TRY(fetch_profile(session->arena, url, &session->request->parse, &profile));
    side_from_profile(session->arena, profile, url_redact(session->arena, url), out);
    return NULL;
}

static struct error *open_upload(struct session *session, const char *name, struct side *out)
{
    const struct request *request = session->request;
    for (size_t i = 0; i < request->uploads.count; i++) {
        if (!text_equal(request->uploads.items[i].name, name))
            continue;
        struct profile *profile;
        TRY_WRAP(profile_parse(session->arena, request->uploads.items[i].content, &request->parse,
                               &profile),
                 "%s", name);
        side_from_profile(session->arena, profile, name, out);
        return NULL;
    }
    return error_new(ERROR_USAGE, "the form has no part named '%s'", name);
}

static struct resolve_context resolve_context_of(const struct request *request, struct store *store,
                                                 const char *likely_service)
{
    return (struct resolve_context){.store = store,
                                    .service = request->service,
                                    .likely_service = likely_service,
                                    .options = &request->diff};
}

struct error *request_resolve(struct arena *arena, const struct request *request,
                              struct store *store, const char *side, struct resolved_side *out)
{
    struct resolve_context context = resolve_context_of(request, store, NULL);
    context.keeps_one_kind = true;
    return resolve_side(arena, &context, side, out);
}

static struct error *open_stored(struct session *session, const char *text, struct side *out)
{
    TRY(session_need_store(session));
    struct resolve_context context =
        resolve_context_of(session->request, session->store, session->likely_service);
    context.cache = &session->series_cache;
    struct resolved_side resolved;
    TRY(resolve_side(session->arena, &context, text, &resolved));
    session->likely_service = resolved.service;
    *out = side_of_store(session->arena, session->store, text, resolved.ranges);
    out->description = resolved.description;
    out->lasting_selector =
        resolved.selector->service || !text_equal(resolved.service, session->request->service)
            ? arena_printf(session->arena, "%s@%s", resolved.service, resolved.lasting_selector)
            : resolved.lasting_selector;
    out->has_whole_lives = resolved.release;
    out->means_now = resolved.means_now;
    out->selector_parts = resolved.selector;
    if (text_equal(session->series_cache.service, resolved.service))
        out->service_series = session->series_cache.series;
    return NULL;
}

/* "before.prof" or "heaps/", but not "v1.4". */
static bool looks_like_path(const char *text)
{
    const char *dot = strrchr(text, '.');
    return !strpbrk(text, "@{") &&
           (strchr(text, '/') || (dot && isalpha((unsigned char)dot[1]) && !strstr(text, "..")));
}

static struct error *open_side(struct session *session, const char *text, struct side *out)
{
    if (!*text)
        return error_new(ERROR_USAGE, "a side is empty; is a variable not set?");
    if (session->request->uploads.count)
        return open_upload(session, text, out);
    bool is_file = text_starts_with(text, "file:") || text_equal(text, "-");
    if (session->request->is_remote && (is_file || has_scheme(text)))
        return error_new(ERROR_USAGE, "over HTTP a side is never a file or a URL");
    if (session->request->is_remote || target_form_of(text) != TARGET_OPEN)
        return open_stored(session, text, out);
    if (is_file || file_exists(text))
        return open_path(session, text,
                         text_starts_with(text, "file:") ? text + strlen("file:") : text, out);
    if (has_scheme(text))
        return open_url(session, text, out);
    struct error *error = open_stored(session, text, out);
    if (!error || error->kind != ERROR_NOT_FOUND)
        return error;
    if (request_side_is_url(text)) {
        error_free(error);
        return open_url(session, text, out);
    }
    if (session->store && !looks_like_path(text))
        return error;
    if (session->store || !looks_like_path(text))
        return error_wrap(error, "%s: no such file", text);
    error_free(error);
    return error_new(ERROR_NOT_FOUND, "%s: no such file or directory", text);
}

struct error *session_open_sides(struct session *session, const char *const *texts, size_t count,
                                 struct side ***out)
{
    SCOPED(early_side_release) struct early_side last = {0};
    if (count > 1 && !session->request->is_remote &&
        target_form_of(texts[count - 1]) == TARGET_OPEN && !strchr(texts[count - 1], ':'))
        early_side_start(&last, texts[count - 1], &session->request->parse);
    struct side **sides = ARENA_ARRAY(session->arena, struct side *, count);
    index_vector waiting = {0};
    for (uint32_t i = 0; i < count; i++) {
        sides[i] = ARENA_NEW(session->arena, struct side);
        struct error *error = i + 1 == count && last.is_running
                                  ? take_early(session, &last, sides[i])
                                  : open_side(session, texts[i], sides[i]);
        if (error && (error->kind != ERROR_USAGE || !session->store || session->likely_service))
            return error;
        if (error)
            VECTOR_PUSH(session->arena, &waiting, i);
        error_free(error);
    }
    /* In `diff v1 api@v2`, or where only api has a v2, v1 and `previous` are api's too. So a side
     * that could be of several services is tried again after the others. */
    for (size_t i = 0; i < waiting.count; i++)
        TRY(open_side(session, texts[waiting.items[i]], sides[waiting.items[i]]));
    *out = sides;
    return NULL;
}

struct error *session_open_one_side(struct session *session, struct side **out)
{
    const text_vector *operands = &session->request->operands;
    if (operands->count > 1)
        return error_new(ERROR_USAGE, "unexpected operand '%s'; this takes one side",
                         operands->items[1]);
    const char *text = operands->count ? operands->items[0] : "current";
    struct side **sides;
    TRY(session_open_sides(session, &text, 1, &sides));
    *out = sides[0];
    return NULL;
}

text_vector session_compared_texts(struct session *session, text_vector given)
{
    text_vector texts = {0};
    if (session->request->compare)
        VECTOR_PUSH(session->arena, &texts, session->request->compare);
    for (size_t i = 0; i < given.count; i++)
        VECTOR_PUSH(session->arena, &texts, given.items[i]);
    if (texts.count == 0)
        VECTOR_PUSH(session->arena, &texts, "previous");
    if (texts.count == 1)
        VECTOR_PUSH(session->arena, &texts, "current");
    return texts;
}

struct error *session_open_compared_sides(struct session *session, text_vector given,
                                          struct side ***sides, size_t *count)
{
    text_vector texts = session_compared_texts(session, given);
    if (texts.count > 2 && (session->request->type != REQUEST_DIFF || session->request->compare))
        return error_new(ERROR_USAGE, "unexpected operand '%s'; this compares two sides",
                         texts.items[2]);
    *count = texts.count;
    return session_open_sides(session, texts.items, texts.count, sides);
}
