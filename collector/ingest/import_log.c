#include "collector/ingest/import_log.h"

#include "base/text.h"
#include "base/units.h"

#include <ctype.h>

enum { NAMED_FILE_COUNT = 3 };

/* Releases that began closer together than this were not deployed at those times. */
static const int64_t least_release_gap_ns = 2 * SECOND_NS;

static const char time_advice[] = "'pprof-diff import --pattern' takes times from paths";

void import_log_add_path(struct import_log *log, text_vector *list, const char *path)
{
    VECTOR_PUSH(log->arena, list, arena_text(log->arena, path));
}

static const char *release_key(struct arena *arena, const char *service, const char *release)
{
    return arena_printf(arena, "%s@%s", service, release);
}

void import_log_put(struct import_log *log, struct imported_file file,
                    const struct put_result *put_result)
{
    struct arena *arena = log->arena;
    struct import_summary *summary = log->summary;
    if (put_result->is_duplicate) {
        summary->duplicate_count++;
        return;
    }
    const char **texts[] = {&file.path, &file.service, &file.release, &file.instance, &file.kind};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_text(arena, *texts[i]);
    VECTOR_PUSH(arena, &summary->files, file);
    const char *key = release_key(arena, file.service, file.release);
    interner_add_text(arena, &log->releases, key);
    if (file.time_source != TIME_FROM_PROFILE)
        interner_add_text(arena,
                          file.time_source == TIME_FROM_FILE ? &log->releases_with_file_times
                                                             : &log->releases_with_path_times,
                          key);
    map_insert(arena, &log->processes, (uint64_t)put_result->process, NULL);
    summary->process_count = log->processes.count;
    summary->stored_count++;
}

static PRINTF(2, 3) void warn(struct import_log *log, const char *format, ...)
{
    SCOPED(buffer_release) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(log->arena, &log->summary->warnings, arena_text(log->arena, buffer_text(&text)));
}

void import_log_warnings(struct import_log *log, const char *path, const text_vector *warnings)
{
    if (warnings->count)
        import_log_add_path(log, &log->with_warnings, path);
    for (size_t i = 0; i < warnings->count && log->with_warnings.count <= NAMED_FILE_COUNT; i++)
        warn(log, "%s: %s", path, warnings->items[i]);
}

static const char *first_few(struct arena *arena, const text_vector *paths)
{
    const char *named = text_join(arena, paths->items, MIN(paths->count, NAMED_FILE_COUNT), ", ");
    return paths->count > NAMED_FILE_COUNT
               ? arena_printf(arena, "%s and %zu more", named, paths->count - NAMED_FILE_COUNT)
               : named;
}

static void warn_of_files(struct import_log *log)
{
    size_t count = log->passed_over.count;
    if (count)
        warn(log, "skipped %zu %s: %s", count,
             count == 1 ? "file that is no profile" : "files that are no profiles",
             first_few(log->arena, &log->passed_over));
    count = log->unmatched.count;
    if (count)
        warn(log, "skipped %zu profile%s that --pattern does not match: %s", count,
             text_plural(count), first_few(log->arena, &log->unmatched));
    if (log->with_warnings.count > NAMED_FILE_COUNT)
        warn(log, "in all, %zu files have such warnings", log->with_warnings.count);
    if (log->copied.count > 1)
        warn(log,
             "%zu profiles, such as %s, state no time, and their files were written at one moment. "
             "They are put in the order of their names, and rates over them mean nothing; %s",
             log->copied.count, log->copied.items[0], time_advice);
}

static bool is_version(const struct release_info *release)
{
    const char *dot = strchr(release->name, '.');
    return dot && isdigit((unsigned char)dot[1]);
}

/* Why the two releases, which follow each other in the store, may be out of order; or NULL. */
static const char *order_doubt(struct import_log *log, const struct release_info *first,
                               const struct release_info *second)
{
    bool has_file_times = false, has_path_times = false;
    for (const struct release_info *release = first; release <= second; release++) {
        const char *key = release_key(log->arena, release->service, release->name);
        has_file_times |= interner_find_text(&log->releases_with_file_times, key) != NO_INDEX;
        has_path_times |= interner_find_text(&log->releases_with_path_times, key) != NO_INDEX;
    }
    int64_t gap_ns = second->first_unix_ns - first->first_unix_ns;
    if (has_file_times && gap_ns < least_release_gap_ns)
        return "their files were written at one moment";
    if (has_file_times && is_version(first) && is_version(second) &&
        strverscmp(first->name, second->name) > 0)
        return "only their files' times say so";
    return has_path_times && !gap_ns ? "their paths hold the same time" : NULL;
}

struct error *import_log_finish(struct import_log *log, struct store *store)
{
    warn_of_files(log);
    release_list releases;
    TRY(store_list_releases(store, log->arena, NULL, &releases));
    bool has_warned = false;
    for (size_t i = 0; i < releases.count; i++) {
        const struct release_info *release = &releases.items[i];
        const char *key = release_key(log->arena, release->service, release->name);
        if (interner_find_text(&log->releases, key) != NO_INDEX)
            VECTOR_PUSH(log->arena, &log->summary->releases, key);
        const char *doubt = i && !has_warned && text_equal(release[-1].service, release->service)
                                ? order_doubt(log, release - 1, release)
                                : NULL;
        if (doubt)
            warn(log, "%s is taken to follow %s, but %s, so the order may be wrong; %s", key,
                 release[-1].name, doubt, time_advice);
        has_warned |= doubt != NULL;
    }
    return NULL;
}
