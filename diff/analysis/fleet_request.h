/* What a review of a fleet is asked. */
#pragma once

#include "diff/options.h"
#include "store/store.h"

struct fleet_request {
    struct store *store;
    int64_t since_unix_ns;
    const struct diff_options *options; /* the defaults of a gate */
    const struct gate_options *gate;
};
