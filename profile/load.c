/* A profile from a file. perf.data needs the recorded programs and perf's own knowledge of its
 * format, so `perf script` turns it into text first. */
#include "profile/parse.h"

#include "base/file.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "base/units.h"
#include "profile/formats.h"

#include <fcntl.h>
#include <unistd.h>

/* Of a file that is too large to read, such as a trace or a core dump. */
static enum likeness likeness_of_head(const char *path)
{
    enum { HEAD_BYTES = 64 * KIB };
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(descriptor_close)
    int file = file_is_regular(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    uint8_t *head = ARENA_ARRAY(&scratch, uint8_t, HEAD_BYTES);
    ssize_t size = file < 0 ? 0 : read(file, head, HEAD_BYTES);
    struct file_content content = {0};
    if (size > 0)
        error_free(
            file_content_parse(&scratch, (struct bytes){head, (size_t)size}, NULL, &content));
    return content.likeness;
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
                          struct file_content *out)
{
    SCOPED(buffer_release) struct buffer content = {0};
    struct error *error = file_read(path, (size_t)options.max_file_bytes, &content);
    if (error && error->kind == ERROR_TOO_LARGE) {
        error_free(error);
        out->likeness = likeness_of_head(path);
        return file_size_error(options.max_file_bytes);
    }
    TRY(error);
    if (perf_data_has_magic(buffer_bytes(&content)) && file_is_regular(path)) {
        buffer_release(&content);
        TRY(perf_data_convert(path, options.max_inflated_bytes, &content));
        options.max_file_bytes = options.max_inflated_bytes;
    }
    return file_content_parse(arena, buffer_bytes(&content), &options, out);
}

struct error *file_content_load(struct arena *arena, const char *path,
                                const struct parse_options *options, struct file_content *out)
{
    *out = (struct file_content){0};
    TRY_WRAP(load(arena, path, parse_options_resolve(options), out), "%s",
             text_equal(path, "-") ? "standard input" : path);
    return NULL;
}
