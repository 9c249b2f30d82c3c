/* `db ship`. */
#pragma once

#include "collector/shipping.h"

/* Ships, forgets a destination, or lists them. */
MUST_USE struct error *db_ship(struct store *store, const struct shipping_options *options,
                               struct buffer *report);
