#include "collector/ingest/import.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "collector/ingest/companions.h"
#include "collector/ingest/import_files.h"
#include "collector/ingest/page_file.h"
#include "collector/ingest/path_pattern.h"

/* Other writers wait while a batch is open. */
static const int64_t longest_batch_ns = 500 * MILLISECOND_NS;

struct importer {
    struct store *store;
    const struct import_options *options;
    struct path_pattern *pattern; /* or NULL */
    struct import_log log;
    struct map tie_counts; /* of the files that were written at each time */
    int64_t time_shift_ns;
    bool has_shifted, has_warned_of_page;
    int64_t batch_end_ns;   /* 0 without an open batch */
    int64_t unpacked_bytes; /* of the archive in hand, and those in it */
};

/* As on a scraped target, the labels `service`, `release` and `instance` name those. */
static struct error *add_labels(struct arena *arena, const text_vector *texts,
                                struct origin *origin)
{
    struct label *labels = ARENA_ARRAY(arena, struct label, origin->labels.count + texts->count);
    for (size_t i = 0; i < origin->labels.count; i++)
        labels[i] = origin->labels.items[i];
    origin->labels.items = labels;
    for (size_t i = 0; i < texts->count; i++) {
        const char *text = texts->items[i], *equals = strchr(text, '=');
        if (!equals || equals == text || !equals[1])
            return error_new(ERROR_USAGE, "--label: '%s' is not key=value", text);
        const char *key = arena_text_part(arena, text, (size_t)(equals - text));
        const char **own = text_equal(key, "service")    ? &origin->service
                           : text_equal(key, "release")  ? &origin->release
                           : text_equal(key, "instance") ? &origin->instance
                                                         : NULL;
        size_t at = 0;
        while (at < origin->labels.count && !text_equal(labels[at].key, key))
            at++;
        if (own) {
            *own = equals + 1;
        } else {
            labels[at] = (struct label){.key = key, .text = equals + 1, .unit = ""};
            origin->labels.count = MAX(origin->labels.count, at + 1);
        }
    }
    return NULL;
}

static struct error *describe_origin(struct arena *arena, const struct import_options *options,
                                     struct origin *out)
{
    *out = (struct origin){.transport = TRANSPORT_IMPORT, .release_source = RELEASE_FROM_LABEL};
    TRY(add_labels(arena, &options->labels, out));
    out->service = options->service ? options->service : out->service;
    out->release = options->release ? options->release : out->release;
    out->instance = options->instance ? options->instance : out->instance;
    return NULL;
}

static int64_t file_time(struct importer *importer, const struct import_file *file,
                         const struct profile *profile)
{
    struct import_log *log = &importer->log;
    bool needs_order = !importer->options->is_for_report;
    for (size_t i = 0; i < profile->sample_types.metric_count; i++)
        needs_order |= profile->sample_types.metrics[i].temporality == TEMPORALITY_COUNTER;
    /* Files of unlike names that were written together keep the order of their names too. */
    uint64_t tie_count = file->is_time_of_copy
                             ? 0
                             : (*map_insert(log->arena, &importer->tie_counts,
                                            (uint64_t)file->modified_unix_ns, NULL))++;
    if (needs_order && file->is_time_of_copy)
        import_log_add_path(log, &log->copied, file->path);
    return file->modified_unix_ns + (int64_t)tie_count;
}

static int64_t shift_time(struct importer *importer, int64_t time_ns)
{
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

/* Adds to the origin what a scrape would have learned from the file's page. */
static struct error *read_page(struct arena *arena, struct importer *importer,
                               const struct import_file *file, const char *kind,
                               struct origin *origin)
{
    struct saved_page *page = ARENA_NEW(arena, struct saved_page);
    TRY(page_file_read(arena, file->page, file->page_content, importer->options->request_counter,
                       page));
    warn_of_page(importer, file->page, &page->runtime);
    if (!file->shares_page || text_equal(kind, "heap"))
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

static struct error *end_batch(struct importer *importer)
{
    bool is_open = importer->batch_end_ns != 0;
    importer->batch_end_ns = 0;
    return is_open ? store_commit(importer->store) : NULL;
}

static struct error *store_profile(struct arena *arena, struct importer *importer,
                                   const struct import_file *file, const struct path_facts *facts,
                                   struct profile *profile)
{
    const struct import_options *options = importer->options;
    /* Go's mutex and block profiles differ only in where they came from. */
    if (text_equal(profile->sample_types.kind, "mutex") &&
        strcasestr(text_base_name(file->path), "block"))
        profile->sample_types.kind = "block";
    if (options->kind)
        profile->sample_types.kind = options->kind;
    const char *kind = profile->sample_types.kind;
    struct origin origin;
    TRY(describe_origin(arena, options, &origin));
    TRY(add_labels(arena, &facts->labels, &origin));
    origin.service = origin.service ? origin.service : profile_service(profile);
    origin.instance = origin.instance ? origin.instance : file->instance;
    enum time_source source = facts->time_unix_ns     ? TIME_FROM_PATH
                              : profile->time_unix_ns ? TIME_FROM_PROFILE
                                                      : TIME_FROM_FILE;
    origin.time_unix_ns =
        shift_time(importer, source == TIME_FROM_PATH      ? facts->time_unix_ns
                             : source == TIME_FROM_PROFILE ? profile->time_unix_ns
                                                           : file_time(importer, file, profile));
    if (file->page)
        TRY(read_page(arena, importer, file, kind, &origin));
    if (!importer->batch_end_ns) {
        TRY(store_begin(importer->store));
        importer->batch_end_ns = clock_monotonic_ns() + longest_batch_ns;
    }
    struct put_result put_result;
    TRY_WRAP(store_put(importer->store, &origin, profile, &put_result), "storing %s", file->path);
    import_log_put(&importer->log,
                   (struct imported_file){file->path, origin.service, put_result.release,
                                          origin.instance, kind, origin.time_unix_ns, source},
                   &put_result);
    import_log_warnings(&importer->log, file->path, &profile->warnings);
    return NULL;
}

/* For an error that is the file's fault. */
static struct error *refuse_file(struct importer *importer, struct error *error)
{
    if (!importer->options->skips_bad_files)
        return error;
    log_message("%s", error->message);
    importer->log.summary->bad_count++;
    error_free(error);
    return NULL;
}

/* A file that has been read, or could not be. */
struct reading {
    struct arena arena;
    struct file_content content;
    struct error *error;
};

static void reading_release(struct reading *reading)
{
    arena_release(&reading->arena);
    error_release(&reading->error);
}

static void read_file(const struct importer *importer, const struct import_file *file,
                      struct reading *out)
{
    const struct parse_options *options = &importer->options->parse;
    if (!file->content) {
        out->error = file_content_load(&out->arena, file->path, options, &out->content);
        return;
    }
    if (file->link) {
        out->error = error_new(
            ERROR_BAD_INPUT,
            "%s: it is a link to %s, which the archive does not hold; pack it with 'tar -h'",
            file->path, file->link);
        out->content.likeness = LIKENESS_NONE;
        return;
    }
    struct error *error = file_content_parse(&out->arena, *file->content, options, &out->content);
    out->error = error ? error_wrap(error, "%s", file->path) : NULL;
}

/* For a file that is meant as a profile. One that cannot be unpacked may hold files that the
 * pattern matches. */
static struct error *import_profile(struct importer *importer, const struct import_file *file,
                                    struct reading *reading)
{
    struct path_facts facts = {.is_match = true};
    struct error *error = importer->pattern ? path_pattern_read(&reading->arena, importer->pattern,
                                                                file->path, &facts)
                                            : NULL;
    if (error)
        return refuse_file(importer, error_wrap(error, "%s", file->path));
    if (!facts.is_match && reading->content.likeness != LIKENESS_HIDDEN) {
        import_log_add_path(&importer->log, &importer->log.unmatched, file->path);
        return NULL;
    }
    if (reading->error) {
        error = reading->error;
        reading->error = NULL;
        return refuse_file(importer, error);
    }
    error = store_profile(&reading->arena, importer, file, &facts, reading->content.profile);
    if (error && (error->kind == ERROR_BAD_INPUT || error->kind == ERROR_TOO_LARGE))
        return refuse_file(importer, error);
    return error;
}

static struct error *import_files(struct importer *importer, const import_file_list *files);

static struct error *import_members(struct importer *importer, const struct import_file *file,
                                    const struct archive_files *archive)
{
    SCOPED(arena_release) struct arena scratch = {0};
    int64_t max_bytes = parse_options_resolve(&importer->options->parse).max_inflated_bytes;
    importer->unpacked_bytes = archive->size_bytes + (file->content ? importer->unpacked_bytes : 0);
    if (importer->unpacked_bytes > max_bytes)
        return error_wrap(size_limit_error("with the archives around it, it unpacks to more than",
                                           max_bytes, "max-inflated-size"),
                          "%s", file->path);
    import_file_list members;
    TRY(import_files_of_archive(&scratch, file, archive, &members));
    return import_files(importer, &members);
}

/* Files in doubt wait until the others have been seen, and are read again if they are profiles. */
static struct error *import_files(struct importer *importer, const import_file_list *files)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct companions companions = {0};
    enum likeness *likenesses = ARENA_ARRAY(&scratch, enum likeness, files->count);
    index_vector waiting = {0};
    for (uint32_t i = 0; i < files->count; i++) {
        const struct import_file *file = &files->items[i];
        log_progress("reading profiles", i, files->count);
        SCOPED(reading_release) struct reading reading = {0};
        read_file(importer, file, &reading);
        likenesses[i] = reading.content.likeness;
        if (reading.content.archive)
            TRY(import_members(importer, file, reading.content.archive));
        else if (!file->name || companions_note(&scratch, &companions, file->path, likenesses[i]))
            TRY(import_profile(importer, file, &reading));
        else
            VECTOR_PUSH(&scratch, &waiting, i);
        if (clock_monotonic_ns() > importer->batch_end_ns)
            TRY(end_batch(importer));
    }
    for (size_t i = 0; i < waiting.count; i++) {
        const struct import_file *file = &files->items[waiting.items[i]];
        if (!companions_admit(&scratch, &companions, file->path, likenesses[waiting.items[i]])) {
            import_log_add_path(&importer->log, &importer->log.passed_over, file->path);
            continue;
        }
        SCOPED(reading_release) struct reading reading = {0};
        read_file(importer, file, &reading);
        TRY(reading.content.archive ? import_members(importer, file, reading.content.archive)
                                    : import_profile(importer, file, &reading));
        if (clock_monotonic_ns() > importer->batch_end_ns)
            TRY(end_batch(importer));
    }
    return NULL;
}

static struct error *importer_start(struct arena *arena, struct store *store,
                                    const struct import_options *options,
                                    struct import_summary *summary, struct importer *out)
{
    *summary = (struct import_summary){0};
    *out = (struct importer){store, options, .log = {arena, summary}};
    struct origin origin;
    TRY(describe_origin(arena, options, &origin));
    if (!options->pattern)
        return NULL;
    TRY_WRAP(path_pattern_compile(arena, options->pattern, &out->pattern), "--pattern");
    const struct {
        const char *name;
        bool is_given;
    } fields[] = {{"service", origin.service != NULL},
                  {"release", origin.release != NULL},
                  {"instance", origin.instance != NULL},
                  {"time", options->time_unix_ns != 0}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].is_given && path_pattern_has(out->pattern, fields[i].name))
            return error_new(ERROR_USAGE, "give --%s or {%s} in --pattern, not both",
                             fields[i].name, fields[i].name);
    return NULL;
}

static struct error *importer_finish(struct importer *importer, const char *path,
                                     struct error *error)
{
    const struct import_log *log = &importer->log;
    log_progress("", 0, 0);
    error = error ? error : end_batch(importer);
    store_rollback(importer->store);
    TRY(error);
    const struct import_summary *summary = log->summary;
    if (summary->stored_count || summary->duplicate_count || summary->bad_count)
        return import_log_finish(&importer->log, importer->store);
    if (log->unmatched.count)
        return error_new(ERROR_USAGE,
                         "--pattern matches none of the profiles; it must fit the end of a path "
                         "such as %s",
                         log->unmatched.items[0]);
    if (log->passed_over.count)
        return error_new(ERROR_NOT_FOUND, "%s: it holds no profiles, only other files such as %s",
                         path, log->passed_over.items[0]);
    return error_new(ERROR_NOT_FOUND, "%s: it holds no profiles", path);
}

struct error *import_paths(struct arena *arena, struct store *store, const text_vector *paths,
                           const struct import_options *options, struct import_summary *out)
{
    struct importer importer;
    import_file_list files;
    TRY(importer_start(arena, store, options, out, &importer));
    TRY(import_files_list(arena, paths, &files));
    return importer_finish(&importer, paths->items[0], import_files(&importer, &files));
}

struct error *import_archive(struct arena *arena, struct store *store, const char *path,
                             const struct archive_files *archive,
                             const struct import_options *options, struct import_summary *out)
{
    struct importer importer;
    TRY(importer_start(arena, store, options, out, &importer));
    struct import_file file = import_file_named(arena, path);
    return importer_finish(&importer, path, import_members(&importer, &file, archive));
}
