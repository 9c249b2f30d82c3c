/* A delivery as an HTTP request. */
#pragma once

#include "server/alerts/receiver.h"

/* Status 400 gives ERROR_BAD_INPUT. No error holds the URL. */
MUST_USE struct error *delivery_post(const struct delivery *delivery, const char *url,
                                     const json_t *body);
