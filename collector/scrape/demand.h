/* One profile of one target, now and beside its schedule. It can reach only what is a target
 * already, and only Go's usual profiles there. */
#pragma once

#include "base/flags.h"
#include "collector/scrape/scraper.h"

struct demand_request {
    const char *service; /* or NULL, if the instance is enough */
    const char *instance;
    int kind;        /* among the choices of its flag */
    int64_t seconds; /* of a CPU profile */
    bool forces_gc;
    const atomic_bool *is_cancelled; /* set by the caller */
};

/* Fills a struct demand_request. */
extern const struct flag demand_flags[];

struct demand_result {
    int64_t snapshot;
    const char *service, *kind;
};

/* Waits until the profile is stored. Fails with ERROR_BUSY while the target is giving another, and
 * with ERROR_IO or ERROR_TIMEOUT if it gives none. Thread-safe, and must return before the scraper
 * stops. */
MUST_USE struct error *scraper_scrape_now(struct scraper *scraper, struct arena *arena,
                                          const struct demand_request *request,
                                          struct demand_result *out);
