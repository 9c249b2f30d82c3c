/* Loads a shared library on first use. libcurl, libmicrohttpd, libdw and libarchive pull in dozens
 * of others, which would cost more at every start than comparing two profiles does. */
#pragma once

#include "base/error.h"

struct dynamic_symbol {
    const char *name;
    void *slot; /* the address of a function pointer */
};

/* Fills every slot. Call it before starting threads that use them; calling it again is harmless.
 * Fails with ERROR_UNSUPPORTED, naming the Debian `package`, and always in a static build. */
MUST_USE struct error *dynamic_load(const char *file_name, const char *package,
                                    const struct dynamic_symbol *symbols, size_t count);
