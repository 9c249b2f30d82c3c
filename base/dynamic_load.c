#include "base/dynamic_load.h"

#ifdef PPROF_DIFF_STATIC

struct error *dynamic_load(const char *file_name, const char *package,
                           const struct dynamic_symbol *symbols, size_t count)
{
    (void)package;
    (void)symbols;
    (void)count;
    return error_new(ERROR_UNSUPPORTED,
                     "this needs %s, which the static build cannot load; use the ordinary build",
                     file_name);
}

#else

#include <dlfcn.h>
#include <string.h>

struct error *dynamic_load(const char *file_name, const char *package,
                           const struct dynamic_symbol *symbols, size_t count)
{
    void *library = dlopen(file_name, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return error_new(ERROR_UNSUPPORTED, "%s; install the package %s", dlerror(), package);
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return error_new(ERROR_UNSUPPORTED, "%s lacks %s; upgrade the package %s", file_name,
                             symbols[i].name, package);
        if (memcmp(symbols[i].slot, &address, sizeof address) != 0)
            memcpy(symbols[i].slot, &address, sizeof address);
    }
    return NULL;
}

#endif
