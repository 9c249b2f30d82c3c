/* The HTML report. */
#pragma once

#include "report/options.h"

/* One file that needs no network, for any result that has JSON. */
MUST_USE struct error *html_render(const struct result *result,
                                   const struct report_options *options, struct buffer *out);
