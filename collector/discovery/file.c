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

static provider_parts list_files(struct arena *arena, const struct provider *provider)
{
    const struct file_settings *settings = provider->settings;
    provider_parts parts = {0};
    for (size_t i = 0; i < settings->patterns.count; i++) {
        glob_t found = {0};
        glob(escape_directory(arena, settings->patterns.items[i]), 0, NULL, &found);
        for (size_t j = 0; j < found.gl_pathc; j++)
            VECTOR_PUSH(arena, &parts,
                        (struct provider_part){arena_text(arena, found.gl_pathv[j]),
                                               file_version(found.gl_pathv[j])});
        globfree(&found);
    }
    return parts;
}

static void find_missing(struct arena *arena, const struct provider *provider, text_vector *out)
{
    const struct file_settings *settings = provider->settings;
    for (size_t i = 0; i < settings->patterns.count; i++) {
        glob_t found = {0};
        if (glob(escape_directory(arena, settings->patterns.items[i]), 0, NULL, &found) != 0)
            VECTOR_PUSH(arena, out, settings->patterns.items[i]);
        globfree(&found);
    }
}

static struct error *read_file(struct arena *arena, const struct provider *provider,
                               const char *path, const atomic_bool *is_cancelled, address_list *out)
{
    (void)provider, (void)is_cancelled;
    SCOPED(arena_release) struct arena scratch = {0};
    const char *text;
    const struct node *groups;
    TRY(file_read_text(&scratch, path, TREE_LIMIT_BYTES, &text));
    if (strcasestr(text_base_name(path), ".json"))
        TRY(tree_parse_json(&scratch, (struct bytes){(const uint8_t *)text, strlen(text)},
                            &groups));
    else
        TRY(tree_parse_yaml(&scratch, text, &groups));
    return provider_read_groups(arena, groups, "__meta_filepath", path, out);
}

static struct error *read_pattern(const struct config_context *context, const struct node *node,
                                  void *field)
{
    const char *pattern = "";
    TRY(field_read_path(context, node, &pattern));
    if (memchr(node->text, '*', (size_t)(text_base_name(node->text) - node->text)))
        return node_error(node, "only the file's own name may hold a *");
    VECTOR_PUSH(context->arena, (text_vector *)field, pattern);
    return NULL;
}

struct error *provider_read_file(const struct config_context *context, const struct node *node,
                                 void *field)
{
    static const struct provider_type type = {"file", true, list_files, read_file, find_missing};
    static const struct field table[] = {
        {"files", read_pattern, offsetof(struct file_settings, patterns), .is_list = true},
        {"refresh_interval", field_read_period, offsetof(struct file_settings, refresh_ns)},
        {0},
    };
    struct file_settings *settings = ARENA_NEW(context->arena, struct file_settings);
    settings->refresh_ns = look_period_ns;
    TRY(fields_read(context, node, table, settings));
    if (!settings->patterns.count)
        return node_error(node, "file_sd_configs needs files");
    VECTOR_PUSH(context->arena, (provider_list *)field,
                (struct provider){&type, settings, MIN(settings->refresh_ns, look_period_ns)});
    return NULL;
}
