#include "profile/v8_tree.h"

#include "base/text.h"
#include "profile/scanner.h"

static struct bytes member_bytes(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_string(value))
        return bytes_of("");
    return (struct bytes){(const uint8_t *)json_string_value(value), json_string_length(value)};
}

static uint32_t node_frame(struct builder *builder, const json_t *node)
{
    /* The older form has these fields on the node itself, and counts lines from 1. */
    const json_t *call = json_object_get(node, "callFrame");
    const json_t *fields = call ? call : node;
    json_int_t number = json_integer_value(json_object_get(fields, "lineNumber"));
    int64_t line = number < 0 || number > INT32_MAX ? 0 : number + (call != NULL);
    struct bytes name = member_bytes(fields, "functionName"), url = member_bytes(fields, "url");
    scan_text(&url, "file://");
    if (!name.size) {
        /* Rows are keyed by name, so this keeps one script's closures apart from another's. */
        const char *script = text_base_name((const char *)url.data);
        name = bytes_of(arena_printf(&builder->scratch, "(anonymous)%s%.*s", *script ? " " : "",
                                     (int)strcspn(script, "?#"), script));
    }
    return builder_frame(builder,
                         (struct frame){.function = builder_function(builder, name, url, line),
                                        .mapping = NO_INDEX,
                                        .line = line});
}

static struct error *node_add(struct builder *builder, struct v8_tree *tree, const json_t *json,
                              uint32_t parent)
{
    if (!json_is_object(json))
        return error_new(ERROR_BAD_INPUT, "a node of the call tree is not an object");
    VECTOR_PUSH(&builder->scratch, &tree->nodes,
                (struct v8_node){json, parent, node_frame(builder, json)});
    return builder_afford(builder, 0);
}

struct error *v8_tree_index(struct builder *builder, struct v8_tree *tree)
{
    for (size_t i = tree->ids.count; i < tree->nodes.count; i++) {
        json_int_t id = json_integer_value(json_object_get(tree->nodes.items[i].json, "id"));
        if (!id_table_add(&builder->scratch, &tree->ids, (uint64_t)id))
            return error_new(ERROR_BAD_INPUT, "duplicate node id %lld", id);
    }
    return NULL;
}

struct error *v8_tree_find(const struct v8_tree *tree, const json_t *id, uint32_t *out)
{
    *out = id_table_find(&tree->ids, (uint64_t)json_integer_value(id));
    if (*out == NO_INDEX)
        return error_new(ERROR_BAD_INPUT, "node %lld is not in the profile",
                         json_integer_value(id));
    return NULL;
}

static struct error *read_nested(struct builder *builder, const json_t *head, struct v8_tree *tree)
{
    TRY(node_add(builder, tree, head, NO_INDEX));
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const json_t *children = json_object_get(tree->nodes.items[i].json, "children");
        for (size_t j = 0; j < json_array_size(children); j++)
            TRY(node_add(builder, tree, json_array_get(children, j), i));
    }
    return NULL;
}

static struct error *read_listed(struct builder *builder, const json_t *list, struct v8_tree *tree)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        TRY(node_add(builder, tree, json_array_get(list, i), NO_INDEX));
    TRY(v8_tree_index(builder, tree));
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        struct v8_node *node = &tree->nodes.items[i];
        const json_t *parent = json_object_get(node->json, "parent");
        if (json_is_integer(parent))
            TRY(v8_tree_find(tree, parent, &node->parent));
        const json_t *children = json_object_get(node->json, "children");
        for (size_t j = 0; j < json_array_size(children); j++) {
            uint32_t child = 0;
            TRY(v8_tree_find(tree, json_array_get(children, j), &child));
            tree->nodes.items[child].parent = i;
        }
    }
    return NULL;
}

struct error *v8_tree_read(struct builder *builder, const json_t *document, struct v8_tree *out)
{
    const json_t *head = json_object_get(document, "head");
    const json_t *list = json_object_get(document, "nodes");
    *out = (struct v8_tree){0};
    if (head)
        return read_nested(builder, head, out);
    if (json_is_array(list))
        return read_listed(builder, list, out);
    return error_new(ERROR_BAD_INPUT,
                     "this JSON is no V8 profile: it lacks \"nodes\" and \"head\"");
}

struct error *v8_tree_add_site(struct builder *builder, const struct v8_tree *tree, uint32_t node,
                               const int64_t *values)
{
    for (size_t steps = 0; node != NO_INDEX; node = tree->nodes.items[node].parent) {
        const struct v8_node *at = &tree->nodes.items[node];
        if (steps++ == tree->nodes.count)
            return error_new(ERROR_BAD_INPUT, "the call tree has a cycle");
        if (at->parent != NO_INDEX || !text_equal(builder_frame_name(builder, at->frame), "(root)"))
            TRY(builder_push(builder, at->frame));
    }
    return builder_add_site(builder, values, NO_INDEX, 0);
}
