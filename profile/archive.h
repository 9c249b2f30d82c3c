/* Archives, and every compression but gzip, in memory. libarchive recognizes and reads them, and is
 * loaded on first use. Errors are ERROR_BAD_INPUT, ERROR_TOO_LARGE past `max_bytes`, and
 * ERROR_UNSUPPORTED without the library. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

struct archive_member {
    const char *path; /* relative, without "." and ".." */
    struct bytes content;
    int64_t modified_unix_ns; /* or 0 */
    const char *link;         /* in place of content: where a link that leaves the archive leads */
};

/* The files of an archive, in its order. */
struct archive_files {
    VECTOR(struct archive_member) members;
    int64_t size_bytes; /* what they count against the limit */
    bool lacks_end;     /* a tar without its closing blocks, as when it was cut between two files */
};

/* Undoes zstd, lz4, xz or bzip2. *out_was_compressed is false for any other input. */
MUST_USE struct error *archive_decompress(struct bytes input, int64_t max_bytes, struct buffer *out,
                                          bool *out_was_compressed);

/* Reads tar or zip. *out is NULL for any other input. */
MUST_USE struct error *archive_unpack(struct arena *arena, struct bytes input, int64_t max_bytes,
                                      const struct archive_files **out);
