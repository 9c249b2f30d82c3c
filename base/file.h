/* Whole files. The path "-" is standard input or output. Errors do not name the path: callers do.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

/* Adds the file to `out`. Pipes work too. Fails with ERROR_TOO_LARGE past `max_bytes`. */
MUST_USE struct error *file_read(const char *path, size_t max_bytes, struct buffer *out);

/* A text file that a person wrote, through text_decode(). One that holds a NUL is refused. */
MUST_USE struct error *file_read_text(struct arena *arena, const char *path, size_t max_bytes,
                                      const char **out);

/* Replaces a regular file in one step, so that a failure leaves the old one whole. A device or a
 * pipe is written to in place, and a symbolic link is followed. */
MUST_USE struct error *file_write(const char *path, struct bytes content);

/* Makes the missing directories above `path`. */
MUST_USE struct error *file_make_parents(const char *path);

bool file_exists(const char *path);
bool file_is_directory(const char *path);
bool file_is_regular(const char *path);

/* Tests the first bytes of a regular file. False for a pipe, which could not be read again. */
enum { FILE_HEAD_BYTES = 512 };
bool file_begins_as(const char *path, bool (*test)(struct bytes head));

/* The paths in a directory, in version order (2 before 10), without the hidden ones. */
MUST_USE struct error *file_list(struct arena *arena, const char *directory, text_vector *out);

/* Closes a descriptor unless it is negative, and sets it to -1. For SCOPED too. */
void descriptor_close(int *descriptor);

/* Writes all of `content`. */
MUST_USE struct error *descriptor_write(int file, struct bytes content);
