/* What one profile may cost. The sizes are defaults that flags change; the counts are fixed, so
 * that later code can rely on them. docs/limits.md lists them for users. */
#pragma once

#include "base/flags.h"

/* {0} means the default limits and no symbolization. */
struct parse_options {
    int64_t max_file_bytes;
    int64_t max_inflated_bytes;
    int64_t max_memory_bytes; /* for one parsed profile */
    const char *binary_path;  /* a file, or a directory of them, to name native frames from */
    bool demangle;
};

/* Fills a struct parse_options. */
extern const struct flag parse_flags[];

enum {
    MAX_STACK_DEPTH = 16384,
    MAX_METRIC_COUNT = 256,
    MAX_LABEL_COUNT = 256, /* on one sample */
    MAX_TEXT_BYTES = 1 << 20,
    MAX_COMPRESSION_LAYERS = 4,
};

/* `options`, or NULL, with the default for each limit that is 0. */
struct parse_options parse_options_resolve(const struct parse_options *options);

/* "WHAT the limit of SIZE; raise it with --FLAG". */
MUST_USE struct error *size_limit_error(const char *what, int64_t limit_bytes, const char *flag);
MUST_USE struct error *file_size_error(int64_t limit_bytes);

/* Fails with ERROR_TOO_LARGE if reading a file would take more memory than the options allow. */
MUST_USE struct error *parse_options_check_memory(const struct parse_options *options,
                                                  size_t needed_bytes);
