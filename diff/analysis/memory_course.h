/* One process's RSS and its parts through time, and how near it is to a limit. */
#pragma once

#include "diff/side/side.h"

struct memory_course {
    gauge_point_list readings;
    memory_point_list points; /* of those that have RSS */
};

/* Of a side's selector. */
#define NO_RSS_FORMAT \
    "%s has no readings of RSS; they come from process_resident_memory_bytes on the metrics page"

struct memory_course memory_course_of(struct arena *arena, gauge_point_list readings,
                                      const snapshot_list *heaps, int64_t process);

/* Whether the page leaves the live heap in doubt. Then memory_course_of() needs the totals of the
 * heap profiles, which memory_list_heaps() samples evenly between the filter's two times. */
bool memory_needs_heaps(const gauge_point_list *readings);
MUST_USE struct error *memory_list_heaps(struct arena *arena, struct store *store,
                                         struct store_filter filter, snapshot_list *out);

/* The gauge's last reading, or NAN. */
double memory_course_last(const struct memory_course *course, enum gauge gauge);

/* Empty if `store` is NULL. The points lie closest together at the end. */
MUST_USE struct error *memory_course_read(struct arena *arena, struct store *store,
                                          const struct series *series, struct memory_course *out);

/* From a reading, or the mean of many. What the page does not give is NAN. */
struct memory_parts memory_parts_or_rss(const double reading[GAUGE_COUNT], double profile_bytes);

/* Which part grew most, and what to do about it. NULL if the parts are not known, or RSS did not
 * grow by a twentieth. */
const char *memory_change_explain(struct arena *arena, const struct memory_parts *before,
                                  const struct memory_parts *after, const double *reading_before,
                                  const double *reading_after);

/* The same from that time to the end. */
const char *memory_course_explain(struct arena *arena, const struct memory_course *course,
                                  int64_t since_unix_ns);

/* Something that grows in a process. */
struct memory_growth {
    int64_t onset_unix_ns;
    double per_hour;   /* in bytes; 0 if it is not memory, or nothing grows */
    double heap_bytes; /* by the profiles, or NAN */
    bool is_outside_heap;
};

/* The limit is `given` if that is not 0, else the container's, else GOMEMLIMIT. */
struct memory_limit memory_course_project(const struct memory_course *course, int64_t given,
                                          const struct memory_growth *growth);
