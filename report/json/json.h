/* Results as the JSON documents of the command-line contract. */
#pragma once

#include "base/json.h"
#include "report/options.h"

/* A new reference. With `lists_stacks`, a diff or top that has stacks gets the field "stacks". */
json_t *report_to_json(const struct result *result, bool lists_stacks);
