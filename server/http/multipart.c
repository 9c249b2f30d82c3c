#include "server/http/multipart.h"

#include "base/text.h"
#include "server/http/http.h"

#include <strings.h>

enum { MAX_PART_COUNT = 16, MAX_BOUNDARY_BYTES = 200, MAX_PART_HEADER_BYTES = 8192 };

/* Moves `rest` past the next `mark`, and gives what stood before that. */
static bool take_until(struct bytes *rest, const char *mark, struct bytes *out)
{
    const uint8_t *found = rest->size ? memmem(rest->data, rest->size, mark, strlen(mark)) : NULL;
    if (!found)
        return false;
    *out = (struct bytes){rest->data, (size_t)(found - rest->data)};
    *rest = (struct bytes){found + strlen(mark), rest->size - out->size - strlen(mark)};
    return true;
}

static const char *part_name(struct arena *arena, struct bytes headers)
{
    static const char disposition[] = "Content-Disposition:";
    text_vector lines =
        text_split(arena, arena_text_part(arena, (const char *)headers.data, headers.size), '\n');
    const char *name = NULL;
    for (size_t i = 0; i < lines.count && !name; i++)
        if (strncasecmp(lines.items[i], disposition, strlen(disposition)) == 0)
            name = http_header_parameter(arena, lines.items[i], "name");
    return name ? name : "";
}

struct error *multipart_parse(struct arena *arena, const char *content_type, struct bytes body,
                              form_parts *out)
{
    const char *boundary = http_header_parameter(arena, content_type, "boundary");
    if (text_is_empty(boundary) || strlen(boundary) > MAX_BOUNDARY_BYTES)
        return error_new(ERROR_USAGE, "the multipart Content-Type has no usable boundary");
    const char *delimiter = arena_printf(arena, "\r\n--%s", boundary);
    struct bytes preamble, headers, content;
    *out = (form_parts){0};
    if (!take_until(&body, delimiter + strlen("\r\n"), &preamble))
        return error_new(ERROR_USAGE, "the multipart body does not hold its boundary");
    while (body.size < 2 || memcmp(body.data, "--", 2) != 0) {
        if (!take_until(&body, "\r\n\r\n", &headers) || !take_until(&body, delimiter, &content))
            return error_new(ERROR_USAGE, "the multipart body is cut short");
        if (out->count == MAX_PART_COUNT || headers.size > MAX_PART_HEADER_BYTES)
            return error_new(ERROR_TOO_LARGE,
                             "the form is past the limit of %d parts with %d bytes of headers each",
                             MAX_PART_COUNT, MAX_PART_HEADER_BYTES);
        VECTOR_PUSH(arena, out, (struct form_part){part_name(arena, headers), content});
    }
    return NULL;
}

const struct form_part *multipart_find(const form_parts *parts, const char *name)
{
    for (size_t i = 0; i < parts->count; i++)
        if (text_equal(parts->items[i].name, name))
            return &parts->items[i];
    return NULL;
}
