/* The assessments as Prometheus metrics. A question that fails keeps its last figures, since a
 * series that vanished would resolve whatever rule rests on it. */
#pragma once

#include "server/alerts/assess.h"
#include "server/alerts/ledger.h"

struct service_metrics;

/* Start with {0}. */
struct assessment_metrics {
    struct arena arena;
    struct interner names;
    VECTOR(struct service_metrics *) services; /* by the index of their name */
};

void assessment_metrics_put(struct assessment_metrics *metrics,
                            const struct assessment *assessment);

/* Counts an assessment's error, or its success for NULL, and logs a change between the two. The
 * service "" stands for what all services share. */
void assessment_metrics_count(struct assessment_metrics *metrics, const char *service_name,
                              const char *error);

/* Drops the services that `kept` lacks. */
void assessment_metrics_keep(struct assessment_metrics *metrics, const struct interner *kept);

void assessment_metrics_write(const struct assessment_metrics *metrics, struct buffer *out);
void assessment_metrics_release(struct assessment_metrics *metrics);

/* A series for each alert that fires. */
void ledger_write_metrics(const struct ledger *ledger, struct buffer *out);
