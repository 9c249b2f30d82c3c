/* Results as the JSON documents of the command-line contract. */
#pragma once

#include "base/json.h"
#include "report/options.h"

/* A new reference. With `lists_stacks`, a diff or top that has stacks gets the field
 *   "stacks": {"has_base", "base_total", "new_total", "critical_z", "floor",
 *              "names": [frame name...], "files": [its file...],
 *              "stacks": [[base, new, variance, index of the root's name, ..., of the leaf's]...]}
 */
json_t *report_to_json(const struct result *result, bool lists_stacks);
