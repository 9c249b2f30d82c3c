/* pprof's filters on sample labels. "key=a,b": some value of that key matches a pattern. "a,b":
 * every pattern matches some "key:value". "32kb", "4mb:", ":64kb" and "1ms:5ms" are ranges of
 * numbers. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

struct tag_filter;

/* NULL text gives a NULL filter. */
MUST_USE struct error *tag_filter_compile(struct arena *arena, const char *text,
                                          struct tag_filter **out);

bool tag_filter_matches(struct tag_filter *filter, const struct catalog *catalog,
                        const struct site *site);

/* As regex_check() of its patterns. Accepts NULL. */
MUST_USE struct error *tag_filter_check(const struct tag_filter *filter);
