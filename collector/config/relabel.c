#include "collector/config/relabel.h"

#include "base/text.h"
#include "embedded/preset.h"

#include <ctype.h>
#include <inttypes.h>
#include <nettle/macros.h>
#include <nettle/md5.h>
#include <nettle/version.h>

enum { VALUE_LIMIT_BYTES = MIB, LABEL_LIMIT = 4096 };

static struct error *read_action(const struct config_context *context, const struct node *node,
                                 void *field)
{
    static const char *const names[] = {"replace",   "keep",      "drop",      "keepequal",
                                        "dropequal", "lowercase", "uppercase", "hashmod",
                                        "labelmap",  "labeldrop", "labelkeep", NULL};
    (void)context;
    int position;
    TRY(node_choose(node, names, &position));
    *(enum relabel_action *)field = (enum relabel_action)position;
    return NULL;
}

static struct error *read_regex(const struct config_context *context, const struct node *node,
                                void *field)
{
    TRY(node_expect(node, NODE_SCALAR));
    return node_blame(node, regex_compile(context->arena, node->text, REGEX_WHOLE, field));
}

static struct error *read_rule(const struct config_context *context, const struct node *node,
                               void *field)
{
#define FIELD(name) offsetof(struct relabel_rule, name)
    static const struct field table[] = {
        {"action", read_action, FIELD(action)},
        {"source_labels", field_read_texts, FIELD(source_labels)},
        {"separator", field_read_text, FIELD(separator)},
        {"regex", read_regex, FIELD(regex)},
        {"target_label", field_read_optional, FIELD(target_label)},
        {"replacement", field_read_text, FIELD(replacement)},
        {"modulus", field_read_count, FIELD(modulus)},
        {0},
    };
    struct relabel_rule rule = {.separator = ";", .replacement = "$1"};
    TRY(fields_read(context, node, table, &rule));
    if (!rule.regex)
        TRY(regex_compile(context->arena, "(.*)", REGEX_WHOLE, &rule.regex));
    bool needs_target = rule.action != RELABEL_KEEP && rule.action != RELABEL_DROP &&
                        rule.action < RELABEL_LABEL_MAP;
    if (needs_target && !rule.target_label)
        return node_error(node, "this rule needs a target_label");
    if (rule.action == RELABEL_HASH_MODULO && !rule.modulus)
        return node_error(node, "hashmod needs a modulus");
    VECTOR_PUSH(context->arena, (relabel_rules *)field, rule);
    return NULL;
}

struct error *relabel_read_rules(const struct config_context *context, const struct node *node,
                                 void *field)
{
    return fields_read_each(context, node, read_rule, field);
}

static struct error *add_preset(const struct config_context *context, enum preset_file file,
                                void *field)
{
    const struct node *rules;
    TRY(tree_parse_yaml(context->arena, preset_files[file].text, &rules));
    return relabel_read_rules(context, rules, field);
}

static struct error *read_preset(const struct config_context *context, const struct node *node,
                                 void *field)
{
    static const char *const names[] = {"parca", "grafana", NULL};
    static const enum preset_file files[] = {PRESET_PARCA_YAML, PRESET_GRAFANA_YAML};
    int position;
    TRY(node_choose(node, names, &position));
    TRY(add_preset(context, PRESET_POD_NAMES_YAML, field));
    return add_preset(context, files[position], field);
}

struct error *relabel_read_presets(const struct config_context *context, const struct node *node,
                                   void *field)
{
    return fields_read_each(context, node, read_preset, field);
}

static const char *join_sources(struct arena *arena, const struct relabel_rule *rule,
                                const label_list *labels)
{
    if (rule->source_labels.count == 1)
        return labels_get(labels, rule->source_labels.items[0]);
    const char **values = ARENA_ARRAY(arena, const char *, rule->source_labels.count);
    for (size_t i = 0; i < rule->source_labels.count; i++)
        values[i] = labels_get(labels, rule->source_labels.items[i]);
    return text_join(arena, values, rule->source_labels.count, rule->separator);
}

static const char *expand(struct arena *arena, const struct relabel_rule *rule, const char *matched,
                          const char *template)
{
    SCOPED(buffer_release) struct buffer text = {0};
    regex_expand(rule->regex, matched, template, &text);
    return arena_text(arena, buffer_text(&text));
}

static const char *change_case(struct arena *arena, const char *text, int (*change)(int))
{
    char *changed = arena_text(arena, text);
    for (char *letter = changed; *letter; letter++)
        *letter = (char)change((unsigned char)*letter);
    return changed;
}

/* The last eight bytes of the MD5, so that targets fall into the same shards as in Prometheus. */
static const char *hash_modulo(struct arena *arena, const char *text, int64_t modulus)
{
    struct md5_ctx md5;
    uint8_t digest[MD5_DIGEST_SIZE];
    md5_init(&md5);
    md5_update(&md5, strlen(text), (const uint8_t *)text);
#if NETTLE_VERSION_MAJOR >= 4
    md5_digest(&md5, digest);
#else
    md5_digest(&md5, sizeof digest, digest);
#endif
    uint64_t number = READ_UINT64(digest + sizeof digest - sizeof number);
    return arena_printf(arena, "%" PRIu64, number % (uint64_t)modulus);
}

/* The actions that look at names, and not at source_labels. */
static void apply_to_names(struct arena *arena, const struct relabel_rule *rule, label_list *labels)
{
    label_list before = {
        .items = arena_copy(arena, labels->items, labels->count * sizeof *labels->items),
        .count = labels->count};
    labels_sort(&before);
    for (size_t i = 0; i < before.count; i++) {
        const struct label *label = &before.items[i];
        bool is_match = regex_matches(rule->regex, label->key);
        if (rule->action != RELABEL_LABEL_MAP) {
            if (is_match == (rule->action == RELABEL_LABEL_DROP))
                labels_set(arena, labels, label->key, "");
        } else if (is_match) {
            const char *key = expand(arena, rule, label->key, rule->replacement);
            labels_set(arena, labels, key, *key ? label->text : "");
        }
    }
}

/* False drops the target. */
static bool apply(struct arena *arena, const struct relabel_rule *rule, const char *input,
                  label_list *labels)
{
    const char *key = rule->target_label;
    switch (rule->action) {
    case RELABEL_KEEP:
    case RELABEL_DROP:
        return regex_matches(rule->regex, input) == (rule->action == RELABEL_KEEP);
    case RELABEL_KEEP_EQUAL:
    case RELABEL_DROP_EQUAL:
        return text_equal(input, labels_get(labels, key)) == (rule->action == RELABEL_KEEP_EQUAL);
    case RELABEL_REPLACE:
        if (regex_matches(rule->regex, input) && *(key = expand(arena, rule, input, key)))
            labels_set(arena, labels, key, expand(arena, rule, input, rule->replacement));
        break;
    case RELABEL_LOWERCASE:
    case RELABEL_UPPERCASE:
        labels_set(
            arena, labels, key,
            change_case(arena, input, rule->action == RELABEL_LOWERCASE ? tolower : toupper));
        break;
    case RELABEL_HASH_MODULO:
        labels_set(arena, labels, key, hash_modulo(arena, input, rule->modulus));
        break;
    case RELABEL_LABEL_MAP:
    case RELABEL_LABEL_DROP:
    case RELABEL_LABEL_KEEP:
        apply_to_names(arena, rule, labels);
        break;
    }
    return true;
}

struct error *relabel(struct arena *arena, const relabel_rules *rules, label_list *labels,
                      bool *out_is_kept)
{
    *out_is_kept = true;
    for (size_t i = 0; i < rules->count && *out_is_kept; i++) {
        const struct relabel_rule *rule = &rules->items[i];
        const char *input = join_sources(arena, rule, labels);
        if (strlen(input) > VALUE_LIMIT_BYTES || labels->count > LABEL_LIMIT)
            return error_new(ERROR_TOO_LARGE,
                             "relabeling passes the limit of %d labels or 1 MiB of text",
                             LABEL_LIMIT);
        *out_is_kept = apply(arena, rule, input, labels);
        TRY(regex_check(rule->regex));
    }
    return NULL;
}
