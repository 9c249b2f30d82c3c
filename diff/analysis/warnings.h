/* What a reader should know before trusting a result, and what would make it sharper. */
#pragma once

#include "diff/stats/verdict.h"

/* What holds for any report on the inputs. */
void warnings_describe_measure(const struct inputs *inputs, text_vector *warnings,
                               text_vector *notes);

/* That, and what holds for a comparison. Fills warnings, notes and advice. */
void warnings_describe(const struct inputs *inputs, const struct verdict_details *details,
                       struct diff_result *result);

/* The part of that which bears on a gate too: traffic, the gauge, ages and odd replicas. */
void warnings_describe_grounds(const struct verdict_details *details, text_vector *warnings,
                               text_vector *notes);
