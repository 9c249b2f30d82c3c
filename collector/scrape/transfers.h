/* Many HTTP requests on one thread: libcurl's multi interface over epoll, so that an event costs
 * the same whether ten requests are under way or ten thousand. Only transfers_wait() and
 * transfers_wake() may run beside another call. */
#pragma once

#include "base/http.h"

struct transfers;

/* The caller's handle on one request. It must not move while that is under way. */
struct pending {
    /* Takes over `error`, and may take over the reply's body. May start other requests. */
    void (*finish)(void *context, struct error *error, struct http_reply *reply);
    void *context;
    struct http_transfer *transfer; /* NULL unless it is under way */
};

/* Raises the limit on open files as far as it may. Large replies share `budget_bytes`. */
MUST_USE struct error *transfers_open(size_t budget_bytes, struct transfers **out);

/* False while one more request could run out of files, or would make too sharp a burst. */
bool transfers_have_room(const struct transfers *transfers);

/* If the request cannot be made, it finishes before this returns. */
void transfers_start(struct transfers *transfers, struct http_request request,
                     struct pending *pending);

/* Ends a request without finishing it. Harmless if it is not under way. */
void transfers_abandon(struct transfers *transfers, struct pending *pending);

/* Sleeps until there is something to do, transfers_wake() is called, or the deadline. */
void transfers_wait(struct transfers *transfers, int64_t deadline_monotonic_ns);
void transfers_wake(struct transfers *transfers);

/* Does what transfers_wait() found, and finishes the requests that have ended. */
void transfers_advance(struct transfers *transfers);

/* No request may be under way. Sets *transfers to NULL, and accepts that NULL. */
void transfers_close(struct transfers **transfers);
