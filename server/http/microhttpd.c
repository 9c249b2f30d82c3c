#include "server/http/microhttpd.h"

#include "base/dynamic_load.h"

struct microhttpd microhttpd;

#define MICROHTTPD_SYMBOL(name) {"MHD_" #name, (void *)&microhttpd.name},

struct error *microhttpd_load(void)
{
    static const struct dynamic_symbol symbols[] = {MICROHTTPD_FUNCTIONS(MICROHTTPD_SYMBOL)};
    return dynamic_load("libmicrohttpd.so.12", "libmicrohttpd12", symbols, COUNT_OF(symbols));
}
