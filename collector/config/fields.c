#include "collector/config/fields.h"

#include "base/flags.h"
#include "base/text.h"
#include "base/units.h"

#include <strings.h>

enum { LABEL_LIMIT = 256, LARGEST_PORT = 65535 };

struct config_context config_context_of_file(struct arena *arena, const char *path)
{
    size_t length = (size_t)(text_base_name(path) - path);
    return (struct config_context){arena, length ? arena_text_part(arena, path, length) : "./"};
}

struct error *node_expect(const struct node *node, enum node_type type)
{
    static const char *const names[] = {"nothing", "a single value", "a list", "keys with values"};
    if (node->type == type)
        return NULL;
    return node_error(node, "expected %s, found %s", names[type], names[node->type]);
}

struct error *node_choose(const struct node *node, const char *const *choices, int *out)
{
    SCOPED(arena_release) struct arena scratch = {0};
    TRY(node_expect(node, NODE_SCALAR));
    return node_blame(
        node, flag_parse_choice(&scratch, &(struct flag){.choices = choices}, node->text, out));
}

/* Adds the supported keys to `known`, as far as it gets. */
static const struct field *find_field(struct arena *arena, const struct field *table,
                                      const char *key, size_t *offset, text_vector *known)
{
    for (const struct field *field = table; field->key || field->included; field++) {
        const struct field *found = text_equal(field->key, key) ? field : NULL;
        if (field->included)
            found = find_field(arena, field->included, key, offset, known);
        if (found) {
            *offset += field->offset;
            return found;
        }
        if (field->read)
            VECTOR_PUSH(arena, known, field->key);
    }
    return NULL;
}

static struct error *unknown_key(struct arena *arena, const struct node *key,
                                 const text_vector *known)
{
    /* Without its space, "password:hunter2" is one key. */
    int length = (int)strcspn(key->text, ":= ");
    if (key->text[length])
        return node_error(key, "write a colon and a space after '%.*s'", length, key->text);
    const char *suggestion = text_suggest(key->text, known->items, known->count);
    if (suggestion)
        return node_error(key, "unknown key '%s'; did you mean '%s'?", key->text, suggestion);
    return node_error(key, "unknown key '%s'; the keys here are %s", key->text,
                      text_join(arena, known->items, known->count, ", "));
}

struct error *fields_read(const struct config_context *context, const struct node *mapping,
                          const struct field *table, void *object)
{
    SCOPED(arena_release) struct arena scratch = {0};
    if (mapping->type != NODE_NULL)
        TRY(node_expect(mapping, NODE_MAPPING));
    for (size_t i = 0; i < mapping->items.count; i += 2) {
        const struct node *key = mapping->items.items[i], *value = mapping->items.items[i + 1];
        size_t offset = 0;
        text_vector known = {0};
        const struct field *field = find_field(&scratch, table, key->text, &offset, &known);
        if (!field)
            return unknown_key(&scratch, key, &known);
        if (value->type == NODE_NULL)
            continue;
        if (!field->read)
            return node_error(key, "'%s' is not supported", key->text);
        void *place = (char *)object + offset;
        TRY(field->is_list ? fields_read_each(context, value, field->read, place)
                           : field->read(context, value, place));
    }
    return NULL;
}

struct error *fields_read_each(const struct config_context *context, const struct node *list,
                               field_reader *read, void *field)
{
    if (list->type != NODE_LIST)
        return list->type == NODE_NULL ? NULL : read(context, list, field);
    for (size_t i = 0; i < list->items.count; i++)
        if (list->items.items[i]->type != NODE_NULL)
            TRY(read(context, list->items.items[i], field));
    return NULL;
}

struct error *field_ignore(const struct config_context *context, const struct node *node,
                           void *field)
{
    (void)context, (void)node, (void)field;
    return NULL;
}

struct error *field_read_text(const struct config_context *context, const struct node *node,
                              void *field)
{
    (void)context;
    TRY(node_expect(node, NODE_SCALAR));
    *(const char **)field = node->text;
    return NULL;
}

struct error *field_read_optional(const struct config_context *context, const struct node *node,
                                  void *field)
{
    TRY(node_expect(node, NODE_SCALAR));
    return *node->text ? field_read_text(context, node, field) : NULL;
}

struct error *field_read_path(const struct config_context *context, const struct node *node,
                              void *field)
{
    TRY(node_expect(node, NODE_SCALAR));
    const char *directory = *node->text == '/' ? "" : context->directory;
    if (*node->text)
        *(const char **)field = arena_printf(context->arena, "%s%s", directory, node->text);
    return NULL;
}

static struct error *append_text(const struct config_context *context, const struct node *node,
                                 void *field)
{
    TRY(node_expect(node, NODE_SCALAR));
    VECTOR_PUSH(context->arena, (text_vector *)field, node->text);
    return NULL;
}

struct error *field_read_texts(const struct config_context *context, const struct node *node,
                               void *field)
{
    return fields_read_each(context, node, append_text, field);
}

struct error *field_read_bool(const struct config_context *context, const struct node *node,
                              void *field)
{
    TRY(node_expect(node, NODE_SCALAR));
    SCOPED(error_release)
    struct error *error = flag_parse_bool(context->arena, NULL, node->text, field);
    return error || !*node->text ? node_error(node, "'%s' is neither true nor false", node->text)
                                 : NULL;
}

struct error *field_read_count(const struct config_context *context, const struct node *node,
                               void *field)
{
    (void)context;
    TRY(node_expect(node, NODE_SCALAR));
    return node_blame(node, count_parse(node->text, field));
}

struct error *field_read_port(const struct config_context *context, const struct node *node,
                              void *field)
{
    int64_t port;
    TRY(field_read_count(context, node, &port));
    if (port < 1 || port > LARGEST_PORT)
        return node_error(node, "a port is a number from 1 to %d", LARGEST_PORT);
    *(const char **)field = arena_printf(context->arena, "%d", (int)port);
    return NULL;
}

struct error *period_check(int64_t duration_ns)
{
    if (duration_ns < MILLISECOND_NS || duration_ns > 365 * DAY_NS)
        return error_new(ERROR_USAGE, "the duration is outside the limits of 1ms and 1y");
    return NULL;
}

struct error *field_read_period(const struct config_context *context, const struct node *node,
                                void *field)
{
    (void)context;
    int64_t duration_ns;
    TRY(node_expect(node, NODE_SCALAR));
    TRY(node_blame(node, duration_parse(node->text, &duration_ns)));
    if (!duration_ns)
        return NULL;
    *(int64_t *)field = duration_ns;
    return node_blame(node, period_check(duration_ns));
}

struct error *period_or_off_parse(const char *text, int64_t *out_ns)
{
    int64_t duration_ns = 0;
    if (strcasecmp(text, "off") != 0 && strcasecmp(text, "false") != 0)
        TRY(duration_parse(text, &duration_ns));
    *out_ns = duration_ns ?: PERIOD_OFF;
    return duration_ns ? period_check(duration_ns) : NULL;
}

struct error *field_read_period_or_off(const struct config_context *context,
                                       const struct node *node, void *field)
{
    (void)context;
    TRY(node_expect(node, NODE_SCALAR));
    return node_blame(node, period_or_off_parse(node->text, field));
}

struct error *field_read_labels(const struct config_context *context, const struct node *node,
                                void *field)
{
    TRY(node_expect(node, NODE_MAPPING));
    if (node->items.count / 2 > LABEL_LIMIT)
        return node_error(node, "there are more labels than the limit of %d", LABEL_LIMIT);
    for (size_t i = 0; i < node->items.count; i += 2) {
        const struct node *value = node->items.items[i + 1];
        if (value->type != NODE_NULL)
            TRY(node_expect(value, NODE_SCALAR));
        labels_set(context->arena, field, node->items.items[i]->text, value->text);
    }
    return NULL;
}
