/* `gate`: every signal of two sides to one decision. It never passes on data that are missing,
 * stale, too young or too coarse. */
#pragma once

#include "diff/scorecard.h"
#include "diff/side/side.h"

struct gate_request {
    const struct diff_options *options;
    const struct gate_options *gate;
    int64_t now_unix_ns;
};

/* Checks the options. Fails with ERROR_USAGE. */
MUST_USE struct error *gate_request_check(const struct gate_request *request);

/* The result lives as long as `arena` and the sides. */
MUST_USE struct error *gate_decide(struct arena *arena, struct side *const sides[2],
                                   const struct gate_request *request, struct scorecard *out);

/* The answer while a side is not there, for that reason. The newer side may be NULL too. */
struct scorecard gate_without_sides(struct arena *arena, const struct side *new,
                                    const char *reason);
