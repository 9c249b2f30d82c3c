/* When alerts fire, and who is told. */
#pragma once

#include "diff/options.h"

struct alert_options {
    const char *command; /* or NULL */
    text_vector alertmanager_urls;
    const char *slack_webhook_path, *external_url; /* or NULL */
    int64_t interval_ns;
    int64_t leak_window_ns;

    /* As for `gate`. */
    int64_t min_age_ns;
    text_vector tolerances;
    const char *signals;
};

/* Fills a struct alert_options. */
extern const struct flag alert_flags[];

static inline bool alert_options_have_receiver(const struct alert_options *options)
{
    return options->command || options->alertmanager_urls.count || options->slack_webhook_path;
}

/* Puts what they say of the gate in `out`, and leaves the rest of that. */
void alert_options_apply(const struct alert_options *options, struct gate_options *out);
