/* The way from bytes to a profile: unwrap, recognize, read, then name and prune the frames. */
#include "profile/parse.h"

#include "base/text.h"
#include "profile/formats.h"
#include "profile/frames.h"
#include "profile/gzip.h"

/* Replaces *content by what is inside its layers of gzip, which `storage` then holds. */
static struct error *unwrap(struct bytes *content, int64_t max_bytes, struct buffer *storage)
{
    for (int layer = 0; gzip_has_magic(*content); layer++) {
        if (layer == MAX_GZIP_LAYERS)
            return error_new(ERROR_TOO_LARGE, "gzip is nested deeper than the limit of %d layers",
                             MAX_GZIP_LAYERS);
        SCOPED(buffer_release) struct buffer inflated = {0};
        TRY(gzip_inflate(*content, max_bytes, &inflated));
        buffer_release(storage);
        *storage = inflated;
        inflated = (struct buffer){0};
        *content = buffer_bytes(storage);
    }
    return NULL;
}

/* `curl --include` saves the headers of each reply above the body. */
static struct bytes skip_http_headers(struct bytes input)
{
    for (struct bytes headers; bytes_start_with(input, "HTTP/");)
        if (!bytes_split(input, "\r\n\r\n", &headers, &input))
            break;
    return input;
}

static struct error *read_input(struct builder *builder, struct bytes input)
{
    SCOPED(buffer_release) struct buffer storage = {0};
    if (input.size > (size_t)builder->options.max_file_bytes)
        return file_size_error(builder->options.max_file_bytes);
    input = skip_http_headers(input);
    TRY(unwrap(&input, builder->options.max_inflated_bytes, &storage));
    return format_read(builder, input);
}

struct error *profile_parse(struct arena *arena, struct bytes input,
                            const struct parse_options *options, struct profile **out)
{
    SCOPED(builder_release) struct builder builder = builder_new(options);
    TRY(read_input(&builder, input));
    TRY(builder_check(&builder));
    if (!text_is_empty(builder.options.binary_path))
        TRY_WRAP(frames_symbolize(&builder), "--binary %s", builder.options.binary_path);
    if (builder.options.demangle)
        TRY(frames_demangle(&builder));
    TRY(frames_prune(&builder));
    return builder_finish(&builder, arena, out);
}
