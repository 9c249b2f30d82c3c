/* `leaks` and `check --leaks`: what keeps growing within a process. */
#pragma once

#include "diff/rows/inputs.h"

/* A check also gets the rules of its gate. `fleet` looks for deaths itself. */
enum leaks_purpose { LEAKS_FOR_REPORT, LEAKS_FOR_CHECK, LEAKS_FOR_FLEET };

/* Unless a kind or metric is asked for, goroutines are judged beside the heap. RSS is judged where
 * a limit is known, or as the metric "rss". The verdict is LEAK exactly if the check fails. */
MUST_USE struct error *leaks_find(struct arena *arena, struct side *side,
                                  const struct diff_options *options, enum leaks_purpose purpose,
                                  struct leaks_result *out);

/* Cutting the newer side to a like age hides what it did later. Sets *out to a warning if it went
 * on growing, and otherwise to NULL. */
MUST_USE struct error *leaks_describe_unseen(const struct inputs *comparison, const char **out);
