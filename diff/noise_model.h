/* How far two sides can differ with no change of code. diff/stats/noise.h has the formulas. */
#pragma once

#include "base/common.h"

/* What a change of traffic does to a value, as shares of the baseline's. {0} is nothing. */
struct traffic_shift {
    double least, most; /* it moves by something between these */
    double error;       /* the standard error of both */
};

struct noise_model {
    bool is_on;
    double spread; /* the relative difference between identical processes */
    double
        deploy_spread; /* and between two identical deploys, which more processes do not shrink */
    double quantum;    /* the least that sampling can see in one process, in the measure's unit */
    size_t base_count, new_count;         /* processes */
    double base_few_share, new_few_share; /* of a side's, those with few observations */
    struct traffic_shift traffic;
};
