#include "collector/ingest/import_files.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "collector/ingest/page_file.h"
#include "store/store.h"

#include <ctype.h>
#include <limits.h>
#include <sys/stat.h>

/* Deeper than this is a loop of links, or the wrong directory. */
enum { DEEPEST_DIRECTORY = 8 };

/* Files that were written closer together than this were copied, not taken, at that time. */
static const int64_t copy_gap_ns = 100 * MILLISECOND_NS;

const char *name_shape(struct arena *arena, const char *text)
{
    char *shape = ARENA_ARRAY(arena, char, strlen(text) + 1), *to = shape;
    for (; *text; text++)
        if (!isdigit((unsigned char)*text))
            *to++ = *text;
    return shape;
}

static const char *parent_path(struct arena *arena, const char *path)
{
    size_t length = (size_t)(text_base_name(path) - path);
    return arena_text_part(arena, path, length ? length - 1 : 0);
}

static const char *directory_name(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) && *text_base_name(resolved)
               ? arena_text(arena, text_base_name(resolved))
               : "default";
}

static const char *path_below(struct arena *arena, const char *directory, const char *name)
{
    return directory ? arena_printf(arena, "%s/%s", directory, name) : name;
}

static struct error *check_depth(const char *path, int depth)
{
    if (depth <= DEEPEST_DIRECTORY)
        return NULL;
    return error_new(ERROR_TOO_LARGE, "%s: directories nest deeper than the limit of %d", path,
                     DEEPEST_DIRECTORY);
}

static int64_t modified_time(const char *path)
{
    struct stat status;
    return file_is_regular(path) && stat(path, &status) == 0
               ? status.st_mtim.tv_sec * SECOND_NS + status.st_mtim.tv_nsec
               : clock_unix_ns();
}

static struct error *list_directory(struct arena *arena, const char *root, import_file_list *out)
{
    import_file_list pending = {0};
    VECTOR_PUSH(arena, &pending, (struct import_file){root});
    for (size_t next = 0; next < pending.count; next++) {
        struct import_file directory = pending.items[next];
        TRY(check_depth(directory.path, directory.depth));
        text_vector paths;
        TRY_WRAP(file_list(arena, directory.path, &paths), "%s", directory.path);
        const char *instance = directory.name ? directory.name : directory_name(arena, root);
        for (size_t i = 0; i < paths.count; i++) {
            const char *path = paths.items[i], *name = text_base_name(path);
            struct import_file file = {
                path, .instance = instance, .name = path_below(arena, directory.name, name),
                .depth = directory.depth + 1, .modified_unix_ns = modified_time(path)};
            bool is_broken_link = !file_exists(path);
            if (file_is_directory(path) && !text_equal(name, "__MACOSX"))
                VECTOR_PUSH(arena, &pending, file);
            else if (is_broken_link || (file_is_regular(path) && !store_uses_file(path)))
                VECTOR_PUSH(arena, out, file);
        }
    }
    return NULL;
}

/* "2026-01-05T10-30-00Z", or seconds since 1970. */
static bool is_moment(struct arena *arena, const char *name)
{
    return text_starts_with(name_shape(arena, name), "--T") ||
           (strlen(name) == strlen("1767225600") && !*name_shape(arena, name));
}

/* The debug bundles of Consul and Vault have an index.json, and beside it a directory for each
 * moment of one process. */
static void join_moments(struct arena *arena, import_file_list *files)
{
    struct interner bundles = {0};
    text_vector instances = {0};
    for (const struct import_file *file = files->items; file < files->items + files->count; file++)
        if (file->name && text_equal(text_base_name(file->path), "index.json") &&
            interner_add_text(arena, &bundles, parent_path(arena, file->path)) == instances.count)
            VECTOR_PUSH(arena, &instances, file->instance);
    for (size_t i = 0; instances.count && i < files->count; i++) {
        const char *directory = parent_path(arena, files->items[i].path);
        uint32_t bundle = interner_find_text(&bundles, parent_path(arena, directory));
        if (bundle < instances.count && is_moment(arena, text_base_name(directory)))
            files->items[i].instance = instances.items[bundle];
    }
}

/* Takes the metrics pages out of the list, and gives each to its profiles. */
static void attach_pages(struct arena *arena, import_file_list *files)
{
    struct interner pages = {0};
    VECTOR(const struct bytes *) contents = {0};
    for (size_t i = 0; i < files->count; i++)
        if (page_file_is_one(files->items[i].path) &&
            interner_add_text(arena, &pages, files->items[i].path) == contents.count)
            VECTOR_PUSH(arena, &contents, files->items[i].content);
    struct map first_users = {0};
    size_t count = 0;
    for (size_t i = 0; i < files->count; i++) {
        struct import_file file = files->items[i];
        if (page_file_is_one(file.path))
            continue;
        file.page = page_file_find(arena, file.path, file.content ? &pages : NULL);
        if (file.page) {
            uint32_t page = interner_add_text(arena, &pages, file.page);
            file.page_content = page < contents.count ? contents.items[page] : NULL;
            bool is_new;
            uint64_t *first_user = map_insert(arena, &first_users, page, &is_new);
            if (is_new)
                *first_user = count;
            else
                file.shares_page = files->items[*first_user].shares_page = true;
        }
        files->items[count++] = file;
    }
    files->count = count;
}

struct dated_file {
    struct import_file *file;
    const char *shape;
    int64_t time_unix_ns;
};

static int compare_shapes_then_times(const void *first, const void *second)
{
    const struct dated_file *a = first, *b = second;
    int order = strcmp(a->shape, b->shape);
    return order ? order : COMPARE(a->time_unix_ns, b->time_unix_ns);
}

static int compare_paths(const void *first, const void *second)
{
    const struct dated_file *a = first, *b = second;
    return strverscmp(a->file->path, b->file->path);
}

/* Hands the times of files that were copied together out again in the order of their names. */
static void order_by_name(struct arena *arena, const struct dated_file *by_time, size_t count)
{
    struct dated_file *by_name = arena_copy(arena, by_time, count * sizeof *by_time);
    qsort(by_name, count, sizeof *by_name, compare_paths);
    int64_t time_ns = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        time_ns = MAX(by_time[i].time_unix_ns, time_ns + 1);
        by_name[i].file->modified_unix_ns = time_ns;
        by_name[i].file->is_time_of_copy = true;
    }
}

/* A copy or a checkout writes heap-10 before heap-2, and release 1.10 before 1.8. */
static void order_copies(struct arena *arena, import_file_list *files)
{
    VECTOR(struct dated_file) dated = {0};
    for (struct import_file *file = files->items; file < files->items + files->count; file++)
        VECTOR_PUSH(
            arena, &dated,
            (struct dated_file){file, name_shape(arena, file->path), file->modified_unix_ns});
    VECTOR_SORT(&dated, compare_shapes_then_times);
    for (size_t first = 0, end = 1; first < dated.count; first = end++) {
        while (end < dated.count && text_equal(dated.items[end].shape, dated.items[first].shape) &&
               dated.items[end].time_unix_ns - copy_gap_ns < dated.items[end - 1].time_unix_ns)
            end++;
        if (end - first > 1)
            order_by_name(arena, &dated.items[first], end - first);
    }
}

static void relate_files(struct arena *arena, import_file_list *files)
{
    if (!files->count)
        return;
    join_moments(arena, files);
    attach_pages(arena, files);
    order_copies(arena, files);
}

struct import_file import_file_named(struct arena *arena, const char *path)
{
    const char *parent = arena_printf(arena, "%.*s.", (int)(text_base_name(path) - path), path);
    return (struct import_file){
        path, .instance = file_is_regular(path) ? directory_name(arena, parent) : "default",
        .modified_unix_ns = modified_time(path)};
}

struct error *import_files_list(struct arena *arena, const text_vector *paths,
                                import_file_list *out)
{
    *out = (import_file_list){0};
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        size_t known_count = out->count;
        if (file_is_directory(path))
            TRY(list_directory(arena, path, out));
        else if (store_uses_file(path))
            return error_new(ERROR_BAD_INPUT, "%s belongs to a store, and is no profile", path);
        else
            VECTOR_PUSH(arena, out, import_file_named(arena, path));
        if (out->count == known_count)
            return error_new(ERROR_NOT_FOUND, "%s: the directory holds no profiles", path);
    }
    relate_files(arena, out);
    if (!out->count)
        return error_new(ERROR_NOT_FOUND, "%s: a metrics page needs a profile of the same name",
                         paths->items[0]);
    return NULL;
}

static bool is_hidden(const char *path)
{
    return *path == '.' || strstr(path, "/.") || strstr(path, "__MACOSX/");
}

/* "debug/" if every file lies under that, else "". */
static const char *sole_directory(struct arena *arena, const struct archive_files *files)
{
    const char *top = NULL;
    for (size_t i = 0; i < files->members.count; i++) {
        const char *path = files->members.items[i].path, *slash = strchr(path, '/');
        if (is_hidden(path))
            continue;
        if (!slash || (top && !text_starts_with(path, top)))
            return "";
        top = top ? top : arena_text_part(arena, path, (size_t)(slash + 1 - path));
    }
    return top ? top : "";
}

static int compare_as_listed(const void *first, const void *second)
{
    const struct import_file *a = first, *b = second;
    return a->depth != b->depth ? COMPARE(a->depth, b->depth) : strverscmp(a->path, b->path);
}

struct error *import_files_of_archive(struct arena *arena, const struct import_file *archive,
                                      const struct archive_files *files, import_file_list *out)
{
    *out = (import_file_list){0};
    const char *top = sole_directory(arena, files);
    const char *own_name = archive->name ? archive->name
                           : *top        ? parent_path(arena, top)
                                         : text_base_name(archive->path);
    for (size_t i = 0; i < files->members.count; i++) {
        const struct archive_member *member = &files->members.items[i];
        if (is_hidden(member->path))
            continue;
        const char *below = member->path + strlen(top);
        struct import_file file = {path_below(arena, archive->path, member->path), &member->content,
                                   member->link, .name = path_below(arena, archive->name, below),
                                   .depth = archive->depth + 1};
        file.instance = strchr(below, '/') ? parent_path(arena, file.name) : own_name;
        file.modified_unix_ns =
            member->modified_unix_ns ? member->modified_unix_ns : archive->modified_unix_ns;
        for (const char *at = below; *at; at++)
            file.depth += *at == '/';
        TRY(check_depth(file.path, file.depth - 1));
        VECTOR_PUSH(arena, out, file);
    }
    VECTOR_SORT(out, compare_as_listed);
    relate_files(arena, out);
    return NULL;
}
