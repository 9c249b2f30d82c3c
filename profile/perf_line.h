/* The lines of `perf script`. Its -F flag can leave out any field of either:
 *
 *     work 12724 [002]   451.640877:    2004008 cpu-clock:u:
 *                 125a load_blobs+0x17 (/build/work) */
#pragma once

#include "profile/scanner.h"

struct perf_header {
    struct bytes command;
    struct bytes event; /* as perf_event_name() gives it */
    struct bytes rest;  /* a frame, or a tracepoint's fields */
    int64_t period;     /* 0 if it is not printed */
    bool has_process, has_time, has_event;
};

/* True if the line has a time, or a process and an event. */
bool perf_header_parse(struct bytes line, struct perf_header *out);

/* For any other line that is known to be a header because frames follow it. */
struct perf_header perf_header_guess(struct bytes line);

struct perf_frame {
    uint64_t address;
    struct bytes symbol, object; /* empty if unknown */
    bool is_inlined;
    bool is_likely;  /* prose can begin with a word such as "add", but does not look like this */
    bool is_aligned; /* exactly as perf prints it */
};

bool perf_frame_parse(struct bytes line, struct perf_frame *out);

/* An event without its modifiers, settings and processor: "cycles:u", "cycles/period=9/" and a
 * hybrid CPU's "cpu_core/cycles/P" and "cpu_atom/cycles/P" are all "cycles". */
struct bytes perf_event_name(struct bytes event);
