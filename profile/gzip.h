/* gzip in memory, through zlib. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

bool gzip_has_magic(struct bytes input);

/* Adds every member of the stream to `out`, and requires each one's end and checksum.
 * Fails with ERROR_BAD_INPUT, or ERROR_TOO_LARGE once `out` passes `max_bytes`. */
MUST_USE struct error *gzip_inflate(struct bytes input, int64_t max_bytes, struct buffer *out);

void gzip_deflate(struct bytes input, struct buffer *out);
