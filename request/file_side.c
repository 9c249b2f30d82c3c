#include "request/file_side.h"

#include "base/file.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "diff/analysis/baseline.h"
#include "profile/gzip.h"
#include "profile/options.h"

#include <sys/stat.h>

enum { THREAD_WORTHY_BYTES = 128 * KIB };

/* A JSON object, and not one of V8's: a tool may have reordered the fields of ours, but none of
 * them begins as V8's do. */
static bool is_our_report(struct bytes content)
{
    static const char *const first_keys[] = {"\"version\"", "\"type\"", "\"by\"",    "\"saved\"",
                                             "\"verdict\"", "\"base\"", "\"metric\""};
    SCOPED(arena_release) struct arena scratch = {0};
    const char *head =
        (const char *)text_decode(&scratch,
                                  (struct bytes){content.data, MIN(content.size, FILE_HEAD_BYTES)})
            .data;
    head += strspn(head, " \t\n");
    if (*head != '{')
        return false;
    head += 1 + strspn(head + 1, " \t\n");
    for (size_t i = 0; i < COUNT_OF(first_keys); i++)
        if (text_starts_with(head, first_keys[i]))
            return true;
    return false;
}

bool file_is_gzipped(const char *path)
{
    return file_begins_as(path, gzip_has_magic);
}

static struct error *open_baseline(struct arena *arena, const char *selector, struct bytes content,
                                   const struct parse_options *options, struct side *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(json_release) json_t *report = NULL;
    struct bytes text = text_decode(&scratch, content);
    TRY(parse_options_check_memory(options, json_memory_bound(text)));
    TRY(json_parse(text, &report));
    const char *saved = json_get_text(report, "saved");
    if (!saved)
        return error_new(ERROR_BAD_INPUT, "this JSON is neither a profile nor a saved baseline; "
                                          "'pprof-diff top SIDE --json FILE' saves one");
    TRY_WRAP(baseline_read(arena, saved, selector, options, out), "reading the saved baseline");
    return NULL;
}

struct error *file_side_open(struct arena *arena, const char *selector, const char *path,
                             const struct parse_options *options, struct file_side *out)
{
    *out = (struct file_side){0};
    struct file_content held;
    bool is_input = text_equal(path, "-");
    if (!is_input && file_is_regular(path) && !file_begins_as(path, is_our_report)) {
        TRY(file_content_load(arena, path, options, &held));
    } else {
        const char *name = is_input ? "standard input" : path;
        SCOPED(buffer_release) struct buffer content = {0};
        TRY_WRAP(file_read(path, (size_t)options->max_file_bytes, &content), "%s", name);
        if (is_our_report(buffer_bytes(&content))) {
            TRY_WRAP(open_baseline(arena, selector, buffer_bytes(&content), options, &out->side),
                     "%s", name);
            return NULL;
        }
        TRY_WRAP(file_content_parse(arena, buffer_bytes(&content), options, &held), "%s", name);
    }
    out->archive = held.archive;
    const struct profile *profile = held.profile;
    if (!profile)
        return NULL;
    for (size_t i = 0; i < profile->warnings.count; i++)
        log_message("warning: %s: %s", selector, profile->warnings.items[i]);
    side_from_profile(arena, profile, selector, &out->side);
    return NULL;
}

static void *open_early(void *argument)
{
    struct early_side *early = argument;
    uselocale(early->locale);
    early->error =
        file_side_open(&early->arena, early->path, early->path, early->options, &early->opened);
    return NULL;
}

void early_side_start(struct early_side *early, const char *path,
                      const struct parse_options *options)
{
    struct stat status;
    /* Naming native frames loads libraries, which is for one thread at a time. */
    if (options->binary_path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size < THREAD_WORTHY_BYTES)
        return;
    *early =
        (struct early_side){.locale = uselocale((locale_t)0), .path = path, .options = options};
    early->is_running = pthread_create(&early->thread, NULL, open_early, early) == 0;
}

struct error *early_side_finish(struct early_side *early, struct arena *arena,
                                struct file_side *out)
{
    pthread_join(early->thread, NULL);
    early->is_running = false;
    arena_adopt(arena, &early->arena);
    *out = early->opened;
    out->side.arena = arena;
    return early->error;
}

void early_side_release(struct early_side *early)
{
    SCOPED(arena_release) struct arena unwanted = {0};
    struct file_side side;
    if (early->is_running)
        error_free(early_side_finish(early, &unwanted, &side));
}
