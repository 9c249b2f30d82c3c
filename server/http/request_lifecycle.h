/* One request, from its headers to the last byte of its response: libmicrohttpd's callbacks. */
#pragma once

#include "server/http/connections.h"
#include "server/http/microhttpd.h"
#include "server/http/router.h"

#include <stdatomic.h>

/* What the requests of one listener share. It is the first argument of each callback. */
struct lifecycle_context {
    struct router router;
    struct connections connections;
    size_t max_body_bytes;
    atomic_size_t held_body_bytes;
    atomic_size_t response_counts[HTTP_STATUS_END];
};

enum MHD_Result lifecycle_advance(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *chunk, size_t *chunk_size, void **state);

void lifecycle_end(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode cause);

void lifecycle_track_connection(void *context, struct MHD_Connection *connection, void **state,
                                enum MHD_ConnectionNotificationCode event);
