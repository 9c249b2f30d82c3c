/* The rows of a result as CSV that is safe to open in a spreadsheet. */
#pragma once

#include "report/options.h"

void csv_render(const struct result *result, struct buffer *out);
