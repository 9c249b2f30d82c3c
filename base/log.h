/* Standard error: messages for a person, logfmt lines for a service, and a progress line. All of it
 * is made printable and written a whole line at a time, from any thread. */
#pragma once

#include "base/common.h"

/* "pprof-diff: MESSAGE". */
PRINTF(1, 2) void log_message(const char *format, ...);

enum log_level { LOG_LEVEL_INFO, LOG_LEVEL_WARN, LOG_LEVEL_ERROR };

/* `time=... level=... msg="MESSAGE"`, then the keys and values that follow, all strings. The list
 * ends with NULL; a pair whose value is NULL is left out. */
void log_event(enum log_level level, const char *message, ...) __attribute__((sentinel));

/* Shows "WHAT 12/360" on a terminal, at most ten times a second and only once the work has lasted
 * a moment. It is wiped when `done` reaches `total`, or by a message. */
void log_progress(const char *what, size_t done, size_t total);
