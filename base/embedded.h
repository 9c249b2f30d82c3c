/* A file that the build put into the executable; see cmake/Embed.cmake. */
#pragma once

#include <stddef.h>

struct embedded_file {
    const char *name; /* without its directory */
    const char *text; /* followed by a NUL */
    size_t size;
};
