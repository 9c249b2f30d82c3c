/* `status`: what the store holds, and how each target is doing. */
#pragma once

#include "store/store.h"

struct status_result {
    struct store_info store;
    service_list services;
    target_list targets;
    gap_list gaps;        /* the latest */
    snapshot_list pinned; /* the latest: what processes held before they vanished */
    int64_t now_unix_ns;
};

enum health {
    HEALTH_OK,
    HEALTH_FAILING,
    HEALTH_IDLE, /* not polled for hours */
    HEALTH_GONE, /* left discovery, or not polled for a day in which others were */
};

/* "ok", "failing", "idle" or "gone". */
const char *health_name(enum health state);

/* The state of each of status->targets. */
const enum health *status_judge_targets(struct arena *arena, const struct status_result *status);
