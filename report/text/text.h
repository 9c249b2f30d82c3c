/* Reports for a person to read. */
#pragma once

#include "report/options.h"

/* Any result but RESULT_PROFILE, as text or as Markdown. */
void text_render(const struct result *result, const struct report_options *options,
                 struct buffer *out);
