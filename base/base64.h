/* Base64 (RFC 4648), through Nettle. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

void base64_encode(struct bytes data, struct buffer *out);

/* Reads the standard and the URL alphabet, with or without padding and line breaks. The result is
 * followed by a NUL. Returns false if the text is not base64. */
bool base64_decode(struct arena *arena, const char *text, struct bytes *out);
