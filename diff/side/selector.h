/* The text of a stored side, `[SERVICE@][TARGET][{MATCHERS}]`, taken apart. */
#pragma once

#include "base/regex.h"
#include "store/store.h"

struct matcher {
    const char *key, *value;
    struct regex *pattern; /* for =~ and !~ */
    bool is_negated;
};

/* What a target is by its spelling alone. */
enum target_form {
    TARGET_OPEN, /* a release, a snapshot's number, a window or a service: the store decides */
    TARGET_CURRENT,
    TARGET_PREVIOUS,
    TARGET_LATEST,
    TARGET_RELEASE,  /* after "release:" */
    TARGET_SNAPSHOT, /* after "snap:" */
};

/* Any form but TARGET_OPEN wins over a path or a release of that name. */
enum target_form target_form_of(const char *text);

struct selector {
    const char *service; /* or NULL */
    enum target_form form;
    const char *target;        /* without the prefix of its form */
    const char *matchers_text; /* with its braces; or "" */
    VECTOR(struct matcher) matchers;
};

/* Fails with ERROR_USAGE. */
MUST_USE struct error *selector_parse(struct arena *arena, const char *text, struct selector *out);

/* NULL if it lacks that label. */
const char *series_label(const struct series *series, const char *key);

/* Beside its labels a process has `service`, `release`, `instance` and `process`. A label that it
 * lacks is empty, as in Prometheus. */
bool selector_matches(const struct selector *selector, const struct series *series);
