#include "base/base64.h"

#include <nettle/base64.h>
#include <string.h>

void base64_encode(struct bytes data, struct buffer *out)
{
    size_t length = BASE64_ENCODE_RAW_LENGTH(data.size);
    base64_encode_raw(buffer_reserve(out, length), data.size, data.data);
    buffer_advance(out, length);
}

bool base64_decode(struct arena *arena, const char *text, struct bytes *out)
{
    struct base64_decode_ctx decoder;
    size_t length = strlen(text), size = BASE64_DECODE_LENGTH(length);
    uint8_t *data = arena_allocate(arena, size + 1, 1);
    (strpbrk(text, "-_") ? base64url_decode_init : base64_decode_init)(&decoder);
    if (!base64_decode_update(&decoder, &size, data, length, text))
        return false;
    /* Nettle insists on the padding, which protobuf's JSON lets a sender leave out. */
    while (!base64_decode_final(&decoder))
        if (base64_decode_single(&decoder, data + size, '=') < 0)
            return false;
    *out = (struct bytes){data, size};
    return decoder.padding <= 2; /* it would take a last digit that is no whole byte */
}
