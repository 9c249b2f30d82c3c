/* Prometheus's relabel rules, which choose among discovered targets and rewrite their labels. */
#pragma once

#include "base/regex.h"
#include "collector/config/fields.h"

enum relabel_action {
    RELABEL_REPLACE,
    RELABEL_KEEP,
    RELABEL_DROP,
    RELABEL_KEEP_EQUAL,
    RELABEL_DROP_EQUAL,
    RELABEL_LOWERCASE,
    RELABEL_UPPERCASE,
    RELABEL_HASH_MODULO,
    RELABEL_LABEL_MAP,
    RELABEL_LABEL_DROP,
    RELABEL_LABEL_KEEP,
};

struct relabel_rule {
    enum relabel_action action;
    text_vector source_labels;
    const char *separator, *target_label, *replacement;
    struct regex *regex;
    int64_t modulus;
};
typedef VECTOR(struct relabel_rule) relabel_rules;

/* These add to a relabel_rules: a list of rules, and a list of the names of built-in ones. */
field_reader relabel_read_rules, relabel_read_presets;

/* Rules are for one thread at a time. Fails with ERROR_TOO_LARGE if one runs into a limit. */
MUST_USE struct error *relabel(struct arena *arena, const relabel_rules *rules, label_list *labels,
                               bool *out_is_kept);
