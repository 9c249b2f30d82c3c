/* A week of many services, with gauges. Each has three replicas, and is deployed in mid-week. Of
 * every 30 services, one leaks, one holds more after its deploy, and one has a replica restart. */
#pragma once

#include "store/write.h"

MUST_USE struct error *fleet_generate(struct store *store, int64_t service_count,
                                      int64_t interval_seconds);
