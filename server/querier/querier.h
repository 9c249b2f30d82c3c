/* Answers Grafana as Pyroscope does: querier.v1.QuerierService as unary Connect calls, in protobuf
 * and in JSON. Its queries wait, time out and use memory as those of the API do. */
#pragma once

#include "server/http/router.h"

/* Their context is a struct api whose subject is a store. */
extern const struct route querier_routes[];
