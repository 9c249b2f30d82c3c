/* Asks a target what its profiles do not say: its gauges, its start time and its release. One probe
 * serves all the profiles of a round. It tries the sources of gauges in turn, until one describes
 * the heap. A page that is not there is asked for ever more rarely. */
#pragma once

#include "collector/scrape/transfers.h"
#include "collector/target/gauges.h"
#include "collector/target/target.h"

struct source_state {
    bool has_answered, describes_heap; /* ever; when it last answered */
    int miss_count;
    int64_t due_ns;
};

/* Set the first four fields, and zero the rest. */
struct probe {
    const struct target *target;
    struct transfers *transfers;
    void (*finish)(void *context);
    void *context;

    /* Set before each start: the target is a Go program, and a scrape will store the gauges. */
    bool may_read_text_heap;

    /* What the latest probe found. */
    struct runtime_gauges runtime;
    char *release; /* or NULL */
    enum release_source release_source;

    int64_t started_ns;
    bool is_running;
    struct pending pending;
    bool has_had_gauges, is_release_failing;
    enum gauge_source source; /* that is being asked */
    struct source_state sources[GAUGE_SOURCE_COUNT];
    int64_t text_heap_due_ns; /* by its own pace, whatever it answered */
};

/* May finish before it returns. */
void probe_start(struct probe *probe);

/* An earlier run scraped the target then. A collector that cron starts every minute still reads
 * the text profile only once in each of its intervals. */
void probe_resume(struct probe *probe, int64_t scraped_unix_ns);

/* Another program may be running there now, so ask for the gauges again. */
void probe_forget_misses(struct probe *probe);

/* Abandons a probe that is running. */
void probe_release(struct probe *probe);
