/* One file as a side: a profile, or a saved baseline. The content decides which. */
#pragma once

#include "diff/side.h"
#include "profile/parse.h"

/* `path` may be "-" or a pipe, which is read once. Errors name it. */
MUST_USE struct error *file_side_open(struct arena *arena, const char *selector, const char *path,
                                      const struct parse_options *options, struct side *out);
