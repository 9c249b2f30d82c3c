/* The way from bytes to a profile: unwrap, recognize, read, then name and prune the frames. */
#include "profile/parse.h"

#include "base/text.h"
#include "profile/formats.h"
#include "profile/frames.h"
#include "profile/gzip.h"

/* `curl --include` saves the headers of each reply above the body. */
static struct bytes skip_http_headers(struct bytes input)
{
    for (struct bytes headers; bytes_start_with(input, "HTTP/");)
        if (!bytes_split(input, "\r\n\r\n", &headers, &input))
            break;
    return input;
}

static struct error *read_profile(struct arena *arena, struct builder *builder, struct bytes input,
                                  struct buffer *storage, struct profile **out)
{
    TRY(format_read(builder, input));
    buffer_release(storage);
    TRY(builder_check(builder));
    if (!text_is_empty(builder->options.binary_path))
        TRY_WRAP(frames_symbolize(builder), "--binary %s", builder->options.binary_path);
    if (builder->options.demangle)
        TRY(frames_demangle(builder));
    TRY(frames_prune(builder));
    return builder_finish(builder, arena, out);
}

/* Takes one layer off the input, or reads it as an archive; or finds that it is neither. Without
 * libarchive the input is taken as it is, and wrong_format_error() says what is missing. */
static struct error *unpack(struct arena *arena, struct bytes input, int64_t max_bytes,
                            struct buffer *inner, bool *was_compressed, struct file_content *out)
{
    struct error *error = archive_decompress(input, max_bytes, inner, was_compressed);
    if (error && error->kind == ERROR_UNSUPPORTED) {
        error_free(error);
        return NULL;
    }
    return error || *was_compressed ? error
                                    : archive_unpack(arena, input, max_bytes, &out->archive);
}

static struct error *read_input(struct arena *arena, struct bytes input,
                                const struct parse_options *options, bool is_file,
                                struct file_content *out)
{
    SCOPED(builder_release) struct builder builder = builder_new(options);
    SCOPED(buffer_release) struct buffer storage = {0};
    *out = (struct file_content){0};
    if (input.size > (size_t)builder.options.max_file_bytes)
        return file_size_error(builder.options.max_file_bytes);
    input = skip_http_headers(input);
    for (int layer = 0;; layer++) {
        SCOPED(buffer_release) struct buffer inner = {0};
        bool was_compressed = gzip_has_magic(input);
        if (was_compressed)
            TRY(gzip_inflate(input, builder.options.max_inflated_bytes, &inner));
        else if (is_file && !format_is_plain(input))
            TRY(unpack(arena, input, builder.options.max_inflated_bytes, &inner, &was_compressed,
                       out));
        /* Compression that ended well vouches for a tar whose writer did not close it. */
        if (out->archive && out->archive->lacks_end && !layer) {
            out->archive = NULL;
            return error_new(ERROR_BAD_INPUT,
                             "the archive is truncated: it ends between two files");
        }
        if (!was_compressed)
            break;
        if (layer == MAX_COMPRESSION_LAYERS)
            return error_new(ERROR_TOO_LARGE,
                             "compression is nested deeper than the limit of %d layers",
                             MAX_COMPRESSION_LAYERS);
        buffer_release(&storage);
        storage = inner;
        inner = (struct buffer){0};
        input = buffer_bytes(&storage);
    }
    if (out->archive)
        return NULL;
    struct error *error = read_profile(arena, &builder, input, &storage, &out->profile);
    out->likeness = builder.likeness;
    return error;
}

struct error *profile_parse(struct arena *arena, struct bytes input,
                            const struct parse_options *options, struct profile **out)
{
    struct file_content content;
    TRY(read_input(arena, input, options, false, &content));
    *out = content.profile;
    return NULL;
}

struct error *file_content_parse(struct arena *arena, struct bytes input,
                                 const struct parse_options *options, struct file_content *out)
{
    return read_input(arena, input, options, true, out);
}
