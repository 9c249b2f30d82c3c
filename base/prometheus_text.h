/* Prometheus's text format, read from targets and written for those who watch the collector. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

/* One line of a page. */
struct exposed_sample {
    const char *name; /* not NUL-terminated; the labels and the value follow it */
    size_t name_length;
};

/* Moves *cursor past the next line that is not a comment. False at the end of the text. Labels and
 * values are read on request, since few of a page's thousands of lines are wanted. */
bool exposition_next(const char **cursor, struct exposed_sample *out);

bool exposed_name_is(const struct exposed_sample *sample, const char *name);

/* NULL if absent. */
const char *exposed_label(struct arena *arena, const struct exposed_sample *sample,
                          const char *key);

/* NAN if the line is malformed. */
double exposed_value(const struct exposed_sample *sample);

/* These put pprof_diff_ before `name`. A name that ends in _total is a counter's. */
void exposition_add_family(struct buffer *out, const char *name, const char *help);

/* `labels` holds keys and values in turn, and ends with NULL; or is NULL. NAN adds nothing. */
void exposition_add_sample(struct buffer *out, const char *name, const char *const *labels,
                           double value);
