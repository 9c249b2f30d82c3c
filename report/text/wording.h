/* The wording that reports share, so that a thing reads the same in every report. An unknown figure
 * gives "", which leaves its cell empty. */
#pragma once

#include "base/units.h"
#include "diff/result.h"
#include "report/text/printer.h"

struct short_text wording_value(double value, const char *unit);
struct short_text wording_change(double change, const char *unit);

/* "12.5%" of `whole`, or "+45%" with a sign. */
struct short_text wording_share(double part, double whole);
struct short_text wording_relative_change(double change, double whole);

/* "±1.2 MiB", or both ends if they are not equally far from `value`; "" for a point. */
const char *wording_margin(struct arena *arena, double value, double low, double high,
                           const char *unit);

/* "+17.4 MiB (+45%), from 39.1 MiB to 56.5 MiB". */
const char *wording_movement(struct arena *arena, const struct estimate *estimate,
                             const char *unit);

/* "95% interval +8.0 MiB to +26.8 MiB". */
const char *wording_interval(struct arena *arena, double low, double high, const char *unit);

/* "1 process", "3 processes", "2 rows". */
struct short_text wording_count(size_t count, const char *noun);

/* "head.go:294". */
const char *wording_location(struct arena *arena, const struct location *location);

/* "within noise", "renamed" and the like, for the end of a row. */
const char *wording_row_notes(struct arena *arena, const struct diff_row *row);

/* What a side resolved to, how much of it there is, and what was left out. */
const char *wording_side(struct arena *arena, const struct side_summary *side);

/* "api, v3 → v4", or two files. Either side may be NULL. */
const char *wording_pair(struct arena *arena, const struct side_summary *base,
                         const struct side_summary *new);

/* "2.3 times the traffic". */
const char *wording_traffic_ratio(struct arena *arena, double ratio);

/* "Traffic: 200 → 460 requests a second to each process, by http_requests_total." */
const char *wording_traffic(struct arena *arena, const struct traffic *traffic);

/* ", which 2.3 times the traffic explains", and the like; "" if traffic makes no difference. */
const char *wording_traffic_effect(struct arena *arena, const struct estimate *estimate,
                                   double ratio, const char *unit);

/* "2026-12-25 09:00:00", or "" for 0. */
struct short_text wording_time(int64_t unix_ns);

/* The values that sparklines span; those drawn with one range can be compared. */
struct spark_range {
    double low, high;
    bool is_set;
};

void spark_range_include(struct spark_range *range, const point_list *points);
struct short_text wording_sparkline(const point_list *points, struct spark_range range);

/* For points that are not equally far apart. */
struct short_text wording_sparkline_in_time(struct arena *arena, const point_list *points,
                                            struct spark_range range);

enum tone verdict_tone(enum verdict verdict);
enum tone change_tone(double change, bool is_significant);
