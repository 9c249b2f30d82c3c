/* A pushed profile, whichever protocol brought it. The parsers here are pure functions of a
 * request's bytes. They leave the profile itself undecoded, since it waits in the ingest queue as
 * it came, and note what the request says about it that the profile does not. */
#pragma once

#include "server/http/http.h"
#include "store/write.h"

enum {
    MAX_PUSH_LABEL_COUNT = 64,
    MAX_PUSH_LABEL_BYTES = 1024, /* for a name, and for a value */
    MAX_PUSH_PROFILE_COUNT = 1000,
};

struct push {
    struct origin origin;                /* without a time */
    struct bytes body;                   /* may be empty */
    const char *kind;                    /* where the columns do not tell it; or NULL */
    bool has_delta_counters;             /* allocations and waits are those since the last push */
    int64_t from_unix_ns, until_unix_ns; /* the period that it covers; 0 if unknown */
    bool has_lines_in_names;             /* as Node's client writes them */
    bool has_hyphens_in_metrics;         /* "inuse-space", as .NET's client writes it */

    /* What the bare numbers of folded text count. `metric.name` is NULL for other bodies. */
    struct metric metric;
    int64_t sample_period_ns; /* or 0 */
};
typedef VECTOR(struct push) push_list;

/* Adds the pushes of a request to `out`. They point into the call's body and arena. Fails with
 * ERROR_USAGE or ERROR_TOO_LARGE. */
typedef struct error *push_parser(const struct http_call *call, push_list *out);

push_parser push_parse_ingest;        /* Pyroscope's /ingest */
push_parser push_parse_connect_proto; /* push.v1.PusherService/Push, in either codec */
push_parser push_parse_connect_json;

/* Finds the service, instance, release and session among a sender's labels. The label service_name
 * wins over `application`, which may be NULL. Of labels with one name, the last counts. */
MUST_USE struct error *push_identify(struct arena *arena, const http_fields *labels,
                                     const char *application, const char *sender,
                                     struct origin *out);

/* The value of a sender's label, or NULL if that is absent or empty. */
const char *push_label(const http_fields *labels, const char *name);

/* A hash of the service and the labels that push_identify() found. */
uint64_t push_hash_labels(const struct origin *origin);

/* Applies what the request said to the decoded profile, which lives in `arena`. */
void push_amend(struct arena *arena, const struct push *push, struct profile *profile);
