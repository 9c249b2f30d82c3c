#include "server/page.h"

#include "base/text.h"
#include "embedded/site.h"

static const char *content_type_of(const char *name)
{
    static const struct {
        const char *extension, *content_type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".json", "application/json"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_ends_with(name, types[i].extension))
            return types[i].content_type;
    return "application/octet-stream";
}

bool page_find(const char *path, struct page_file *out)
{
    if (path[0] != '/')
        return false;
    const char *name = path[1] ? path + 1 : "index.html";
    for (size_t i = 0; i < SITE_FILE_COUNT; i++) {
        const struct embedded_file *file = &site_files[i];
        if (text_equal(file->name, name)) {
            *out = (struct page_file){.content_type = content_type_of(name),
                                      .content = {(const uint8_t *)file->text, file->size}};
            return true;
        }
    }
    return false;
}
