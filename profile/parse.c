/* The way from bytes to a profile: unwrap, recognize, read, then name and prune the frames. */
#include "profile/parse.h"

#include "base/file.h"
#include "base/text.h"
#include "profile/formats.h"
#include "profile/gzip.h"
#include "profile/pprof_outline.h"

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

struct error *profile_parse(struct arena *arena, struct bytes input,
                            const struct parse_options *options, struct profile **out)
{
    SCOPED(builder_release) struct builder builder = builder_new(options);
    SCOPED(buffer_release) struct buffer storage = {0};
    TRY(unwrap(&input, builder.options.max_inflated_bytes, &storage));
    if (!input.size)
        return error_new(ERROR_BAD_INPUT, "the file is empty");
    if (!pprof_has_framing(input))
        return error_new(ERROR_BAD_INPUT, "this is not a profile in any format that is read");
    TRY(pprof_read(&builder, input));
    return builder_finish(&builder, arena, out);
}

struct error *profile_load(struct arena *arena, const char *path,
                           const struct parse_options *options, struct profile **out)
{
    SCOPED(buffer_release) struct buffer file = {0};
    const char *name = text_equal(path, "-") ? "standard input" : path;
    TRY_WRAP(file_read(path, (size_t)parse_options_resolve(options).max_file_bytes, &file), "%s",
             name);
    TRY_WRAP(profile_parse(arena, buffer_bytes(&file), options, out), "%s", name);
    return NULL;
}
