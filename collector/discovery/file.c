/* Targets from JSON or YAML files. Looking at their dates every few seconds notices a change where
 * inotify would not: on network file systems, and in Kubernetes's volumes of swapped links. */
#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/units.h"
#include "collector/discovery/provider.h"

#include <glob.h>
#include <sys/stat.h>

static const int64_t look_period_ns = 2 * SECOND_NS;

struct file_settings {
    text_vector patterns;
    int64_t refresh_ns;
};

static uint64_t file_version(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size,        status.st_mtim.tv_sec,
                             status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return hash_bytes(facts, sizeof facts, 0);
}

/* Only the last segment is a pattern, so a directory may have any name. */
static const char *escape_directory(struct arena *arena, const char *pattern)
{
    SCOPED(buffer_release) struct buffer escaped = {0};
    const char *name = text_base_name(pattern);
    for (const char *at = pattern; *at; at++) {
        if (at < name && strchr("*?[\\", *at))
            buffer_add_char(&escaped, '\\');
        buffer_add_char(&escaped, *at);
    }
    return arena_text(arena, buffer_text(&escaped));
}

static source_parts list_files(struct arena *arena, const struct source *source)
{
    const struct file_settings *settings = source->settings;
    source_parts parts = {0};
    for (size_t i = 0; i < settings->patterns.count; i++) {
        glob_t found = {0};
        glob(escape_directory(arena, settings->patterns.items[i]), 0, NULL, &found);
        for (size_t j = 0; j < found.gl_pathc; j++)
            VECTOR_PUSH(arena, &parts,
                        (struct source_part){arena_text(arena, found.gl_pathv[j]),
                                             file_version(found.gl_pathv[j])});
        globfree(&found);
    }
    return parts;
}

static struct error *read_file(struct arena *arena, const struct source *source, const char *path,
                               const atomic_bool *is_cancelled, address_list *out)
{
    (void)source, (void)is_cancelled;
    SCOPED(arena_release) struct arena scratch = {0};
    const char *text;
    const struct node *groups;
    TRY(file_read_text(&scratch, path, DOCUMENT_LIMIT_BYTES, &text));
    if (strcasestr(text_base_name(path), ".json"))
        TRY(document_parse_json(&scratch, (struct bytes){(const uint8_t *)text, strlen(text)},
                                &groups));
    else
        TRY(document_parse_yaml(&scratch, text, &groups));
    return source_read_groups(arena, groups, "__meta_filepath", path, out);
}

static struct error *read_pattern(const struct reading *reading, const struct node *node,
                                  void *field)
{
    const char *pattern = "";
    TRY(field_read_path(reading, node, &pattern));
    if (memchr(node->text, '*', (size_t)(text_base_name(node->text) - node->text)))
        return node_error(node, "only the file's own name may hold a *");
    VECTOR_PUSH(reading->arena, (text_vector *)field, pattern);
    return NULL;
}

struct error *source_read_file(const struct reading *reading, const struct node *node, void *field)
{
    static const struct source_type type = {"file", true, list_files, read_file};
    static const struct field table[] = {
        {"files", read_pattern, offsetof(struct file_settings, patterns), .is_list = true},
        {"refresh_interval", field_read_period, offsetof(struct file_settings, refresh_ns)},
        {0},
    };
    struct file_settings *settings = ARENA_NEW(reading->arena, struct file_settings);
    settings->refresh_ns = look_period_ns;
    TRY(fields_read(reading, node, table, settings));
    if (!settings->patterns.count)
        return node_error(node, "file_sd_configs needs files");
    VECTOR_PUSH(reading->arena, (source_list *)field,
                (struct source){&type, settings, MIN(settings->refresh_ns, look_period_ns)});
    return NULL;
}
