/* What a Go process says of itself on a metrics page. */
#pragma once

#include "base/flags.h"
#include "store/write.h"

enum { GAUGES_PAGE_LIMIT_BYTES = 32 * MIB, LONGEST_METRIC_NAME = 200 };

struct runtime_gauges {
    double gauges[GAUGE_COUNT];                    /* NAN where absent */
    char request_counter[LONGEST_METRIC_NAME + 1]; /* or "" */
    int64_t started_unix_ns;                       /* or 0 */
    bool has_any;
};

/* Reads a Prometheus page or Go's MemStats; what is not understood is absent. Requests are those of
 * the family `request_counter`, or of the best well-known one if that is NULL. */
struct runtime_gauges gauges_read(const char *page, const char *request_counter);

/* Whether the live heap is there, or can be derived. */
bool gauges_describe_heap(const struct runtime_gauges *runtime);

/* Takes from `other` the runtime's gauges that are absent. */
void gauges_fill_in(struct runtime_gauges *runtime, const struct runtime_gauges *other);

/* Has the origin point to the reading. */
void gauges_attach(const struct runtime_gauges *runtime, struct origin *origin);

/* Fails with ERROR_USAGE for what cannot name a request counter. */
MUST_USE struct error *request_counter_check(const char *name);

/* const char *: such a name. */
flag_parser flag_parse_request_counter;
