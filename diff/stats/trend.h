/* Whether a course keeps rising, and since when. docs/leaks.md has the method.
 *
 * Every stretch that ends with the course is a candidate, from the whole of it down to its last
 * four points. Trying many would find a rise in any noise, so each pays for the others. */
#pragma once

#include "diff/stats/stretch.h"

/* A process needs this many readings to show a leak, and the smaller number to show growth. */
enum { LEAK_COLLECTION_COUNT = 16, GROWTH_COLLECTION_COUNT = 4 };

/* In rising order of concern. */
enum trend_shape {
    TREND_FLAT,
    TREND_GREW,    /* but in a jump or two, or it has stopped, or traffic explains it */
    TREND_YOUNG,   /* it may be a leak, but there is a doubt */
    TREND_GROWING, /* it keeps rising, step after step, to heights that it never had */
};

/* Why a rise is no more than TREND_YOUNG. */
enum trend_doubt {
    RISE_DOUBT_AGE,     /* it has not risen for long */
    RISE_DOUBT_HEIGHT,  /* the process has held more before */
    RISE_DOUBT_TRAFFIC, /* it rises with the traffic, but not as memory for requests does */
    RISE_DOUBT_LULL,    /* it has paused, and so has the traffic */
    RISE_DOUBT_NOISE,   /* it may have slowed down, or sampling may hide that it goes on */
    RISE_DOUBT_JUMP,    /* it has only just jumped */
    RISE_DOUBT_STAIRS,  /* it has jumped again and again, and the next time may still come */
    RISE_DOUBT_FLOOR,   /* it comes and goes, but each time less of it goes */
};

struct trend_rule {
    double chance;     /* of a false alarm, for this course and all its onsets */
    double min_change; /* the least rise that counts */
    bool has_noise;    /* otherwise any rise past that does */

    /* However smooth it looks, the figure is taken to wander by this share, and by this much. */
    double drift_share, drift;
    bool is_count; /* and by its square root */

    bool is_lasting; /* it is not known to shrink again when the traffic does */
};

struct trend {
    enum trend_shape shape;
    enum trend_doubt doubt;
    double chance;          /* that noise alone gives such a rise at some onset */
    size_t onset;           /* the index of the last point before the rise, or 0 */
    int64_t onset_unix_ns;  /* between that point and the next */
    struct stretch stretch; /* from there on */
    double per_hour, error_per_hour;
    bool follows_traffic;
};

/* A flat course is measured as a whole; with fewer than two points its pace is NAN. */
struct trend trend_find(const struct course *course, const struct trend_rule *rule);

/* For a course that is too short for that: whether its lowest value rose from each third of it to
 * the next, and by `min_change` past all of the first. It takes six points. */
bool trend_has_rising_minima(const struct course *course, double min_change);

/* The variance of a stretch's rise, with all that the rule assumes. */
double trend_variance(const struct course *course, const struct stretch *stretch,
                      const struct trend_rule *rule);

/* The time at which a level that then turns into a straight rise fits a course best, for a course
 * with a point. It is that of the first point unless this fits far better than one straight line.
 */
int64_t trend_fit_onset(const struct course *course);
