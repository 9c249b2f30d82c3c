#include "base/error.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct error *error_from_buffer(enum error_kind kind, struct buffer *message)
{
    struct error *error = memory_allocate(sizeof *error);
    *error = (struct error){.kind = kind, .message = buffer_take(message)};
    return error;
}

struct error *error_new(enum error_kind kind, const char *format, ...)
{
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    return error_from_buffer(kind, &message);
}

struct error *error_from_errno(const char *format, ...)
{
    int number = errno;
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    buffer_printf(&message, ": %s", strerror(number));
    return error_from_buffer(number == ENOENT ? ERROR_NOT_FOUND : ERROR_IO, &message);
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
    struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    buffer_printf(&message, ": %s", error->message);
    free(error->message);
    error->message = buffer_take(&message);
    return error;
}

void error_free(struct error *error)
{
    if (error)
        free(error->message);
    free(error);
}

void error_release(struct error **error)
{
    error_free(*error);
    *error = NULL;
}
