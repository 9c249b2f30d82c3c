#include "diff/stats/precedent.h"

#include "base/units.h"

#include <math.h>

/* Two runs of one release differ by this much in a pace, and by this much in a level. */
static const double pace_margin = 1.15, level_margin = 1.1;

/* A rise is faster from this many standard errors. Few rises come this far, and being faster calls
 * nothing a leak by itself, so there is no correction for their number. */
static const double faster_z = 2.5;

/* Below this share of a pace, another is nothing like it. */
static const double unlike_share = 0.3;

/* A rise recurs if an earlier process lost this share of it again. */
static const double recurring_share = 0.75;

struct pace {
    double per_hour, variance;
    double level; /* at the end of the ages in question */
};

/* What one earlier process did. */
struct example {
    bool covers; /* it was seen at the ages in question; otherwise `pace` is its final one */
    struct pace pace;
    double final_per_hour, traffic_ratio;
    int64_t oldest_age_ns;
};

struct question {
    int64_t from_age_ns, to_age_ns;
    double traffic;
    struct pace pace;
};

static struct pace pace_of(const struct stretch *stretch)
{
    struct pace pace = {.level = stretch->parts[stretch->part_count - 1].value};
    if (stretch->part_count > 1) {
        pace.per_hour = stretch->rise / stretch->hours;
        pace.variance = (stretch->sampling_variance + stretch->scatter_variance) /
                        (stretch->hours * stretch->hours);
    }
    return pace;
}

/* Over the points between two ages, and their neighbours where those are fewer than two. */
static struct pace pace_between(const struct course *course, double from_age_ns, double to_age_ns)
{
    size_t count = course->points.count;
    int64_t slack_ns = (int64_t)((to_age_ns - from_age_ns) / 32);
    size_t first = course_find(course, course->started_unix_ns + (int64_t)from_age_ns - slack_ns);
    size_t end = course_find(course, course->started_unix_ns + (int64_t)to_age_ns + slack_ns);
    if (end < first + 2) {
        first -= first > 0;
        end = MIN(MAX(end + 1, first + 2), count);
    }
    struct course until = course_part(course, 0, end);
    struct stretch stretch = stretch_measure(&until, MIN(first, end - 1));
    return pace_of(&stretch);
}

static double mean_traffic(const struct course *course)
{
    double sum = 0, count = 0;
    for (const struct course_point *point = course->points.items;
         point < course->points.items + course->points.count; point++) {
        sum += isnan(point->traffic) ? 0 : point->count * point->traffic;
        count += isnan(point->traffic) ? 0 : point->count;
    }
    return sum / count;
}

static bool covers(const struct course *course, double from_age_ns, double to_age_ns)
{
    double first_ns = (double)(course->points.items[0].time_unix_ns - course->started_unix_ns),
           last_ns = (double)(course_last(course)->time_unix_ns - course->started_unix_ns);
    return fmin(last_ns, to_age_ns) - fmax(first_ns, from_age_ns) >= (to_age_ns - from_age_ns) / 2;
}

/* A cache fills, and a leak grows, with time or with the requests served. Both are allowed for. */
static struct example study(const struct course *course, const struct question *question)
{
    double from_ns = (double)question->from_age_ns, to_ns = (double)question->to_age_ns;
    double ratio = question->traffic / mean_traffic(course);
    struct example example = {.covers = covers(course, from_ns, to_ns),
                              .traffic_ratio = isfinite(ratio) && ratio > 0 ? fmin(ratio, 100) : 1,
                              .oldest_age_ns =
                                  course_last(course)->time_unix_ns - course->started_unix_ns};
    double oldest_ns = (double)example.oldest_age_ns;
    struct pace final =
        pace_between(course, oldest_ns - (double)course_span_ns(course) / 3, oldest_ns);
    example.final_per_hour = final.per_hour;
    example.pace = example.covers ? pace_between(course, from_ns, to_ns) : final;
    ratio = example.traffic_ratio;
    if (ratio > pace_margin || ratio < 1 / pace_margin) {
        struct pace served = covers(course, ratio * from_ns, ratio * to_ns)
                                 ? pace_between(course, ratio * from_ns, ratio * to_ns)
                                 : final;
        /* What holds so much for each request a second is larger at any age. */
        double per_hour = fmax(ratio * served.per_hour, ratio * example.pace.per_hour);
        if (per_hour > example.pace.per_hour)
            example.pace = (struct pace){per_hour, ratio * ratio * served.variance, served.level};
    }
    return example;
}

struct survey {
    struct pace pace;
    bool covers, has_ended, has_outlived;
    double peak, fall;
};

static struct survey survey_earlier(const struct question *question, bool is_pool,
                                    const struct course *earlier, size_t count)
{
    SCOPED(arena_release) struct arena scratch = {0};
    VECTOR(struct example) examples = {0};
    struct survey survey = {0};
    for (const struct course *course = earlier; course < earlier + count; course++) {
        if (!course->points.count)
            continue;
        struct example example = study(course, question);
        struct extremes extremes =
            course_extremes(course, (question->to_age_ns - question->from_age_ns) / 4);
        survey.covers |= example.covers;
        survey.peak = fmax(survey.peak, extremes.peak * fmax(1, example.traffic_ratio));
        survey.fall = fmax(survey.fall, extremes.fall);
        VECTOR_PUSH(&scratch, &examples, example);
    }
    struct pace sum = {0}, fastest = {-INFINITY};
    double used = 0;
    for (const struct example *one = examples.items; one < examples.items + examples.count; one++) {
        if (one->covers != survey.covers)
            continue;
        sum = (struct pace){sum.per_hour + one->pace.per_hour, sum.variance + one->pace.variance,
                            sum.level + one->pace.level};
        fastest = one->pace.per_hour > fastest.per_hour ? one->pace : fastest;
        used++;
    }
    survey.pace =
        is_pool ? (struct pace){sum.per_hour / used, sum.variance / (used * used), sum.level / used}
                : fastest;
    survey.pace.per_hour = fmax(survey.pace.per_hour, 0);
    /* How it ends is up to the one that got oldest, of those that rose. */
    const struct example *oldest = NULL;
    for (const struct example *one = examples.items; one < examples.items + examples.count; one++)
        if ((one->covers != survey.covers || fastest.per_hour <= 0 ||
             one->pace.per_hour >= fastest.per_hour / 2) &&
            (!oldest || one->oldest_age_ns > oldest->oldest_age_ns))
            oldest = one;
    survey.has_ended = oldest && oldest->final_per_hour * fmax(1, oldest->traffic_ratio) <
                                     unlike_share * question->pace.per_hour;
    survey.has_outlived =
        oldest && (double)oldest->oldest_age_ns >= 1.25 * (double)question->to_age_ns;
    return survey;
}

static struct question ask_about(const struct course *course, size_t first)
{
    struct stretch stretch = stretch_measure(course, first);
    struct course since = course_part(course, first, course->points.count);
    return (struct question){since.points.items[0].time_unix_ns - course->started_unix_ns,
                             course_last(course)->time_unix_ns - course->started_unix_ns,
                             mean_traffic(&since), pace_of(&stretch)};
}

static double excess_per_hour(const struct question *question, const struct survey *survey)
{
    return question->pace.per_hour - pace_margin * survey->pace.per_hour;
}

static bool is_faster(const struct question *question, const struct survey *survey,
                      const struct trend_rule *rule)
{
    double variance = rule->has_noise ? question->pace.variance + survey->pace.variance : 0;
    return excess_per_hour(question, survey) > faster_z * sqrt(variance);
}

/* A spike that came and went says nothing about a long, steady rise. */
static bool has_like_climb(const struct trend *trend, const struct course *earlier, size_t count)
{
    for (const struct course *course = earlier; course < earlier + count; course++)
        if (course->points.count && course_has_climbed(course, course_lowest(course)->value,
                                                       trend->stretch.rise, trend->stretch.hours))
            return true;
    return trend->shape != TREND_GROWING;
}

struct precedent precedent_find(const struct course *course, const struct trend *trend,
                                const struct trend_rule *rule, bool is_pool,
                                const struct course *earlier, size_t earlier_count)
{
    size_t point_count = 0;
    for (size_t i = 0; i < earlier_count; i++)
        point_count += earlier[i].points.count;
    if (!point_count)
        return (struct precedent){PRECEDENT_NONE, 0, trend->chance, NAN};
    struct question whole = ask_about(course, trend->onset);
    /* A rise that goes on where theirs slowed down stands out in its later half. */
    struct question late = ask_about(course, (trend->onset + course->points.count - 1) / 2);
    struct survey survey = survey_earlier(&whole, is_pool, earlier, earlier_count),
                  late_survey = survey_earlier(&late, is_pool, earlier, earlier_count);
    double variance = trend->error_per_hour * trend->error_per_hour +
                      (rule->has_noise ? survey.pace.variance : 0);
    struct precedent precedent = {PRECEDENT_EXCEEDED, survey.pace.per_hour,
                                  erfc(excess_per_hour(&whole, &survey) / sqrt(2 * variance)) / 2,
                                  NAN};
    const struct course_point *now = &trend->stretch.parts[trend->stretch.part_count - 1];
    bool is_below = now->value <= level_margin * survey.peak + 2 * sqrt(now->variance) &&
                    survey.peak >= now->value / 2;
    bool is_alike = survey.pace.per_hour >= unlike_share * whole.pace.per_hour &&
                    !is_faster(&whole, &survey, rule) && !is_faster(&late, &late_survey, rule);
    if (is_below && survey.fall >= recurring_share * trend->stretch.rise) {
        precedent.kind =
            has_like_climb(trend, earlier, earlier_count) ? PRECEDENT_RECURRING : PRECEDENT_HIGHER;
        precedent.ends_at = fmax(survey.peak, now->value);
    } else if (is_alike) {
        precedent.kind =
            survey.has_ended && survey.has_outlived ? PRECEDENT_ENDED : PRECEDENT_ALIKE;
        if (precedent.kind == PRECEDENT_ENDED)
            precedent.ends_at = now->value + fmax(0, survey.peak - survey.pace.level);
    } else if (is_below && (survey.has_ended || !survey.covers)) {
        bool is_unseen = !survey.covers && survey.has_ended && survey.has_outlived;
        precedent.kind = is_unseen ? PRECEDENT_ENDED : PRECEDENT_HIGHER;
        precedent.ends_at = fmax(survey.peak, now->value);
    }
    return precedent;
}
