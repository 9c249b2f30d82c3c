#include "collector/ingest/page_file.h"

#include "base/file.h"
#include "base/text.h"
#include "collector/target/release.h"

#include <ctype.h>

#define PAGE_ENDING ".metrics"

bool page_file_is_one(const char *path)
{
    return text_ends_with(path, PAGE_ENDING);
}

/* An ending begins with a letter: heap.metrics is not the page of heap.1.pb.gz and heap.2.pb.gz. */
const char *page_file_find(struct arena *arena, const char *profile_path,
                           const struct interner *paths)
{
    const char *name = text_base_name(profile_path);
    for (const char *end = name + strlen(name);;) {
        const char *path =
            arena_printf(arena, "%.*s" PAGE_ENDING, (int)(end - profile_path), profile_path);
        if (paths ? interner_find_text(paths, path) != NO_INDEX : file_is_regular(path))
            return path;
        end = memrchr(name, '.', (size_t)(end - name));
        if (!end || end == name || !isalpha((unsigned char)end[1]))
            return NULL;
    }
}

struct error *page_file_read(struct arena *arena, const char *path, const struct bytes *content,
                             const char *request_counter, struct saved_page *out)
{
    const char *page;
    if (content)
        page = (const char *)text_decode(arena, *content).data;
    else
        TRY_WRAP(file_read_text(arena, path, GAUGES_PAGE_LIMIT_BYTES, &page), "%s", path);
    *out = (struct saved_page){gauges_read(page, request_counter),
                               release_from_build_info(arena, page)};
    return NULL;
}
