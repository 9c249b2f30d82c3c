/* What the files of the alerts share. */
#pragma once

#include "base/json.h"
#include "diff/result.h"
#include "server/alerts/alerts.h"

/* What the store says of one service. A result is NULL if it could not be had. */
struct evaluation {
    const char *service;
    const struct result *change; /* from the previous release to the current one */
    const struct result *leaks;
};

/* Runs the same requests as `diff` and `leaks`. */
struct evaluation evaluate_service(struct arena *arena, struct store *store,
                                   const struct service_info *service, int64_t leak_window_ns);

/* The metrics of many services, gathered family by family. {0} is empty. */
enum { EVALUATION_FAMILY_COUNT = 7 };
struct evaluation_metrics {
    struct buffer families[EVALUATION_FAMILY_COUNT];
};

void evaluation_metrics_add(struct evaluation_metrics *metrics,
                            const struct evaluation *evaluation);

/* Moves them to `out` as text. */
void evaluation_metrics_take(struct evaluation_metrics *metrics, struct buffer *out);

struct alert {
    const char *name; /* "regression", "leak" or "dark" */
    const char *service;
    const char *instance, *release; /* or NULL */
    bool is_firing;
    bool is_doubtful; /* resolves the alert only if that fired for another release */
    const char *summary;
    const struct result *result; /* or NULL */
};

/* Runs `command` if the alert differs from what was last told of it, and then records that. An
 * alert that fires for another release has changed too. */
MUST_USE struct error *alert_notify(struct store *store, const char *command,
                                    const struct alert *alert);

/* These fill in an alert from a result. False if that neither raises nor resolves it. */
bool alert_from_change(struct arena *arena, const struct evaluation *evaluation, struct alert *out);
bool alert_from_leaks(struct arena *arena, const struct evaluation *evaluation, struct alert *out);
