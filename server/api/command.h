/* /api/v1/command: a report for a command line with --server. */
#pragma once

#include "server/http/router.h"

/* Their context is a struct api. */
extern const struct route command_routes[];
