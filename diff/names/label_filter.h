/* pprof's filters on sample labels. "key=a,b": some value of that key matches a pattern. "a,b":
 * every pattern matches some "key:value". "32kb", "4mb:", ":64kb" and "1ms:5ms" are ranges of
 * numbers. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

struct label_filter;

/* NULL text gives a NULL filter. */
MUST_USE struct error *label_filter_compile(struct arena *arena, const char *text,
                                            struct label_filter **out);

bool label_filter_matches(struct label_filter *filter, const struct stack_table *stack_table,
                          const struct site *site);

/* As regex_check() of its patterns. Accepts NULL. */
MUST_USE struct error *label_filter_check(const struct label_filter *filter);
