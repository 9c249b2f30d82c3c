/* Go reads a profile's build ID from the program's file, not from its memory. Once a deploy has
 * renamed a new binary over that file, or removed it, the old process reports the new ID or none.
 */
#pragma once

#include "store/sqlite/write/assign_process.h"

/* Takes the binary out of put->identity if only its build ID tells the scrape from put->process. */
MUST_USE struct error *put_ignore_replaced_binary(struct put *put, const char *build_id);
