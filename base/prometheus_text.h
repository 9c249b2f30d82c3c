/* Prometheus's text format, read from targets and written for those who watch the collector. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

/* One line of a page. */
struct prometheus_sample {
    const char *name; /* not NUL-terminated; the labels and the value follow it */
    size_t name_length;
};

/* Moves *cursor past the next line that is not a comment. False at the end of the text. Labels and
 * values are read on request, since few of a page's thousands of lines are wanted. */
bool prometheus_next_sample(const char **cursor, struct prometheus_sample *out);

bool prometheus_sample_name_is(const struct prometheus_sample *sample, const char *name);

/* NULL if absent. */
const char *prometheus_sample_label(struct arena *arena, const struct prometheus_sample *sample,
                                    const char *key);

/* NAN if the line is malformed. */
double prometheus_sample_value(const struct prometheus_sample *sample);

/* These put pprof_diff_ before `name`. A name that ends in _total is a counter's. */
void prometheus_add_family(struct buffer *out, const char *name, const char *help);

/* `labels` holds keys and values in turn, and ends with NULL; or is NULL. NAN adds nothing. */
void prometheus_add_sample(struct buffer *out, const char *name, const char *const *labels,
                           double value);
