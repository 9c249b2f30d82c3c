/* The text of a stored side, `[SERVICE@][TARGET][{MATCHERS}]`, taken apart. */
#pragma once

#include "base/regex.h"
#include "store/store.h"

struct matcher {
    const char *key, *value;
    struct regex *pattern; /* for =~ and !~ */
    bool is_negated;
};

struct selector {
    const char *service;       /* or NULL */
    const char *target;        /* may be "" */
    const char *matchers_text; /* with its braces; or "" */
    VECTOR(struct matcher) matchers;
};

/* Fails with ERROR_USAGE. */
MUST_USE struct error *selector_parse(struct arena *arena, const char *text, struct selector *out);

/* Beside its labels a process has `service`, `release`, `instance` and `process`. A label that it
 * lacks is empty, as in Prometheus. */
bool selector_matches(const struct selector *selector, const struct series *series);

/* Whether it is one of the words that win over any path or release. */
bool selector_is_keyword(const char *text);
