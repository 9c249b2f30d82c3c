/* What a reader should know before trusting a result, and what would make it sharper. */
#pragma once

#include "diff/stats/verdict.h"

/* What holds for any report on the study. */
void doubts_describe_measure(const struct study *study, text_vector *warnings, text_vector *notes);

/* That, and what holds for a comparison. Fills warnings, notes and advice. */
void doubts_describe(const struct study *study, const struct judgement *judgement,
                     struct diff_result *result);
