/* What every libFuzzer target includes. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Stops the fuzzer, which keeps the input. */
#define REQUIRE(condition)                                                            \
    do {                                                                              \
        if (!(condition)) {                                                           \
            fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition); \
            abort();                                                                  \
        }                                                                             \
    } while (0)

/* Frees the error. A refusal is fine as long as it says something. */
static inline bool succeeds(struct error *error)
{
    bool is_success = !error;
    REQUIRE(is_success || *error->message);
    error_free(error);
    return is_success;
}

/* For a parser that takes a path. Each call replaces the content of the same file. */
static inline const char *memory_file(struct arena *arena, const void *data, size_t size)
{
    static int file = -1;
    if (file < 0)
        file = memfd_create("input", 0);
    REQUIRE(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    return arena_printf(arena, "/proc/self/fd/%d", file);
}
