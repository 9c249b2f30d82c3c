/* Built from libyaml's events and not by its loader, so that deep nesting is refused as soon as it
 * is met. An alias shares its anchor's node; the weights bound what a walk of the tree can cost. */
#include "collector/config/tree.h"

#include "base/json.h"
#include "base/map.h"
#include "base/text.h"

#include <yaml.h>

enum { DEPTH_LIMIT = 64, WEIGHT_LIMIT = 1000000 };

struct loader {
    struct arena *arena;
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event;
    struct interner anchor_names;
    VECTOR(const struct node *) anchors;
};

const struct node *node_get(const struct node *mapping, const char *key)
{
    static const struct node absent = {.type = NODE_NULL, .text = ""};
    for (size_t i = 0; mapping->type == NODE_MAPPING && i < mapping->items.count; i += 2)
        if (text_equal(mapping->items.items[i]->text, key))
            return mapping->items.items[i + 1];
    return &absent;
}

struct error *node_blame(const struct node *node, struct error *error)
{
    return error && node->line ? error_wrap(error, "line %zu", node->line) : error;
}

struct error *node_error(const struct node *node, const char *format, ...)
{
    SCOPED(buffer_release) struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return node_blame(node, error_new(ERROR_BAD_INPUT, "%s", buffer_text(&text)));
}

static struct node *node_new(struct arena *arena, enum node_type type, size_t line)
{
    struct node *node = ARENA_NEW(arena, struct node);
    *node = (struct node){.type = type, .line = line, .text = "", .weight = 1};
    return node;
}

static struct error *node_append(struct arena *arena, struct node *parent, const struct node *child)
{
    VECTOR_PUSH(arena, &parent->items, child);
    parent->weight += child->weight;
    if (parent->weight > WEIGHT_LIMIT)
        return error_new(ERROR_TOO_LARGE, "there are more values than the limit of %d",
                         WEIGHT_LIMIT);
    return NULL;
}

static struct error *check_depth(int depth)
{
    if (depth > DEPTH_LIMIT)
        return error_new(ERROR_TOO_LARGE, "values nest deeper than the limit of %d", DEPTH_LIMIT);
    return NULL;
}

static struct error *next_event(struct loader *loader)
{
    yaml_event_delete(&loader->event);
    const yaml_parser_t *parser = &loader->parser;
    const char *text = loader->text;
    if (yaml_parser_parse(&loader->parser, &loader->event))
        return NULL;
    size_t line = parser->problem_mark.line + 1, offset = parser->problem_offset;
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < offset && text[i]; i++)
        line += text[i] == '\n';
    const char *problem = parser->problem ? parser->problem : "out of memory";
    bool is_tab = strstr(problem, "tab") || (strstr(problem, "cannot start") && strchr(text, '\t'));
    return error_new(ERROR_BAD_INPUT, "line %zu: bad YAML: %s%s", line, problem,
                     is_tab ? "; indent with spaces, not tabs" : "");
}

static void add_anchor(struct loader *loader, const char *name, const struct node *node)
{
    uint32_t index = interner_add_text(loader->arena, &loader->anchor_names, name);
    if (index == loader->anchors.count)
        VECTOR_PUSH(loader->arena, &loader->anchors, node);
    loader->anchors.items[index] = node;
}

static struct error *add_pair(struct arena *arena, struct interner *keys, struct node *mapping,
                              const struct node *const pair[2], bool may_repeat)
{
    if (pair[0]->type != NODE_SCALAR)
        return node_error(pair[0], "a key must be text");
    size_t count = keys->keys.count;
    if (interner_add_text(arena, keys, pair[0]->text) < count)
        return may_repeat ? NULL : node_error(pair[0], "'%s' is given twice", pair[0]->text);
    VECTOR_PUSH(arena, &mapping->items, pair[0]);
    VECTOR_PUSH(arena, &mapping->items, pair[1]);
    return NULL;
}

/* Checks the keys, and replaces `<<` by those pairs of its mappings that are not there already. */
static struct error *settle_mapping(struct arena *arena, struct node *mapping)
{
    struct node given = *mapping;
    struct interner keys = {0};
    mapping->items = (__typeof__(mapping->items)){0};
    for (size_t i = 0; i < given.items.count; i += 2)
        if (!text_equal(given.items.items[i]->text, "<<"))
            TRY(add_pair(arena, &keys, mapping, &given.items.items[i], false));
    const struct node *merged = node_get(&given, "<<");
    bool is_list = merged->type == NODE_LIST;
    for (size_t i = 0; i < (is_list ? merged->items.count : merged->type != NODE_NULL); i++) {
        const struct node *from = is_list ? merged->items.items[i] : merged;
        if (from->type != NODE_MAPPING)
            return node_error(merged, "only mappings can be merged with <<");
        for (size_t j = 0; j < from->items.count; j += 2)
            TRY(add_pair(arena, &keys, mapping, &from->items.items[j], true));
    }
    return NULL;
}

static struct error *load_scalar(struct loader *loader, struct node *node)
{
    const yaml_event_t *event = &loader->event;
    const char *text = (const char *)event->data.scalar.value;
    if (strlen(text) != event->data.scalar.length)
        return node_error(node, "a value holds a NUL");
    bool is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (!*text || text_equal(text, "~") || text_equal(text, "null"));
    node->type = is_null ? NODE_NULL : NODE_SCALAR;
    node->text = is_null ? "" : arena_text(loader->arena, text);
    return NULL;
}

/* Reads the node that begins with the current event, and stops at its last event. */
static struct error *load_node(struct loader *loader, int depth, const struct node **out)
{
    TRY(check_depth(depth));
    const yaml_event_t *event = &loader->event;
    struct node *node = node_new(loader->arena, NODE_LIST, event->start_mark.line + 1);
    /* Every event that can have an anchor has it as its first field. */
    const char *anchor = arena_text(loader->arena, (const char *)event->data.alias.anchor);
    if (event->type == YAML_ALIAS_EVENT) {
        uint32_t index = interner_find_text(&loader->anchor_names, anchor);
        if (index == NO_INDEX)
            return node_error(node, "an alias has no anchor; quote a value that starts with *");
        *out = loader->anchors.items[index];
        return NULL;
    }
    if (event->type == YAML_SCALAR_EVENT) {
        TRY(load_scalar(loader, node));
    } else {
        node->type = event->type == YAML_MAPPING_START_EVENT ? NODE_MAPPING : NODE_LIST;
        for (;;) {
            TRY(next_event(loader));
            if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
                break;
            const struct node *child;
            TRY(load_node(loader, depth + 1, &child));
            TRY(node_append(loader->arena, node, child));
        }
    }
    if (node->type == NODE_MAPPING)
        TRY(settle_mapping(loader->arena, node));
    if (anchor)
        add_anchor(loader, anchor, node);
    *out = node;
    return NULL;
}

static void loader_release(struct loader *loader)
{
    yaml_event_delete(&loader->event);
    yaml_parser_delete(&loader->parser);
}

/* Text that was copied from a web page has no-break spaces where YAML needs plain ones. */
static const char *plain_spaces(struct arena *arena, const char *text)
{
    static const char no_break[] = "\xc2\xa0";
    if (!strstr(text, no_break))
        return text;
    char *plain = ARENA_ARRAY(arena, char, strlen(text) + 1);
    for (char *to = plain; *text; to++) {
        bool is_syntax =
            text_starts_with(text, no_break) && (to == plain || strchr("\n :-", to[-1]));
        *to = is_syntax ? ' ' : *text;
        text += is_syntax ? strlen(no_break) : 1;
    }
    return plain;
}

struct error *tree_parse_yaml(struct arena *arena, const char *text, const struct node **out)
{
    text = plain_spaces(arena, text);
    SCOPED(loader_release) struct loader loader = {.arena = arena, .text = text};
    if (!yaml_parser_initialize(&loader.parser))
        memory_exhausted();
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)text, strlen(text));
    *out = node_new(arena, NODE_NULL, 1);
    while (loader.event.type != YAML_STREAM_END_EVENT) {
        bool is_at_root = loader.event.type == YAML_DOCUMENT_START_EVENT;
        TRY(next_event(&loader));
        if (!is_at_root)
            continue;
        const struct node *root;
        TRY(load_node(&loader, 0, &root));
        if (root->type != NODE_NULL && (*out)->type != NODE_NULL)
            return node_error(root, "a second document begins here, and only one is read");
        *out = root->type == NODE_NULL ? *out : root;
    }
    return NULL;
}

static struct error *convert_json(struct arena *arena, json_t *value, int depth,
                                  const struct node **out)
{
    TRY(check_depth(depth));
    struct node *node = node_new(arena, json_is_null(value) ? NODE_NULL : NODE_SCALAR, 0);
    const struct node *child;
    json_t *member;
    if (json_is_array(value)) {
        node->type = NODE_LIST;
        for (size_t i = 0; (member = json_array_get(value, i)); i++) {
            TRY(convert_json(arena, member, depth + 1, &child));
            TRY(node_append(arena, node, child));
        }
    } else if (json_is_object(value)) {
        node->type = NODE_MAPPING;
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
            struct node *key = node_new(arena, NODE_SCALAR, 0);
            key->text = arena_text(arena, json_object_iter_key(at));
            TRY(convert_json(arena, json_object_iter_value(at), depth + 1, &child));
            TRY(node_append(arena, node, key));
            TRY(node_append(arena, node, child));
        }
    } else if (json_is_string(value)) {
        node->text = arena_text(arena, json_string_value(value));
    } else if (json_is_boolean(value)) {
        node->text = json_is_true(value) ? "true" : "false";
    }
    *out = node;
    return NULL;
}

/* Valid JSON with its numbers in quotes. jansson keeps only a number's value, and release 1.10 is
 * not release 1.1. */
static void quote_numbers(const char *json, struct buffer *out)
{
    for (bool is_in_string = false; *json;) {
        bool is_number = !is_in_string && strchr("-0123456789", *json);
        size_t length = is_number ? strspn(json, "+-.0123456789eE") : *json == '\\' ? 2 : 1;
        is_in_string ^= *json == '"';
        buffer_repeat(out, '"', is_number);
        buffer_add(out, json, length);
        buffer_repeat(out, '"', is_number);
        json += length;
    }
}

struct error *tree_parse_json(struct arena *arena, struct bytes text, const struct node **out)
{
    SCOPED(json_release) json_t *value = NULL;
    SCOPED(buffer_release) struct buffer quoted = {0};
    text = text_decode(arena, text);
    TRY(json_parse(text, &value));
    json_release(&value);
    quote_numbers((const char *)text.data, &quoted);
    TRY(json_parse(buffer_bytes(&quoted), &value));
    return convert_json(arena, value, 0, out);
}
