/* Where `source` looks for text, and what it shows. */
#pragma once

#include "diff/result.h"

struct source_options {
    text_vector source_paths, trim_paths;
    bool disassemble;

    /* Set by the caller, not by flags. */
    bool is_confined;  /* for the server: only files under source_paths may be read */
    int64_t top_count; /* of functions; 0 is all */
    const struct side_summary *sides; /* of the stacks, for the report's heading; or NULL */
};
