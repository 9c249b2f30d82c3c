/* Results built in code, with every optional part present, for tests of the renderers. */
#pragma once

#include "report/formats.h"

/* If `planted` is not NULL, it stands wherever a profile, a label or a user supplies the text. */
struct result test_result(struct arena *arena, enum result_type type, const char *planted);

/* The same diff, for a test to alter. */
struct diff_result *test_diff(struct arena *arena, const char *planted);

/* Fails the test if rendering does. */
const char *test_render(struct arena *arena, struct result result, struct report_options options);
