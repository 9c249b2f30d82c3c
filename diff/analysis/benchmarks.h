/* Allocation profiles that `go test -bench` wrote. Their total says little: a large benchmark hides
 * a small one, an added one reads as growth, and every value is a multiple of an iteration count
 * that the profile does not state. */
#pragma once

#include "diff/rows/inputs.h"

struct benchmark {
    const char *name;
    double base, new;
    bool may_differ_in_iterations;
};

struct benchmark_set {
    VECTOR(struct benchmark) benchmarks; /* by name */
    struct benchmark goroutines; /* that benchmarks started, whose stacks do not say which */
};

/* Has no benchmarks for other profiles. */
struct benchmark_set benchmarks_find(const struct inputs *inputs);

/* A sentence that sends the user to benchstat, or NULL if the iteration counts look equal. */
const char *benchmarks_describe_iterations(struct arena *arena, const struct benchmark_set *set);
