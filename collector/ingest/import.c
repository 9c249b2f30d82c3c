#include "collector/ingest/import.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "collector/ingest/page_file.h"

#include <limits.h>
#include <strings.h>
#include <sys/stat.h>

/* Deeper than this is a loop of links, or the wrong directory. */
enum { DEEPEST_DIRECTORY = 8 };

/* Other writers wait while a batch is open. */
static const int64_t longest_batch_ns = 500 * MILLISECOND_NS;

struct entry {
    const char *path, *instance;
    bool was_named;   /* by the user, not found in a directory */
    const char *page; /* the metrics page beside it; or NULL */
    bool shares_page;
};
typedef VECTOR(struct entry) entry_list;

struct importer {
    struct arena *arena;
    struct store *store;
    const struct import_options *options;
    struct origin origin;
    int64_t time_shift_ns, last_file_time_ns, tie_count;
    bool has_shifted, has_warned_of_page;
    int64_t batch_end_ns; /* 0 without an open batch */
    struct interner releases;
    struct map processes;
    struct import_summary *summary;
};

static const char *directory_name(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) && *text_base_name(resolved)
               ? arena_text(arena, text_base_name(resolved))
               : "default";
}

struct pending_directory {
    const char *path;
    const char *name; /* its path from the directory that was named; NULL for that one */
    int depth;
};

static struct error *list_directory(struct arena *arena, const char *root, entry_list *out)
{
    VECTOR(struct pending_directory) pending = {0};
    VECTOR_PUSH(arena, &pending, (struct pending_directory){root, NULL, 0});
    for (size_t next = 0; next < pending.count; next++) {
        struct pending_directory directory = pending.items[next];
        if (directory.depth > DEEPEST_DIRECTORY)
            return error_new(ERROR_TOO_LARGE, "%s: directories nest deeper than the limit of %d",
                             directory.path, DEEPEST_DIRECTORY);
        text_vector paths;
        TRY_WRAP(file_list(arena, directory.path, &paths), "%s", directory.path);
        const char *instance = directory.name ? directory.name : directory_name(arena, root);
        for (size_t i = 0; i < paths.count; i++) {
            const char *path = paths.items[i], *name = text_base_name(path);
            if (store_uses_file(path))
                continue;
            if (!file_is_directory(path))
                VECTOR_PUSH(arena, out, (struct entry){path, instance, false});
            else if (!text_equal(name, "__MACOSX"))
                VECTOR_PUSH(
                    arena, &pending,
                    (struct pending_directory){
                        path,
                        directory.name ? arena_printf(arena, "%s/%s", directory.name, name) : name,
                        directory.depth + 1});
        }
    }
    return NULL;
}

static struct error *list_entries(struct arena *arena, const text_vector *paths, entry_list *out)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        size_t known_count = out->count;
        if (file_is_directory(path)) {
            TRY(list_directory(arena, path, out));
        } else if (store_uses_file(path)) {
            return error_new(ERROR_BAD_INPUT, "%s belongs to a store, and is no profile", path);
        } else {
            const char *parent =
                arena_printf(arena, "%.*s.", (int)(text_base_name(path) - path), path);
            VECTOR_PUSH(
                arena, out,
                (struct entry){
                    path, file_is_regular(path) ? directory_name(arena, parent) : "default", true});
        }
        if (out->count == known_count)
            return error_new(ERROR_NOT_FOUND, "%s: the directory holds no profiles", path);
    }
    return NULL;
}

/* Takes the metrics pages out of the list, and gives each to its profiles. */
static void attach_pages(struct arena *arena, entry_list *entries)
{
    struct interner pages = {0};
    index_vector first_users = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < entries->count; i++) {
        struct entry entry = entries->items[i];
        if (page_file_is_one(entry.path))
            continue;
        entry.page = page_file_find(arena, entry.path);
        uint32_t page = entry.page ? interner_add_text(arena, &pages, entry.page) : NO_INDEX;
        if (page == first_users.count)
            VECTOR_PUSH(arena, &first_users, count);
        else if (entry.page)
            entry.shares_page = entries->items[first_users.items[page]].shares_page = true;
        entries->items[count++] = entry;
    }
    entries->count = count;
}

/* What people keep beside their profiles. Such a file is passed over only if it is no profile. */
static bool is_companion(const char *path)
{
    static const char *const endings[] = {".md",   ".log", ".sh",   ".tsv", ".csv",
                                          ".yaml", ".yml", ".html", ".svg", ".png",
                                          ".pdf",  ".db",  ".ini",  ".test"};
    const char *name = text_base_name(path);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(name, endings[i]))
            return true;
    return strncasecmp(name, "readme", 6) == 0 || strncasecmp(name, "notes", 5) == 0;
}

static int64_t profile_time(struct importer *importer, const char *path,
                            const struct profile *profile)
{
    int64_t time_ns = profile->time_unix_ns;
    struct stat status;
    if (!time_ns) {
        time_ns = file_is_regular(path) && stat(path, &status) == 0
                      ? status.st_mtim.tv_sec * SECOND_NS + status.st_mtim.tv_nsec
                      : clock_unix_ns();
        /* Files that were copied together keep the order of their names. */
        importer->tie_count = time_ns == importer->last_file_time_ns ? importer->tie_count + 1 : 0;
        importer->last_file_time_ns = time_ns;
        time_ns += importer->tie_count;
    }
    if (importer->options->time_unix_ns && !importer->has_shifted)
        importer->has_shifted = !__builtin_sub_overflow(importer->options->time_unix_ns, time_ns,
                                                        &importer->time_shift_ns);
    int64_t shifted_ns;
    return __builtin_add_overflow(time_ns, importer->time_shift_ns, &shifted_ns) ? time_ns
                                                                                 : shifted_ns;
}

static const char *profile_service(const struct profile *profile)
{
    const char *binary = profile->stack_table.mappings.count
                             ? text_base_name(profile->stack_table.mappings.items[0].file)
                             : "";
    return *binary ? binary : "default";
}

static void count_put_result(struct importer *importer, const char *service,
                             const struct put_result *put_result)
{
    struct import_summary *summary = importer->summary;
    if (put_result->is_duplicate) {
        summary->duplicate_count++;
        return;
    }
    SCOPED(buffer_release) struct buffer name = {0};
    buffer_printf(&name, "%s@%s", service, put_result->release);
    uint32_t release = interner_add_text(importer->arena, &importer->releases, buffer_text(&name));
    if (release == summary->releases.count)
        VECTOR_PUSH(importer->arena, &summary->releases,
                    interner_text(&importer->releases, release));
    map_insert(importer->arena, &importer->processes, (uint64_t)put_result->process, NULL);
    summary->process_count = importer->processes.count;
    summary->stored_count++;
}

static void warn_of_page(struct importer *importer, const char *path,
                         const struct runtime_gauges *runtime)
{
    const char *wanted = importer->options->request_counter;
    const char *lacking = !runtime->has_any                      ? "metrics of the Go runtime"
                          : wanted && !*runtime->request_counter ? wanted
                                                                 : NULL;
    if (lacking && !importer->has_warned_of_page)
        log_message("warning: %s has no %s", path, lacking);
    importer->has_warned_of_page |= lacking != NULL;
}

/* Adds to the origin what a scrape would have learned from the entry's page. */
static struct error *read_page(struct arena *arena, struct importer *importer,
                               const struct entry *entry, const char *kind, struct origin *origin)
{
    struct saved_page *page = ARENA_NEW(arena, struct saved_page);
    TRY(page_file_read(arena, entry->page, importer->options->request_counter, page));
    warn_of_page(importer, entry->page, &page->runtime);
    if (!entry->shares_page || text_equal(kind, "heap"))
        gauges_attach(&page->runtime, origin);
    if (page->runtime.started_unix_ns &&
        __builtin_add_overflow(page->runtime.started_unix_ns, importer->time_shift_ns,
                               &origin->started_unix_ns))
        origin->started_unix_ns = 0;
    if (!origin->release) {
        origin->release = page->release;
        origin->release_source = RELEASE_FROM_BUILD_INFO;
    }
    return NULL;
}

static struct error *store_profile(struct arena *arena, struct importer *importer,
                                   const struct entry *entry, struct profile *profile)
{
    const struct import_options *options = importer->options;
    /* Go's mutex and block profiles differ only in where they came from. */
    if (text_equal(profile->sample_types.kind, "mutex") &&
        strcasestr(text_base_name(entry->path), "block"))
        profile->sample_types.kind = "block";
    if (options->kind)
        profile->sample_types.kind = options->kind;
    struct origin origin = importer->origin;
    origin.service = origin.service ? origin.service : profile_service(profile);
    origin.instance = origin.instance ? origin.instance : entry->instance;
    origin.time_unix_ns = profile_time(importer, entry->path, profile);
    if (entry->page)
        TRY(read_page(arena, importer, entry, profile->sample_types.kind, &origin));
    if (!importer->batch_end_ns) {
        TRY(store_begin(importer->store));
        importer->batch_end_ns = clock_monotonic_ns() + longest_batch_ns;
    }
    struct put_result put_result;
    TRY_WRAP(store_put(importer->store, &origin, profile, &put_result), "storing %s", entry->path);
    count_put_result(importer, origin.service, &put_result);
    return NULL;
}

static struct error *import_entry(struct importer *importer, const struct entry *entry)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct profile *profile;
    struct error *error = profile_load(&scratch, entry->path, &importer->options->parse, &profile);
    bool is_the_file_at_fault = error != NULL;
    if (!error) {
        error = store_profile(&scratch, importer, entry, profile);
        is_the_file_at_fault =
            error && (error->kind == ERROR_BAD_INPUT || error->kind == ERROR_TOO_LARGE);
    }
    bool is_passed_over = !entry->was_named && is_companion(entry->path);
    if (!is_the_file_at_fault || (!is_passed_over && !importer->options->skips_bad_files))
        return error;
    if (is_passed_over)
        log_message("warning: skipped %s, which is no profile", entry->path);
    else
        log_message("%s", error->message);
    importer->summary->bad_count += !is_passed_over;
    error_free(error);
    return NULL;
}

static struct error *import_entries(struct importer *importer, const entry_list *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        log_progress("reading profiles", i, entries->count);
        TRY(import_entry(importer, &entries->items[i]));
        if (importer->batch_end_ns &&
            (i + 1 == entries->count || clock_monotonic_ns() > importer->batch_end_ns)) {
            importer->batch_end_ns = 0;
            TRY(store_commit(importer->store));
        }
    }
    return NULL;
}

/* As on a scraped target, the labels `service`, `release` and `instance` name those. */
static struct error *describe_origin(struct arena *arena, const struct import_options *options,
                                     struct origin *out)
{
    *out = (struct origin){.transport = TRANSPORT_IMPORT, .release_source = RELEASE_FROM_LABEL};
    struct label *labels = ARENA_ARRAY(arena, struct label, options->labels.count);
    out->labels.items = labels;
    for (size_t i = 0; i < options->labels.count; i++) {
        const char *text = options->labels.items[i], *equals = strchr(text, '=');
        if (!equals || equals == text || !equals[1])
            return error_new(ERROR_USAGE, "--label: '%s' is not key=value", text);
        const char *key = arena_text_part(arena, text, (size_t)(equals - text));
        const char **own = text_equal(key, "service")    ? &out->service
                           : text_equal(key, "release")  ? &out->release
                           : text_equal(key, "instance") ? &out->instance
                                                         : NULL;
        size_t at = 0;
        while (at < out->labels.count && !text_equal(labels[at].key, key))
            at++;
        if (own) {
            *own = equals + 1;
        } else {
            labels[at] = (struct label){.key = key, .text = equals + 1, .unit = ""};
            out->labels.count = MAX(out->labels.count, at + 1);
        }
    }
    out->service = options->service ? options->service : out->service;
    out->release = options->release ? options->release : out->release;
    out->instance = options->instance ? options->instance : out->instance;
    return NULL;
}

struct error *import_paths(struct arena *arena, struct store *store, const text_vector *paths,
                           const struct import_options *options, struct import_summary *out)
{
    *out = (struct import_summary){0};
    struct importer importer = {.arena = arena, .store = store, .options = options, .summary = out};
    entry_list entries = {0};
    TRY(describe_origin(arena, options, &importer.origin));
    TRY(list_entries(arena, paths, &entries));
    attach_pages(arena, &entries);
    if (!entries.count)
        return error_new(ERROR_NOT_FOUND, "%s: a metrics page needs a profile of the same name",
                         paths->items[0]);
    struct error *error = import_entries(&importer, &entries);
    log_progress("", 0, 0);
    store_rollback(store);
    if (!error && !out->stored_count && !out->duplicate_count && !out->bad_count)
        return error_new(ERROR_NOT_FOUND, "%s: the directory holds no profiles", paths->items[0]);
    return error;
}
