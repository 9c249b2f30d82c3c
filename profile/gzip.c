#include "profile/gzip.h"

#include "profile/options.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    MEMORY_LEVEL = 8,
    SMALLEST_STEP_BYTES = 16 * 1024,
    LARGEST_STEP_BYTES = 16 * 1024 * 1024,
    FAST_PATH_SLACK_BYTES = 512, /* zlib slows down near the end of its output */
};

bool gzip_has_magic(struct bytes input)
{
    return input.size >= 2 && input.data[0] == 0x1f && input.data[1] == 0x8b;
}

static void inflater_release(z_stream *stream)
{
    inflateEnd(stream);
}

/* The trailer states the size of the last member. If it is true, one allocation is enough. */
static size_t stated_size(struct bytes input)
{
    size_t size = 0;
    for (size_t i = 1; i <= 4 && i <= input.size; i++)
        size = size << 8 | input.data[input.size - i];
    return size;
}

/* Runs `step` once over what is left of the input, with room for `room_bytes` of output. */
static int stream_step(z_stream *stream, int (*step)(z_streamp, int), struct bytes *input,
                       size_t room_bytes, struct buffer *out)
{
    size_t offered = MIN(input->size, UINT_MAX);
    stream->next_in = input->data;
    stream->avail_in = (uInt)offered;
    stream->next_out = (Bytef *)buffer_reserve(out, room_bytes);
    stream->avail_out = (uInt)room_bytes;
    int status = step(stream, offered == input->size ? Z_FINISH : Z_NO_FLUSH);
    if (status == Z_MEM_ERROR)
        memory_exhausted();
    buffer_advance(out, room_bytes - stream->avail_out);
    input->data = stream->next_in;
    input->size -= offered - stream->avail_in;
    return status;
}

/* Tape blocks and shell scripts add zeros or a line break after the last member. */
static bool is_padding(struct bytes rest)
{
    for (size_t i = 0; i < rest.size; i++)
        if (rest.data[i] && rest.data[i] != '\n' && rest.data[i] != '\r')
            return false;
    return true;
}

static struct error *damage_error(const char *cause)
{
    if (cause && strcmp(cause, "incorrect data check") == 0)
        cause = "its checksum does not match";
    return error_new(ERROR_BAD_INPUT, "the gzip data is corrupt: %s", cause ? cause : "unreadable");
}

struct error *gzip_inflate(struct bytes input, int64_t max_bytes, struct buffer *out)
{
    SCOPED(inflater_release) z_stream stream = {0};
    if (inflateInit2(&stream, GZIP_WINDOW_BITS) != Z_OK)
        memory_exhausted();
    for (size_t wanted = stated_size(input) + FAST_PATH_SLACK_BYTES;; wanted = out->size) {
        size_t room = MIN(MAX(wanted, SMALLEST_STEP_BYTES), LARGEST_STEP_BYTES);
        int status = stream_step(&stream, inflate, &input,
                                 MIN(room, (size_t)max_bytes + 1 - out->size), out);
        if (out->size > (size_t)max_bytes)
            return size_limit_error("the profile decompresses to more than", max_bytes,
                                    "max-inflated-size");
        if (status == Z_STREAM_END) {
            if (is_padding(input))
                return NULL;
            if (!gzip_has_magic(input))
                return damage_error("other data follows its end");
            inflateReset(&stream);
        } else if (status != Z_OK && status != Z_BUF_ERROR) {
            return damage_error(stream.msg);
        } else if (!input.size && stream.avail_out) {
            return error_new(ERROR_BAD_INPUT, "the gzip data is truncated; download it again");
        }
    }
}

void gzip_deflate(struct bytes input, struct buffer *out)
{
    z_stream stream = {0};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        memory_exhausted();
    while (stream_step(&stream, deflate, &input, SMALLEST_STEP_BYTES, out) != Z_STREAM_END) {
    }
    deflateEnd(&stream);
}
