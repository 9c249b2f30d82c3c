/* What --budget says: 'REGEX=SIZE', or several of those in one flag. */
#pragma once

#include "diff/options.h"

struct budget {
    const char *text;    /* "REGEX=SIZE", to name it in a report */
    const char *pattern; /* for grouping_compile_pattern() */
    struct amount amount;
};
typedef VECTOR(struct budget) budget_list;

/* `texts` are the flags' values. Fails with ERROR_USAGE. Whether an amount fits a metric is for
 * amount_check() to say. */
MUST_USE struct error *budgets_parse(struct arena *arena, const text_vector *texts,
                                     budget_list *out);
