/* Private to `source`: where on this machine a file that a profile names may be. */
#pragma once

#include "request/source_options.h"

struct source_candidate {
    const char *path;
    bool is_guess; /* only the end of its path agrees, so its content must agree too */
};
typedef VECTOR(struct source_candidate) source_candidates;

/* The regular files that may be `file`, the likeliest first. With options->is_confined, all lie
 * under a source path, whatever links or ".." lead to. */
source_candidates source_search(struct arena *arena, const struct source_options *options,
                                const char *file);
