/* A Go service on paper, for tests of what happens through time. Its heap is sampled as the runtime
 * samples it, its figures wander, and its traffic swells and ebbs. */
#pragma once

#include "tests/support/asking.h"

/* A figure that depends on a process's age in minutes, in MiB or goroutines. */
struct shape {
    double level, fill_minutes; /* approached with this time constant, or there from the start */
    double per_minute, from_minute, until_minute; /* a straight rise; 0 for no end */
    double period_minutes;                        /* which starts over this often */
    double burst_minutes; /* or comes in bursts, on average this far apart */
    bool is_by_requests;  /* age counts in units of 6000 requests instead */
};

struct lifelike {
    const char *service, *release, *instance; /* "api", "v1" and "a" if NULL */
    int64_t start_minute;                     /* after TEST_EPOCH_NS */
    int minute_count;
    int unseen_minute_count;      /* before the first snapshot */
    double heap_mib;              /* in ten functions that hold it and five that work on requests */
    double wander;                /* how far the heap strays, slowly; such as 0.02 */
    double traffic, traffic_gain; /* times 100 requests a second; and what it gains each minute */
    struct shape suspect;         /* the heap of main.suspect */
    struct shape goroutines, outside;
    double gogc, container_mib, gomemlimit_mib; /* 0 for 100, and for none */
    bool lacks_gauges;
    int last_page_minute; /* after which it lacks them; 0 for never */
    bool lacks_live_heap; /* as client_golang's page does by default */
    bool has_old_page;    /* with the collector's goal, but not GOGC, GOMEMLIMIT or the live heap */

    /* Of a minute, where no `struct shape` will do; or NULL. The first two are in MiB. */
    double (*suspect_at)(double), (*fragments_at)(double), (*traffic_at)(double);
};

/* Stores a snapshot for each minute. The store must have an open write transaction. */
void lifelike_put(struct fixture *fixture, struct store *store, struct lifelike process);

/* The same into the fixture's store, as instances "a", "b"... */
void lifelike_run(struct fixture *fixture, struct lifelike process, int replica_count);
