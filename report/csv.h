/* The rows of a result as CSV that is safe to open in a spreadsheet. */
#pragma once

#include "report/report.h"

void csv_render(const struct result *result, struct buffer *out);
