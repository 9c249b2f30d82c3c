/* Reading text without copying it. A span is a struct bytes; the span_take functions move its start
 * past what they read, and leave it alone when they fail. Spans may hold NUL. */
#pragma once

#include "base/arena.h"

#include <string.h>

static inline struct bytes span_of(const char *text)
{
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

static inline char *span_text(struct arena *arena, struct bytes span)
{
    return arena_text_span(arena, (const char *)span.data, span.size);
}
