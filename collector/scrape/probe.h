/* Asks a target what its profiles do not say: its gauges, its start time and its release. One probe
 * serves all the profiles of a round. A page that is not there is asked for ever more rarely. */
#pragma once

#include "collector/scrape/transfers.h"
#include "collector/target/gauges.h"
#include "collector/target/target.h"

/* Set the first four fields, and zero the rest. */
struct probe {
    const struct target *target;
    struct transfers *transfers;
    void (*finish)(void *context);
    void *context;

    /* What the latest probe found. */
    struct runtime_gauges runtime;
    char *release; /* or NULL */
    enum release_source release_source;

    int64_t started_ns;
    bool is_running;
    struct pending pending;
    bool has_had_gauges, is_release_failing;
    int miss_count;
    int64_t gauges_due_ns;
};

/* May finish before it returns. */
void probe_start(struct probe *probe);

/* Another program may be running there now, so ask for the gauges again. */
void probe_forget_misses(struct probe *probe);

/* Abandons a probe that is running. */
void probe_release(struct probe *probe);
