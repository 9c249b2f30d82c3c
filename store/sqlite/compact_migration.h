/* The SQL functions with which format 2 rewrites the dictionaries and changes of format 1. */
#pragma once

#include "store/sqlite/query.h"

MUST_USE struct error *compact_migration_register_functions(struct connection *connection);
