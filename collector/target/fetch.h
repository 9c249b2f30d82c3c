/* One profile from one URL, now. */
#pragma once

#include "base/url.h"
#include "profile/parse.h"

/* `url` is completed as for `collect`: without a path it means /debug/pprof/heap. The profile's
 * kind follows the path where the content cannot tell. Errors name the URL, through url_redact().
 */
MUST_USE struct error *fetch_profile(struct arena *arena, const char *url,
                                     const struct parse_options *options, struct profile **out);
