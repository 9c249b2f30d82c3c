/* The gauges of a side's processes through time. They are read apart from its profiles, which cost
 * far more. */
#pragma once

#include "diff/side/side.h"

struct process_gauges {
    const struct series *series;
    gauge_point_list points; /* oldest first; there may be none */
};
typedef VECTOR(struct process_gauges) side_gauges;

/* Of an even sample of at most `most_count` processes, over the part of their lives that the
 * statistics use. Only the query's warm-up and greatest age matter. */
MUST_USE struct error *side_read_gauges(struct arena *arena, const struct side *side,
                                        const struct side_query *query, size_t most_count,
                                        side_gauges *out);

/* Empties the points of each process whose page stopped well before its profiles did, for they say
 * nothing of its end. `max_age_ns` is the one that they were read with. */
void side_gauges_drop_stopped(side_gauges *gauges, int64_t max_age_ns);

/* The mean over the processes that have it, of each gauge. */
void side_gauges_mean(const side_gauges *gauges, double out[GAUGE_COUNT]);

void gauge_sets_mean(const struct gauge_set *sets, size_t set_count, double out[GAUGE_COUNT]);

/* The same from the summaries that come with the data of a level, which costs no further read. */
void side_data_mean_reading(const struct side_data *side_data, double out[GAUGE_COUNT]);

/* That of the newest process that has one; or NULL. */
const char *side_gauges_request_counter(const side_gauges *side);
