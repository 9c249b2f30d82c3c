#include "report/text/wording.h"

#include "base/clock.h"

#include <math.h>
#include <stdio.h>

enum { SPARKLINE_WIDTH = 10 };

/* A sparkline spans at least this share of its highest value, or steady values would look wild. */
static const double least_spark_share = 0.3;

static const struct short_text nothing = {""};

struct short_text wording_value(double value, const char *unit)
{
    return isfinite(value) ? value_format(value, unit) : nothing;
}

struct short_text wording_change(double change, const char *unit)
{
    return isfinite(change) ? change_format(change, unit) : nothing;
}

struct short_text wording_share(double part, double whole)
{
    struct short_text out = nothing;
    if (whole != 0 && isfinite(part / whole))
        snprintf(out.text, sizeof out.text, "%.1f%%", 100 * part / fabs(whole) + 0.0);
    return out;
}

struct short_text wording_relative_change(double change, double whole)
{
    struct short_text out = nothing;
    double percent = whole != 0 ? 100 * change / fabs(whole) : NAN;
    if (isfinite(percent) && change != 0)
        snprintf(out.text, sizeof out.text, "%+.*f%%", fabs(percent) < 9.95, percent);
    return out;
}

const char *wording_margin(struct arena *arena, double value, double low, double high,
                           const char *unit)
{
    double width = high - low;
    if (!isfinite(width) || width <= 0)
        return "";
    if (fabs(low + high - 2 * value) < 0.05 * width)
        return arena_printf(arena, "±%s", value_format(width / 2, unit).text);
    return arena_printf(arena, "%s to %s", change_format(low, unit).text,
                        change_format(high, unit).text);
}

const char *wording_movement(struct arena *arena, const struct estimate *estimate, const char *unit)
{
    if (!isfinite(estimate->delta))
        return "unknown";
    if (estimate->delta == 0)
        return arena_printf(arena, "%s on both sides", wording_value(estimate->new, unit).text);
    struct short_text percent = wording_relative_change(estimate->delta, estimate->base);
    return arena_printf(arena, "%s%s, from %s to %s", change_format(estimate->delta, unit).text,
                        *percent.text ? arena_printf(arena, " (%s)", percent.text) : "",
                        wording_value(estimate->base, unit).text,
                        wording_value(estimate->new, unit).text);
}

const char *wording_interval(struct arena *arena, double low, double high, const char *unit)
{
    if (!isfinite(high - low))
        return "no interval can be given";
    if (low == high)
        return "no sampling error";
    return arena_printf(arena, "95%% interval %s to %s", change_format(low, unit).text,
                        change_format(high, unit).text);
}

struct short_text wording_count(size_t count, const char *noun)
{
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%zu %s%s%s", count, noun,
             count != 1 && text_ends_with(noun, "s") ? "e" : "", text_plural(count));
    return out;
}

const char *wording_location(struct arena *arena, const struct location *location)
{
    if (text_is_empty(location->file))
        return "";
    const char *file = text_base_name(location->file);
    const char *text =
        location->line > 0 ? arena_printf(arena, "%s:%lld", file, (long long)location->line) : file;
    return text_ends_with(location->name, text) ? "" : text;
}

const char *wording_row_notes(struct arena *arena, const struct diff_row *row)
{
    text_vector notes = {0};
    if (row->status == ROW_UNCHANGED)
        VECTOR_PUSH(arena, &notes, "within noise");
    if (row->is_outside_verdict)
        VECTOR_PUSH(arena, &notes, "outside the verdict");
    if (row->renamed_from)
        VECTOR_PUSH(arena, &notes, "renamed");
    return text_join(arena, notes.items, notes.count, ", ");
}

const char *wording_side(struct arena *arena, const struct side_summary *side)
{
    SCOPED(buffer_release) struct buffer text = {0};
    const char *selector = side->selector ? side->selector : "";
    const char *description = text_is_empty(side->description) ? selector : side->description;
    /* Only a stored side's description repeats its selector; a file may be called "heap". */
    if (side->service ? !strstr(description, selector) : !text_equal(description, selector))
        buffer_printf(&text, "%s, ", selector);
    buffer_add_text(&text, description);
    if (side->snapshot_count != 1)
        buffer_printf(&text, "; %s, %s", wording_count(side->process_count, "process").text,
                      wording_count(side->snapshot_count, "snapshot").text);
    text_vector causes = {0};
    if (side->stale_count)
        VECTOR_PUSH(arena, &causes, arena_printf(arena, "%zu stale", side->stale_count));
    if (side->warmup_count)
        VECTOR_PUSH(arena, &causes, arena_printf(arena, "%zu in warm-up", side->warmup_count));
    if (causes.count)
        buffer_printf(&text, " (left out: %s)", text_join(arena, causes.items, causes.count, ", "));
    return arena_text(arena, buffer_text(&text));
}

struct short_text wording_time(int64_t unix_ns)
{
    return unix_ns ? time_format(unix_ns) : nothing;
}

void spark_range_include(struct spark_range *range, const point_list *points)
{
    for (size_t i = 0; i < points->count; i++) {
        double value = points->items[i].value;
        range->low = range->is_set ? fmin(range->low, value) : value;
        range->high = range->is_set ? fmax(range->high, value) : value;
        range->is_set = true;
    }
}

struct short_text wording_sparkline(const point_list *points, struct spark_range range)
{
    static const char bars[][4] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t bar_bytes = sizeof bars[0] - 1, bar_count = COUNT_OF(bars);
    struct short_text out = nothing;
    double extent = fmax(range.high - range.low, least_spark_share * fabs(range.high));
    double middle = (range.low + range.high) / 2;
    size_t width = points->count < 2 ? points->count : SPARKLINE_WIDTH;
    for (size_t column = 0; column < width; column++) {
        size_t first = column * points->count / width;
        size_t end = MAX((column + 1) * points->count / width, first + 1);
        double mean = 0;
        for (size_t i = first; i < end; i++)
            mean += points->items[i].value / (double)(end - first);
        double height = extent > 0 ? (0.5 + (mean - middle) / extent) * (double)bar_count : 0;
        size_t bar = (size_t)fmin(fmax(height, 0), (double)(bar_count - 1));
        memcpy(out.text + column * bar_bytes, bars[bar], bar_bytes);
    }
    return out;
}

struct short_text wording_sparkline_in_time(struct arena *arena, const point_list *points,
                                            struct spark_range range)
{
    enum { SAMPLE_COUNT = 8 * SPARKLINE_WIDTH };
    point_list even = {0};
    for (size_t i = 0, at = 0; points->count > 1 && i < SAMPLE_COUNT; i++) {
        int64_t first = points->items[0].time_unix_ns,
                time = first + (points->items[points->count - 1].time_unix_ns - first) /
                                   (SAMPLE_COUNT - 1) * (int64_t)i;
        while (at + 1 < points->count &&
               points->items[at + 1].time_unix_ns - time < time - points->items[at].time_unix_ns)
            at++;
        VECTOR_PUSH(arena, &even, points->items[at]);
    }
    return wording_sparkline(even.count ? &even : points, range);
}

enum tone verdict_tone(enum verdict verdict)
{
    static const enum tone tones[] = {
        [VERDICT_NO_CHANGE] = TONE_STRONG,   [VERDICT_IMPROVED] = TONE_GOOD,
        [VERDICT_REGRESSED] = TONE_BAD,      [VERDICT_MIXED] = TONE_DOUBT,
        [VERDICT_INSUFFICIENT] = TONE_DOUBT, [VERDICT_LEAK] = TONE_BAD,
        [VERDICT_NO_LEAK] = TONE_GOOD,
    };
    return tones[verdict];
}

enum tone change_tone(double change, bool is_significant)
{
    if (!is_significant || change == 0)
        return TONE_PLAIN;
    return change > 0 ? TONE_BAD : TONE_GOOD;
}

const char *wording_pair(struct arena *arena, const struct side_summary *base,
                         const struct side_summary *new)
{
    if (!new)
        return "";
    bool is_one_service = new->service && (!base || text_equal(base->service, new->service));
    /* Windows, and replicas of one release, are told apart by how they were written. */
    bool has_releases = is_one_service && new->release &&
                        (!base || (base->release && !text_equal(base->release, new->release)));
    const char *service = is_one_service ? arena_printf(arena, "%s, ", new->service) : "";
    if (!base)
        return arena_printf(arena, "%s%s", service, has_releases ? new->release : new->selector);
    return arena_printf(arena, "%s%s → %s", service, has_releases ? base->release : base->selector,
                        has_releases ? new->release : new->selector);
}

const char *wording_traffic_ratio(struct arena *arena, double ratio)
{
    return arena_printf(arena, ratio < 1.2 ? "%.2f times the traffic" : "%.1f times the traffic",
                        ratio);
}

const char *wording_traffic(struct arena *arena, const struct traffic *traffic)
{
    if (!traffic->source)
        return arena_printf(arena, "Many functions' allocation moved alike, which looks like %s.",
                            wording_traffic_ratio(arena, traffic->ratio));
    return arena_printf(arena, "Traffic: %s → %s requests a second to each process, by %s.",
                        value_format(traffic->base, "count").text,
                        value_format(traffic->new, "count").text, traffic->source);
}

const char *wording_traffic_effect(struct arena *arena, const struct estimate *estimate,
                                   double ratio, const char *unit)
{
    static const double telling_share = 0.02;
    const struct adjusted_change *adjusted = &estimate->adjusted;
    if (estimate->may_be_traffic)
        return arena_printf(arena, ", which %s may or may not explain",
                            wording_traffic_ratio(arena, ratio));
    if (ratio == 1 ||
        !(fabs(adjusted->delta - estimate->delta) > telling_share * fabs(estimate->base)))
        return "";
    if (!estimate->is_significant)
        return arena_printf(arena, ", which %s explains", wording_traffic_ratio(arena, ratio));
    return arena_printf(arena, "; allowing for %s, %s", wording_traffic_ratio(arena, ratio),
                        wording_change(adjusted->delta, unit).text);
}
