/* The rules behind findings, and how strongly a side matches each. */
#pragma once

#include "diff/rows/inputs.h"

struct finding_rule {
    const char *id;
    enum severity severity;
    bool is_for_each_subject; /* in another function, it is another finding */
    const char *advice;
};

struct rule_match {
    const struct finding_rule *rule;
    double score; /* 1 is the rule's threshold */
    const char *subject, *summary;
    double size; /* what the subject has, if the rule is about its share; or 0 */
};
typedef VECTOR(struct rule_match) rule_match_list;

/* Inputs of two sides; NULL where those lack the profile. */
struct evidence {
    const struct inputs *in_use, *allocated, *goroutines, *cpu, *lock_delay;
};

/* Where a rule matches in more than one profile, its strongest match comes first. */
void finding_rules_search(struct arena *arena, const struct evidence *evidence,
                          rule_match_list out[2]);
