/* Points in time, as nanoseconds since 1970 in UTC. */
#pragma once

#include "base/error.h"
#include "base/units.h"

int64_t clock_unix_ns(void);

/* Never steps; for deadlines and schedules. */
int64_t clock_monotonic_ns(void);

/* Reads "now", an age ("6h", "now-6h"), a date, or a date and time with `T` or a space between and
 * optional seconds, fraction and offset. UTC unless an offset is given. Fails with ERROR_USAGE. */
MUST_USE struct error *time_parse(const char *text, int64_t now_unix_ns, int64_t *out);

/* "2026-12-25T09:00:00Z", with milliseconds if there are any. */
struct short_text time_format_rfc3339(int64_t unix_ns);

/* "2026-12-25 09:00:00", in UTC. */
struct short_text time_format(int64_t unix_ns);
