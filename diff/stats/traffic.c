#include "diff/stats/traffic.h"

#include "base/text.h"
#include "diff/rows/grouping.h"

#include <float.h>
#include <math.h>

static const double trickle_per_second = 0.5;

double traffic_ratio(double base, double new)
{
    return isnan(base) || isnan(new)
               ? 1
               : fmax(new, trickle_per_second) / fmax(base, trickle_per_second);
}

struct traffic traffic_from_counters(struct arena *arena, const side_gauges sides[2])
{
    double rates[2];
    for (size_t side = 0; side < 2; side++) {
        struct side_quantity requests = side_quantity_of(arena, &sides[side], QUANTITY_REQUESTS);
        rates[side] = requests.processes.count ? side_quantity_moments(&requests, 0).mean : NAN;
    }
    const char *source = side_gauges_request_counter(&sides[0]);
    if (isnan(rates[0] + rates[1]) || !source ||
        !text_equal(source, side_gauges_request_counter(&sides[1])))
        return (struct traffic){NAN, NAN, 1};
    return (struct traffic){rates[0], rates[1], traffic_ratio(rates[0], rates[1]),
                            arena_text(arena, source)};
}

typedef VECTOR(double) ratio_list;

static int compare_ratios(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* The mean of each row, and its sampling variance. */
static const struct row_stats *mean_rows(struct arena *arena, const struct grouping *grouping,
                                         size_t side)
{
    struct site_groups map = grouping_map(grouping, side);
    process_list processes = processes_aggregate(arena, grouping->inputs, side, &map);
    struct row_stats *means = ARENA_ARRAY(arena, struct row_stats, map.key_count);
    double count = (double)processes.count;
    for (const struct process_stats *process = processes.items;
         process < processes.items + processes.count; process++) {
        for (const struct row_stats *row = process->rows.items;
             row < process->rows.items + process->rows.count; row++) {
            means[row->key].mean += row->mean / count;
            means[row->key].sampling += row->sampling / (count * count);
        }
    }
    return means;
}

double traffic_guess_ratio(const struct inputs *allocation)
{
    /* A row tells if it is known this well, and has moved if by this factor beyond its error. A
     * rough row must move further. */
    static const double largest_error = 0.2, least_factor = 1.15, rough_error = 0.45, rough_z = 1.5;
    enum { FEWEST_MOVED = 5 };
    SCOPED(arena_release) struct arena scratch = {0};
    struct inputs inputs = *allocation;
    inputs.arena = &scratch;
    struct grouping grouping;
    grouping_build(&inputs, BY_OWNER, DETAIL_FUNCTIONS, &grouping);
    const struct row_stats *base = mean_rows(&scratch, &grouping, 0),
                           *new = mean_rows(&scratch, &grouping, 1);
    ratio_list rises = {0}, falls = {0};
    size_t telling_count = 0;
    for (uint32_t key = FIRST_ROW_KEY; key < grouping.keys.count; key++) {
        if (base[key].mean <= 0 || new[key].mean <= 0 || key == grouping.profiler_key)
            continue;
        double error = sqrt(base[key].sampling / pow(base[key].mean, 2) +
                            new[key].sampling / pow(new[key].mean, 2));
        double change = log(new[key].mean / base[key].mean);
        if (error > rough_error)
            continue;
        telling_count++;
        if (fabs(change) > log(least_factor) + (error > largest_error ? rough_z : 1) * error)
            VECTOR_PUSH(&scratch, change > 0 ? &rises : &falls, fabs(change));
    }
    ratio_list *moved = rises.count >= falls.count ? &rises : &falls;
    if (moved->count < FEWEST_MOVED || 3 * moved->count < telling_count)
        return 1;
    /* A row with some background work moves less than traffic does, so the larger ones tell. */
    VECTOR_SORT(moved, compare_ratios);
    return exp(moved->items[moved->count * 3 / 4] * (moved == &rises ? 1 : -1));
}

struct traffic_shift traffic_band(double ratio)
{
    return (struct traffic_shift){fmin(ratio - 1, 0), fmax(ratio - 1, 0)};
}

struct slope slope_fit(const struct slope_sums *sums)
{
    /* Scrapes that come a little early or late move all counters alike, which looks like a slope.
     */
    static const double least_variation = 0.03;
    /* Neighbouring changes share a point. */
    static const double overlap = 1.5;
    enum { FEWEST_CHANGES = 10 };
    if (sums->count < FEWEST_CHANGES || sums->xx <= pow(least_variation, 2) * sums->traffic_square)
        return (struct slope){0};
    double slope = sums->xy / sums->xx,
           residual = fmax(0, sums->yy - slope * sums->xy) / (sums->count - 1);
    return (struct slope){slope, fmax(sqrt(overlap * residual / sums->xx), DBL_MIN)};
}

struct traffic_shift traffic_shift_by_slope(struct slope slope, double base, double base_traffic,
                                            double new_traffic)
{
    /* No service is quite linear. This share of the band's width is added to the error. */
    static const double curvature = 0.08;
    struct traffic_shift band = traffic_band(traffic_ratio(base_traffic, new_traffic));
    double width = band.most - band.least, reach = (new_traffic - base_traffic) / base;
    double error = fabs(slope.error * reach);
    if (slope.error <= 0 || !(2 * INTERVAL_Z * error < width))
        return band;
    double shift = fmin(fmax(slope.value * reach, band.least), band.most);
    /* Where traffic fell, that error shrinks with the value that is left. */
    double bend = band.most > 0 ? width : fmin(width, -log1p(-width) * (1 + shift));
    return (struct traffic_shift){shift, shift, hypot(error, curvature * bend)};
}
