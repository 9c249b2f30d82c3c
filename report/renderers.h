/* The function behind each row of report/formats.def. */
#pragma once

#include "report/options.h"

/* Adds a result to `out`. It is never a RESULT_PROFILE, and for a picture it has stacks. */
typedef struct error *renderer(const struct result *result, const struct report_options *options,
                               struct buffer *out);

#define TABLE_FORMAT(constant, name, note, ending, type, traits, render) MUST_USE renderer render;
#define PICTURE_FORMAT TABLE_FORMAT
#include "report/formats.def"
