/* The push routes. A request is answered once the ingest queue has committed or refused each of its
 * profiles, so status 200 means stored. A client that retries is harmless: the store knows a
 * snapshot that it already has. */
#pragma once

#include "collector/ingest/queue.h"
#include "server/http/router.h"

struct receiver_options {
    int64_t max_body_bytes;
    int64_t max_service_count, max_label_set_count;
};

/* Fills a struct receiver_options. */
extern const struct flag receiver_flags[];

/* Their context is a struct receiver. */
extern const struct route receiver_routes[];

struct receiver;

/* `location` is the store that `ingest` writes to; its services count towards the limit. */
MUST_USE struct error *receiver_open(struct ingest *ingest, const char *location,
                                     const struct receiver_options *options, struct receiver **out);

/* No request may be under way. Sets *receiver to NULL, and accepts that NULL. For SCOPED too. */
void receiver_close(struct receiver **receiver);
