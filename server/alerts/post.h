/* A delivery as an HTTP request. */
#pragma once

#include "server/alerts/receiver.h"

/* `refusal` is the reply by which the receiver says that it will never take this body, or NULL. It
 * gives ERROR_BAD_INPUT. A status cannot say so, since it may be a proxy's. No error holds the URL.
 */
MUST_USE struct error *delivery_post(const struct delivery *delivery, const char *url,
                                     const json_t *body, const char *refusal);
