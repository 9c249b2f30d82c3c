/* A profile from a file. perf.data needs the recorded programs and perf's own knowledge of its
 * format, so `perf script` turns it into text first. */
#include "profile/parse.h"

#include "base/file.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "base/units.h"
#include "profile/formats.h"

/* Says which flag raises the limit. */
static struct error *file_read_limited(const char *path, int64_t max_bytes, struct buffer *out)
{
    struct error *error = file_read(path, (size_t)max_bytes, out);
    if (!error || error->kind != ERROR_TOO_LARGE)
        return error;
    error_free(error);
    return file_size_error(max_bytes);
}

static struct error *perf_data_convert(const char *path, int64_t max_bytes, struct buffer *out)
{
    /* Without --force, perf refuses a file that another user recorded. */
    const char *const arguments[] = {"perf", "script", "--force", "--input", path, NULL};
    struct subprocess_call call = {.arguments = arguments,
                                   .package = "linux-perf",
                                   .timeout_ns = 10 * MINUTE_NS,
                                   .max_output_bytes = (size_t)max_bytes};
    struct error *error = subprocess_run(&call, out);
    if (error && error->kind == ERROR_TOO_LARGE) {
        error_free(error);
        return size_limit_error("'perf script' prints more than", max_bytes, "max-inflated-size");
    }
    if (!error && !out->size)
        return error_new(ERROR_BAD_INPUT, "perf finds no samples in it");
    return error;
}

static struct error *load(struct arena *arena, const char *path, struct parse_options options,
                          struct profile **out)
{
    SCOPED(buffer_release) struct buffer content = {0};
    TRY(file_read_limited(path, options.max_file_bytes, &content));
    if (perf_data_has_magic(buffer_bytes(&content)) && file_is_regular(path)) {
        buffer_release(&content);
        TRY(perf_data_convert(path, options.max_inflated_bytes, &content));
        options.max_file_bytes = options.max_inflated_bytes;
    }
    return profile_parse(arena, buffer_bytes(&content), &options, out);
}

struct error *profile_load(struct arena *arena, const char *path,
                           const struct parse_options *options, struct profile **out)
{
    TRY_WRAP(load(arena, path, parse_options_resolve(options), out), "%s",
             text_equal(path, "-") ? "standard input" : path);
    return NULL;
}
