#include "base/curl.h"

#include "base/dynamic_load.h"

#include <pthread.h>

struct curl_functions curl;

static struct error *load_and_initialize(void)
{
    static const struct dynamic_symbol symbols[] = {
#define X(name) {"curl_" #name, (void *)&curl.name},
        CURL_FUNCTIONS(X)
#undef X
    };
    TRY(dynamic_load("libcurl.so.4", "libcurl4", symbols, COUNT_OF(symbols)));
    CURLcode code = curl.global_init(CURL_GLOBAL_DEFAULT);
    if (code != CURLE_OK)
        return error_new(ERROR_UNSUPPORTED, "libcurl does not start: %s", curl.easy_strerror(code));
    return NULL;
}

struct error *curl_load(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool is_loaded;
    pthread_mutex_lock(&lock);
    struct error *error = is_loaded ? NULL : load_and_initialize();
    is_loaded = !error;
    pthread_mutex_unlock(&lock);
    return error;
}
