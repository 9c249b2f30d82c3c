/* Any file is refused, or is a profile, or an archive whose files can be listed within the limit.
 */
#include "base/text.h"
#include "collector/ingest/import_files.h"
#include "profile/parse.h"
#include "tests/fuzz/fuzz.h"

static const struct parse_options small_limits = {.max_inflated_bytes = MIB,
                                                  .max_memory_bytes = 4 * MIB};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(arena_release) struct arena arena = {0};
    struct file_content content;
    if (!succeeds(file_content_parse(&arena, (struct bytes){data, size}, &small_limits, &content)))
        return 0;
    REQUIRE(!content.profile != !content.archive);
    struct import_file bundle = {"bundle", .modified_unix_ns = 1};
    import_file_list files;
    if (!content.archive ||
        !succeeds(import_files_of_archive(&arena, &bundle, content.archive, &files)))
        return 0;
    size_t total_bytes = 0;
    for (size_t i = 0; i < files.count; i++) {
        const struct import_file *file = &files.items[i];
        REQUIRE(text_starts_with(file->path, "bundle/") && !strstr(file->path, "/../"));
        REQUIRE(*file->instance && file->modified_unix_ns > 0);
        REQUIRE(!file->page == !file->page_content);
        total_bytes += file->content->size;
    }
    REQUIRE(total_bytes <= MIB);
    return 0;
}
