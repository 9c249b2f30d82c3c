/* What one look found about one alert, and the document in which that is kept and sent. */
#pragma once

#include "base/json.h"
#include "diff/result.h"

#define ALERT_REGRESSION "regression"
#define ALERT_LEAK "leak"
#define ALERT_SIGNAL "signal"
#define ALERT_DEATH "death"
#define ALERT_DARK "dark"
#define ALERT_RELEASE "release" /* the first three together, for those who want one message */

enum alert_state {
    ALERT_RESOLVED,
    ALERT_DOUBTFUL, /* resolves the alert only if that fired for another release */
    ALERT_FIRING,
};

/* Its name, service and subject identify it. */
struct alert {
    const char *name, *service;
    const char *subject; /* the instance that is dark, or the signal; otherwise "" */
    enum alert_state state;
    const char *summary;
    const char *release, *base_release, *cause, *link; /* or NULL */
    const struct result *report, *gate;                /* or NULL */
};

/* "firing" or "resolved". */
const char *alert_state_name(const struct alert *alert);

/* Whether the alert is one of those that ALERT_RELEASE stands for. */
bool alert_is_about_release(const char *name);

/* A new document, without the reports. */
json_t *alert_to_json(const struct alert *alert, int64_t time_unix_ns);

/* Whether such a document is of a firing alert. */
bool alert_document_is_firing(const json_t *document);
