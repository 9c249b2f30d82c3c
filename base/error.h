/* A function that can fail returns `struct error *`; NULL is success. Each layer adds what only it
 * knows, and the outermost prints the chain once. Callers branch on the kind, never on the text. */
#pragma once

#include "base/common.h"

enum error_kind {
    ERROR_USAGE,       /* the request makes no sense */
    ERROR_BAD_INPUT,   /* a file or a reply is not what it should be */
    ERROR_TOO_LARGE,   /* past a stated limit; the message holds the word "limit" */
    ERROR_NOT_FOUND,   /* no such file, store, release or snapshot */
    ERROR_IO,          /* the disk, the network or the store failed */
    ERROR_BUSY,        /* worth trying again later */
    ERROR_TIMEOUT,     /* a deadline passed */
    ERROR_UNSUPPORTED, /* this build, engine or machine cannot do it */
};

struct error {
    enum error_kind kind;
    char *message; /* may hold any bytes of the input: escape it on output */
};

MUST_USE PRINTF(2, 3) struct error *error_new(enum error_kind kind, const char *format, ...)
    __attribute__((returns_nonnull));

/* "FORMAT: strerror(errno)", as ERROR_NOT_FOUND for ENOENT and otherwise as ERROR_IO. */
MUST_USE PRINTF(1, 2) struct error *error_from_errno(const char *format, ...)
    __attribute__((returns_nonnull));

/* Puts "FORMAT: " in front of the message, and returns the same error. */
MUST_USE PRINTF(2, 3) struct error *error_wrap(struct error *error, const char *format, ...)
    __attribute__((returns_nonnull));

/* Accepts NULL. */
void error_free(struct error *error);

/* For SCOPED. */
void error_release(struct error **error);

#define TRY(call)                    \
    do {                             \
        struct error *try_ = (call); \
        if (try_)                    \
            return try_;             \
    } while (0)

#define TRY_WRAP(call, ...)                       \
    do {                                          \
        struct error *try_ = (call);              \
        if (try_)                                 \
            return error_wrap(try_, __VA_ARGS__); \
    } while (0)
