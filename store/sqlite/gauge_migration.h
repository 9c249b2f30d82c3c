/* The SQL functions with which the migration to format 2 packs the gauges of format 1. */
#pragma once

#include "store/sqlite/query.h"

MUST_USE struct error *gauge_migration_register_functions(struct connection *connection);
