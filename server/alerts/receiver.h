/* Those who are told of alerts: a command, Alertmanager and Slack. */
#pragma once

#include "base/http.h"
#include "server/alerts/alert.h"
#include "server/alerts/options.h"

#define COMMAND_RECEIVER_NAME "command"

struct receiver_type;

struct alert_receiver {
    const struct receiver_type *type;
    const char *name;    /* for the store, logs and metrics; it holds no secret */
    const char *address; /* the command, the URL, or the file that holds the URL */
};
typedef VECTOR(struct alert_receiver) receiver_list;

/* One attempt to tell a receiver something. */
struct delivery {
    struct arena *arena;
    const struct alert_receiver *receiver;
    const json_t *documents; /* an array, oldest first. A resolved alert's has `fired` */
    int64_t next_ns;         /* the time until the receiver hears from here again */
    bool is_late;            /* the receiver was down meanwhile */
    const atomic_bool *is_cancelled;
};

struct receiver_type {
    size_t batch_count;        /* the most documents of one delivery */
    int64_t pause_ns;          /* between two deliveries */
    bool wants_reports;        /* in the documents */
    bool wants_whole_releases; /* ALERT_RELEASE, in place of the alerts that it stands for */
    bool keeps_state; /* it must hear again of what fires, and of the end of each release's alert */
    bool retries_slowly; /* at the next assessment, not within seconds */

    /* ERROR_BAD_INPUT means that the receiver will never take these documents. */
    struct error *(*send)(const struct delivery *delivery);
};

extern const struct receiver_type command_receiver, alertmanager_receiver, slack_receiver;

/* Reads the webhook's URL. No error holds it. */
MUST_USE struct error *slack_read_url(struct arena *arena, const char *path, const char **out);
