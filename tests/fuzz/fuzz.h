/* What every libFuzzer target includes. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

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
