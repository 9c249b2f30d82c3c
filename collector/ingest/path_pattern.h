/* `import --pattern`: what a file's path says of the profile in it. The pattern stands for the end
 * of the path, as in "{service}/{release}/heap-{time}.txt"; docs/importing.md has the syntax. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

struct path_pattern;

/* Fails with ERROR_USAGE. */
MUST_USE struct error *path_pattern_compile(struct arena *arena, const char *text,
                                            struct path_pattern **out);

/* Whether it has a field of that name, such as "release". */
bool path_pattern_has(const struct path_pattern *pattern, const char *name);

struct path_facts {
    bool is_match;
    text_vector labels;   /* "key=value", the service, the release and the instance among them */
    int64_t time_unix_ns; /* or 0 */
};

/* Fails with ERROR_BAD_INPUT if the path fits in several ways, or holds an impossible time. */
MUST_USE struct error *path_pattern_read(struct arena *arena, struct path_pattern *pattern,
                                         const char *path, struct path_facts *out);
