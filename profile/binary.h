/* An executable or a shared library, read through libdw: which calls are at an address. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

struct binary;

/* Strings live until the binary is closed, and are never NULL. */
struct source_call {
    const char *function, *file;
    int64_t line, start_line;
};

typedef VECTOR(struct source_call) source_call_vector;

/* *out is allocated in `arena`, and must be closed. Separate debug files are found as gdb finds
 * them. Fails with ERROR_BAD_INPUT, ERROR_NOT_FOUND, or ERROR_UNSUPPORTED without libdw. */
MUST_USE struct error *binary_open(struct arena *arena, const char *path, struct binary **out);

/* For SCOPED. Accepts NULL. */
void binary_close(struct binary **binary);

/* In hexadecimal; empty if it has none. */
const char *binary_build_id(const struct binary *binary);

/* The calls at an address of the profiled process, outermost first: a function, then what was
 * inlined into it. None if the address is unknown. `mapping` may be NULL. Valid until the next
 * call. */
source_call_vector binary_calls_at(struct binary *binary, const struct mapping *mapping,
                                   uint64_t address);
