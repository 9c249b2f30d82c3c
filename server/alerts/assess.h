/* What the store says of one service, by the same requests as the command line's. */
#pragma once

#include "diff/result.h"
#include "server/alerts/options.h"

enum question { QUESTION_GATE, QUESTION_DIFF, QUESTION_LEAKS, QUESTION_DEATHS, QUESTION_COUNT };

struct assessment {
    const char *service;
    const struct result *answers[QUESTION_COUNT]; /* NULL without the data, or after an error */
    const char *errors[QUESTION_COUNT];           /* NULL if nothing went wrong */
    bool is_leak_accepted;
};

struct assessment assess_service(struct arena *arena, struct store *store,
                                 const struct service_info *service,
                                 const struct alert_options *options);

/* How far back deaths count: an hour, or three assessments if those are rare. */
int64_t assessment_death_window_ns(const struct alert_options *options);

/* The first, or NULL. */
const char *assessment_error(const struct assessment *assessment);
