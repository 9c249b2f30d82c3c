/* wcwidth() is not used because its answer depends on the locale, and a report should not. */
#include "report/width.h"

#include "base/text.h"

enum { TAB_WIDTH = 4 };

static size_t character_width(int32_t code)
{
    static const struct {
        int32_t first, last;
        size_t width;
    } ranges[] = {
        {0x300, 0x36f, 0},     {0x1100, 0x115f, 2},   {0x200b, 0x200d, 0}, {0x2e80, 0xa4cf, 2},
        {0xac00, 0xd7a3, 2},   {0xf900, 0xfaff, 2},   {0xfe00, 0xfe0f, 0}, {0xff00, 0xff60, 2},
        {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
    };
    for (size_t i = 0; i < COUNT_OF(ranges) && code >= ranges[i].first; i++)
        if (code <= ranges[i].last)
            return ranges[i].width;
    return 1;
}

size_t width_of(const char *text)
{
    size_t width = 0;
    while (*text)
        width += character_width(text_next_character(&text));
    return width;
}

/* "Map[go.shape.string].Get" gives "Map[…].Get", and likewise for C++ templates. */
static const char *without_type_arguments(struct arena *arena, const char *name)
{
    SCOPED(buffer_release) struct buffer plain = {0};
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        bool opens = (*at == '[' || *at == '<') && at > name && at[-1] != ' ' && at[1] != ']';
        if (opens && depth++ == 0)
            buffer_printf(&plain, "%c…", *at);
        if ((*at == ']' || *at == '>') && depth && at[-1] != '[')
            depth--;
        if (!depth)
            buffer_add_char(&plain, *at);
    }
    return depth ? name : arena_text(arena, buffer_text(&plain));
}

const char *width_shorten_name(struct arena *arena, const char *name, size_t width)
{
    if (width_of(name) > width)
        name = without_type_arguments(arena, name);
    size_t rest = width_of(name);
    if (rest <= width)
        return name;
    while (*name && rest >= width)
        rest -= character_width(text_next_character(&name));
    const char *slash = strchr(name, '/');
    return arena_printf(arena, "…%s", slash ? slash : name);
}

const char *width_cut_end(struct arena *arena, const char *text, size_t width)
{
    if (width_of(text) <= width)
        return text;
    const char *end = text, *next = text;
    for (size_t used = 0; used < width; used += character_width(text_next_character(&next)))
        end = next;
    return arena_printf(arena, "%s…", arena_text_part(arena, text, (size_t)(end - text)));
}

const char *width_expand_tabs(struct arena *arena, const char *text)
{
    SCOPED(buffer_release) struct buffer line = {0};
    for (; text && *text; text++)
        buffer_repeat(&line, *text == '\t' ? ' ' : *text,
                      *text == '\t' ? TAB_WIDTH - line.size % TAB_WIDTH : 1);
    return arena_text(arena, buffer_text(&line));
}
