/* What deaths mean for a verdict on leaks. A process can be killed before its growth shows. */
#pragma once

#include "diff/rows/inputs.h"

/* If a process of the side died for want of memory, a NO LEAK in *result becomes INSUFFICIENT DATA,
 * and any other verdict gets a note. */
MUST_USE struct error *leak_deaths_judge(const struct inputs *inputs, struct gate *gate,
                                         struct leaks_result *result);
