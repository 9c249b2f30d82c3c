#include "profile/archive.h"

#include "base/dynamic_load.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"
#include "profile/options.h"

#include <archive.h>
#include <archive_entry.h>
#include <ctype.h>
#include <locale.h>

#define LIBARCHIVE_FUNCTIONS(X)         \
    X(read_new)                         \
    X(read_free)                        \
    X(read_support_filter_zstd)         \
    X(read_support_filter_lz4)          \
    X(read_support_filter_xz)           \
    X(read_support_filter_bzip2)        \
    X(read_support_format_raw)          \
    X(read_support_format_empty)        \
    X(read_support_format_tar)          \
    X(read_support_format_zip_seekable) \
    X(read_open_memory)                 \
    X(read_next_header)                 \
    X(read_data)                        \
    X(filter_count)                     \
    X(filter_bytes)                     \
    X(format)                           \
    X(read_header_position)             \
    X(entry_symlink)                    \
    X(error_string)                     \
    X(entry_pathname)                   \
    X(entry_hardlink)                   \
    X(entry_filetype)                   \
    X(entry_mtime)                      \
    X(entry_mtime_nsec)

/* Each member counts this much beside its content and name, so that empty ones have a limit too. */
enum { MEMBER_COST_BYTES = 512, STEP_BYTES = 64 * KIB };

struct reader {
    struct {
#define X(name) __typeof__(archive_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
        LIBARCHIVE_FUNCTIONS(X)
#undef X
    } lib;
    struct archive *archive;
    locale_t locale, callers_locale;
    int64_t max_bytes, used_bytes;
};

static struct error *reader_start(struct reader *reader)
{
    const struct dynamic_symbol symbols[] = {
#define X(name) {"archive_" #name, (void *)&reader->lib.name},
        LIBARCHIVE_FUNCTIONS(X)
#undef X
    };
    TRY(dynamic_load("libarchive.so.13", "libarchive13", symbols, COUNT_OF(symbols)));
    /* libarchive converts names to the locale's encoding, and loses those that do not fit. */
    reader->locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    reader->callers_locale = uselocale(reader->locale);
    reader->archive = reader->lib.read_new();
    if (!reader->archive)
        memory_exhausted();
    return NULL;
}

static void reader_release(struct reader *reader)
{
    if (reader->archive)
        reader->lib.read_free(reader->archive);
    if (reader->locale) {
        uselocale(reader->callers_locale);
        freelocale(reader->locale);
    }
}

static struct error *damage_error(const struct reader *reader)
{
    const char *cause = reader->lib.error_string(reader->archive);
    return error_new(ERROR_BAD_INPUT, "it cannot be unpacked: %s",
                     cause ? cause : "the data is truncated or corrupt");
}

static struct error *reader_charge(struct reader *reader, size_t bytes)
{
    reader->used_bytes += (int64_t)bytes;
    if (reader->used_bytes <= reader->max_bytes)
        return NULL;
    return size_limit_error("it unpacks to more than", reader->max_bytes, "max-inflated-size");
}

static struct error *read_content(struct reader *reader, struct buffer *out)
{
    for (;;) {
        la_ssize_t size =
            reader->lib.read_data(reader->archive, buffer_reserve(out, STEP_BYTES), STEP_BYTES);
        if (size < 0)
            return damage_error(reader);
        buffer_advance(out, (size_t)size);
        if (!size)
            return NULL;
        TRY(reader_charge(reader, (size_t)size));
    }
}

struct error *archive_decompress(struct bytes input, int64_t max_bytes, struct buffer *out,
                                 bool *out_was_compressed)
{
    SCOPED(reader_release) struct reader reader = {.max_bytes = max_bytes};
    TRY(reader_start(&reader));
    reader.lib.read_support_filter_zstd(reader.archive);
    reader.lib.read_support_filter_lz4(reader.archive);
    reader.lib.read_support_filter_xz(reader.archive);
    reader.lib.read_support_filter_bzip2(reader.archive);
    reader.lib.read_support_format_raw(reader.archive);
    reader.lib.read_support_format_empty(reader.archive);
    if (reader.lib.read_open_memory(reader.archive, input.data, input.size) != ARCHIVE_OK)
        return damage_error(&reader);
    *out_was_compressed = reader.lib.filter_count(reader.archive) > 1; /* the input is the first */
    if (!*out_was_compressed)
        return NULL;
    struct archive_entry *entry;
    int status = reader.lib.read_next_header(reader.archive, &entry);
    if (status == ARCHIVE_EOF)
        return NULL;
    TRY(status == ARCHIVE_OK ? read_content(&reader, out) : damage_error(&reader));
    /* The lz4 and bzip2 readers stop without a word at whatever they do not know. */
    for (size_t i = (size_t)reader.lib.filter_bytes(reader.archive, -1); i < input.size; i++)
        if (input.data[i] && !isspace(input.data[i]))
            return error_new(ERROR_BAD_INPUT, "other data follows the compressed profile");
    return NULL;
}

static const char *relative_path(struct arena *arena, const char *path)
{
    SCOPED(arena_release) struct arena scratch = {0};
    char *copy = arena_text(&scratch, path ? path : "unnamed"), *rest;
    text_vector kept = {0};
    for (const char *part = strtok_r(copy, "/", &rest); part; part = strtok_r(NULL, "/", &rest))
        if (text_equal(part, ".."))
            kept.count -= kept.count > 0;
        else if (!text_equal(part, "."))
            VECTOR_PUSH(&scratch, &kept, part);
    return text_join(arena, kept.items, kept.count, "/");
}

static int64_t modified_time(const struct reader *reader, struct archive_entry *entry)
{
    time_t seconds = reader->lib.entry_mtime(entry);
    if (seconds <= 0 || seconds >= INT64_MAX / SECOND_NS)
        return 0;
    return seconds * SECOND_NS + reader->lib.entry_mtime_nsec(entry) % SECOND_NS;
}

/* `paths` numbers the members. As when an archive is unpacked, the last of a name stays. */
static struct error *read_member(struct arena *arena, struct reader *reader,
                                 struct archive_entry *entry, struct interner *paths,
                                 struct archive_files *files)
{
    struct archive_member member = {relative_path(arena, reader->lib.entry_pathname(entry)),
                                    .modified_unix_ns = modified_time(reader, entry)};
    TRY(reader_charge(reader, MEMBER_COST_BYTES + strlen(member.path)));
    const char *link = reader->lib.entry_hardlink(entry);
    uint32_t twin = link ? interner_find_text(paths, relative_path(arena, link)) : NO_INDEX;
    if (twin < files->members.count) {
        member.content = files->members.items[twin].content;
        TRY(reader_charge(reader, member.content.size));
    } else if (reader->lib.entry_filetype(entry) == AE_IFREG && *member.path) {
        SCOPED(buffer_release) struct buffer content = {0};
        TRY_WRAP(read_content(reader, &content), "at %s", member.path);
        member.content = (struct bytes){arena_copy(arena, buffer_text(&content), content.size + 1),
                                        content.size};
    } else if (reader->lib.entry_symlink(entry) && *member.path) {
        member.link = arena_text(arena, reader->lib.entry_symlink(entry));
        TRY(reader_charge(reader, strlen(member.link)));
    } else {
        return NULL;
    }
    uint32_t index = interner_add_text(arena, paths, member.path);
    if (index == files->members.count)
        VECTOR_PUSH(arena, &files->members, member);
    files->members.items[index] = member;
    return NULL;
}

/* What they lead to is read under its own name. */
static void drop_inner_links(const struct interner *paths, struct archive_files *files)
{
    size_t count = 0;
    for (size_t i = 0; i < files->members.count; i++) {
        SCOPED(arena_release) struct arena scratch = {0};
        struct archive_member member = files->members.items[i];
        const char *target = member.link && *member.link != '/'
                                 ? relative_path(&scratch, arena_printf(&scratch, "%s/../%s",
                                                                        member.path, member.link))
                                 : member.path;
        if (text_equal(target, member.path) || interner_find_text(paths, target) == NO_INDEX)
            files->members.items[count++] = member;
    }
    files->members.count = count;
}

struct error *archive_unpack(struct arena *arena, struct bytes input, int64_t max_bytes,
                             const struct archive_files **out)
{
    *out = NULL;
    SCOPED(reader_release) struct reader reader = {.max_bytes = max_bytes};
    TRY(reader_start(&reader));
    reader.lib.read_support_format_tar(reader.archive);
    /* The streaming reader would take a zip that was cut between two files for a whole one. */
    reader.lib.read_support_format_zip_seekable(reader.archive);
    if (reader.lib.read_open_memory(reader.archive, input.data, input.size) != ARCHIVE_OK)
        return NULL;
    struct archive_files *files = ARENA_NEW(arena, struct archive_files);
    struct interner paths = {0};
    struct archive_entry *entry;
    for (int status;
         (status = reader.lib.read_next_header(reader.archive, &entry)) != ARCHIVE_EOF;) {
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return damage_error(&reader);
        TRY(read_member(arena, &reader, entry, &paths, files));
    }
    drop_inner_links(&paths, files);
    files->lacks_end =
        (reader.lib.format(reader.archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
        (size_t)reader.lib.read_header_position(reader.archive) >= input.size;
    files->size_bytes = reader.used_bytes;
    /* To tar, a block of zeros is an empty archive. It is more often a file that a crash wiped. */
    *out = reader.used_bytes ? files : NULL;
    return NULL;
}
