/* Runs another program, found on PATH, without a shell. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct subprocess_call {
    const char *const *arguments; /* the program first; ends with NULL */
    const char *package;          /* the Debian package to suggest if it is missing, or NULL */
    struct bytes input;           /* its standard input */
    int64_t timeout_ns;           /* it is killed after this long */
    size_t max_output_bytes;
    bool kills_descendants; /* too. It then has a process group of its own, which Ctrl-C misses */
};

/* Adds the program's standard output to `out`. Any exit status but 0 is ERROR_IO with the start of
 * its standard error; a missing program is ERROR_UNSUPPORTED. Thread-safe. */
MUST_USE struct error *subprocess_run(const struct subprocess_call *call, struct buffer *out);
