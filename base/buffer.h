/* Text or bytes built piece by piece on the heap. {0} is empty. Once anything has been added,
 * `data` ends with a NUL that `size` does not count. */
#pragma once

#include "base/common.h"

#include <stdarg.h>

struct buffer {
    char *data;
    size_t size, capacity;
};

/* Returns room for `size` more bytes; add what was written to `buffer->size` with buffer_advance.
 */
char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_advance(struct buffer *buffer, size_t size);

void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char character);
void buffer_repeat(struct buffer *buffer, char character, size_t count);
PRINTF(2, 3) void buffer_printf(struct buffer *buffer, const char *format, ...);
PRINTF(2, 0) void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments);

/* Never NULL. Valid until the buffer changes. */
const char *buffer_text(const struct buffer *buffer);
struct bytes buffer_bytes(const struct buffer *buffer);

/* Keeps the first `size` bytes, and the memory. */
void buffer_truncate(struct buffer *buffer, size_t size);

/* Hands the text to the caller, who frees it, and leaves the buffer empty. */
char *buffer_take(struct buffer *buffer);

/* Leaves the buffer empty and usable. For SCOPED too. */
void buffer_release(struct buffer *buffer);
