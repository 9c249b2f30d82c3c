#include "diff/analysis/sizing.h"

#include <math.h>

/* GOMEMLIMIT is this many times Go's peak, and this share of what the container leaves to Go. */
static const double headroom = 1.15, soft_share = 0.9;

static double round_up(double bytes)
{
    double step = bytes < 128 * MIB ? MIB : 8 * MIB;
    return ceil(bytes / step) * step;
}

struct sizing sizing_advise(const struct fleet_service *service, double peak_live)
{
    const struct memory_parts *parts = &service->parts;
    double outside = fmax(0, parts->other), go_peak = service->peak_rss - outside;
    /* Below this the collector would have to run more often than it does by default. */
    double least = 2 * peak_live + parts->stacks + parts->runtime;
    double soft = round_up(headroom * go_peak);
    /* Under GOMEMLIMIT garbage may fill whatever room there is, so the peak shows no need. */
    if (soft > service->gomemlimit && !isnan(least))
        soft = fmax(service->gomemlimit, round_up(least));
    return (struct sizing){round_up(fmax(soft, go_peak) / soft_share + outside),
                           isnan(parts->other) && isnan(service->gomemlimit) ? NAN : soft};
}
