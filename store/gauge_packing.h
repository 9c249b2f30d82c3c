/* The stored form of gauge stats, in every engine. It loses nothing, and a whole page takes about a
 * hundred bytes. It is a run of protobuf varints:
 *
 *     2 * readings, + 1 if the next is there
 *     the sum of their times in milliseconds, each counted from the start of the window
 *     a mask of the gauges that follow, by their numbers
 *     the request counter's tag, if GAUGE_REQUESTS is among them
 *     for each gauge of one reading: its value
 *     for each gauge of several: 2 * the readings that lack it, + 1 if it varies; its minimum; and
 *         if it varies, its maximum, mean and sum of squares
 *
 * The two low bits of a value say what the rest is: 0 a whole number, 1 a count of 4 KiB pages,
 * 2 decimal digits above two bits for 2, 3, 6 or 9 places, and 3 nothing, with the eight bytes of a
 * little-endian double after it. Gauges that this program does not know are passed over. */
#pragma once

#include "base/buffer.h"
#include "store/gauge_stats.h"

/* `first_unix_ns` is the start of a window that holds the readings: the time of their snapshot, or
 * of the first in their sum. No readings add no bytes. */
void gauge_stats_pack(const struct gauge_stats *stats, int64_t first_unix_ns, struct buffer *out);

/* False if the bytes are damaged. */
bool gauge_stats_unpack(struct bytes packed, struct window window, struct gauge_stats *out);
