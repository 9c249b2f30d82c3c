/* What a function's name says about it. The rules are Go's, with a few for C++, Rust, Java and
 * Node. */
#pragma once

#include "base/arena.h"

enum symbol_class {
    SYMBOL_STANDARD = 1, /* the language's own library */
    SYMBOL_RUNTIME = 2,  /* of that, the part that nobody calls on purpose */
    SYMBOL_PROFILER = 4,
    SYMBOL_INIT = 8,        /* runs before main */
    SYMBOL_REFLECTION = 16, /* or JSON */
    SYMBOL_REGEXP_COMPILE = 32,
    SYMBOL_ENTRY = 64, /* to a native allocator or profiler, so that its callees own nothing */
};

uint8_t symbol_classes(const char *name);

/* Those of every function in a shared library. */
uint8_t library_classes(const char *path);

/* The length of a Go name's package: up to the first dot after the last slash, looking only before
 * any bracket. 0 if it has none. */
size_t symbol_package_length(const char *name);

/* The length of the repository at the start of a package path: "github.com/owner/name". */
size_t symbol_repository_length(const char *name, size_t package_length);

/* The package or namespace, or NULL if the name has none. */
const char *symbol_package(struct arena *arena, const char *name);

/* The module that the package is in, as far as the name tells; "std" for the standard library. */
const char *symbol_module(struct arena *arena, const char *name);

/* A guess at what an allocation of `object_bytes` by `leaf`, on behalf of `owner`, holds. */
const char *symbol_guess_type(struct arena *arena, const char *leaf, const char *owner,
                              int64_t object_bytes);
