/* One profile from one URL, now. */
#pragma once

#include "profile/parse.h"

/* `url` is completed as for `collect`: without a path it means /debug/pprof/heap. The profile's
 * kind follows the path where the content cannot tell. Errors name the URL, without its secrets. */
MUST_USE struct error *fetch_profile(struct arena *arena, const char *url,
                                     const struct parse_options *options, struct profile **out);

/* The URL without its password and secret parameters, for reports and logs. */
const char *url_redact(struct arena *arena, const char *url);
