/* What the names and libraries of C, C++ and Rust frames say about who owns a sample. */
#pragma once

#include "base/common.h"

enum native_role {
    NATIVE_OTHER,
    NATIVE_STANDARD, /* the language's own library */
    NATIVE_INTERNAL, /* part of an allocator or a profiler */
    NATIVE_ENTRY,    /* where one of those is entered; whatever it calls is its own too */
};

enum native_role native_function_role(const char *name);

/* For the path of a mapping. */
enum native_role native_library_role(const char *path);
