#include "store/clickhouse/records.h"

#include "base/units.h"

enum { NUMBERS_PER_GAUGE = 6 };

uint64_t block_quarter(const struct block *block)
{
    return (uint64_t)(block->start_unix_ns / (15 * MINUTE_NS));
}

static __int128 start_sum_ms(const struct block *block)
{
    return (__int128)(block->start_unix_ns / MILLISECOND_NS) * block->extent.fresh_count;
}

static void readings_encode(const struct readings *readings, struct buffer *out)
{
    size_t count = 0;
    for (size_t i = 0; readings && i < GAUGE_COUNT; i++)
        count += readings->of[i].count > 0;
    wire_put_length(out, count * NUMBERS_PER_GAUGE);
    for (size_t i = 0; count && i < GAUGE_COUNT; i++) {
        const struct gauge_moments *of = &readings->of[i];
        double numbers[NUMBERS_PER_GAUGE] = {(double)i,   (double)of->count, of->mean,
                                             of->squares, of->minimum,       of->maximum};
        for (size_t j = 0; of->count > 0 && j < NUMBERS_PER_GAUGE; j++)
            wire_put_real(out, numbers[j]);
    }
}

static const struct readings *readings_decode(struct wire *wire, struct arena *arena)
{
    size_t length = wire_length(wire);
    wire->is_broken |= length % NUMBERS_PER_GAUGE != 0;
    struct readings *readings = length ? ARENA_NEW(arena, struct readings) : NULL;
    for (size_t i = 0; i < length / NUMBERS_PER_GAUGE; i++) {
        double numbers[NUMBERS_PER_GAUGE];
        for (size_t j = 0; j < NUMBERS_PER_GAUGE; j++)
            numbers[j] = wire_real(wire);
        if (numbers[0] >= 0 && numbers[0] < GAUGE_COUNT && numbers[1] > 0 && numbers[1] < 1e15)
            readings->of[(size_t)numbers[0]] = (struct gauge_moments){
                (int64_t)numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]};
    }
    return readings;
}

void block_write(const struct block *block, struct buffer *out)
{
    const struct extent *extent = &block->extent;
    wire_put_unsigned(out, block->stream);
    wire_put_byte(out, block->tier);
    wire_put_integer(out, block->start_unix_ns);
    wire_put_unsigned(out, block->source);
    wire_put_unsigned(out, block->id);
    wire_put_unsigned(out, block->content);
    wire_put_unsigned(out, block->series);
    wire_put_integer(out, extent->first_unix_ns);
    wire_put_integer(out, extent->last_unix_ns);
    wire_put_integer(out, extent->fresh_count);
    wire_put_integer(out, extent->stale_count);
    wire_put_integer(out, (int64_t)(extent->time_sum_ms - start_sum_ms(block)));
    wire_put_integer(out, extent->duration_ns);
    wire_put_integer(out, block->total);
    wire_put_integer(out, block->progress);
    wire_put_integer(out, block->hash);
    wire_put_integer(out, block->row_counts[0]);
    wire_put_integer(out, block->row_counts[1]);
    wire_put_real(out, block->magnitude);
    wire_put_byte(out, block->is_pinned);
    wire_put_byte(out, block->is_kept);
    readings_encode(block->readings, out);
    wire_put_unsigned(out, block->version);
}

struct block block_read(struct wire *wire, struct arena *arena)
{
    struct block block = {0};
    struct extent *extent = &block.extent;
    block.stream = wire_unsigned(wire);
    block.tier = wire_byte(wire);
    block.start_unix_ns = wire_integer(wire);
    block.source = wire_unsigned(wire);
    block.id = wire_unsigned(wire);
    block.content = wire_unsigned(wire);
    block.series = wire_unsigned(wire);
    extent->first_unix_ns = wire_integer(wire);
    extent->last_unix_ns = wire_integer(wire);
    extent->fresh_count = wire_integer(wire);
    extent->stale_count = wire_integer(wire);
    extent->time_sum_ms = start_sum_ms(&block) + wire_integer(wire);
    extent->duration_ns = wire_integer(wire);
    block.total = wire_integer(wire);
    block.progress = wire_integer(wire);
    block.hash = wire_integer(wire);
    block.row_counts[0] = wire_integer(wire);
    block.row_counts[1] = wire_integer(wire);
    block.magnitude = wire_real(wire);
    block.is_pinned = wire_byte(wire);
    block.is_kept = wire_byte(wire);
    block.readings = readings_decode(wire, arena);
    block.version = wire_unsigned(wire);
    return block;
}

static void layout_encode(const struct layout *layout, struct buffer *out)
{
    wire_put_text(out, layout->kind);
    wire_put_unsigned(out, layout->default_metric);
    wire_put_text(out, layout->period_type);
    wire_put_text(out, layout->period_unit);
    wire_put_integer(out, layout->period);
    wire_put_length(out, layout->metric_count);
    for (size_t i = 0; i < layout->metric_count; i++)
        wire_put_text(out, layout->metrics[i].name);
    wire_put_length(out, layout->metric_count);
    for (size_t i = 0; i < layout->metric_count; i++)
        wire_put_text(out, layout->metrics[i].unit);
    wire_put_length(out, layout->metric_count);
    for (size_t i = 0; i < layout->metric_count; i++)
        wire_put_byte(out, layout->metrics[i].temporality);
}

static const struct layout *layout_decode(struct wire *wire, struct arena *arena)
{
    struct layout *layout = ARENA_NEW(arena, struct layout);
    layout->kind = wire_text(wire, arena);
    layout->default_metric = wire_unsigned(wire);
    layout->period_type = wire_text(wire, arena);
    layout->period_unit = wire_text(wire, arena);
    layout->period = wire_integer(wire);
    layout->metric_count = wire_length(wire);
    layout->metrics = ARENA_ARRAY(arena, struct metric, layout->metric_count);
    for (size_t i = 0; i < layout->metric_count; i++)
        layout->metrics[i].name = wire_text(wire, arena);
    wire_expect_length(wire, layout->metric_count);
    for (size_t i = 0; i < layout->metric_count; i++)
        layout->metrics[i].unit = wire_text(wire, arena);
    wire_expect_length(wire, layout->metric_count);
    for (size_t i = 0; i < layout->metric_count; i++)
        layout->metrics[i].temporality = wire_byte(wire);
    wire->is_broken |= layout->default_metric >= layout->metric_count;
    return layout;
}

static void labels_encode(struct label_set labels, struct buffer *out)
{
    wire_put_length(out, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        wire_put_text(out, labels.items[i].key);
    wire_put_length(out, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        wire_put_text(out, labels.items[i].text);
}

static struct label_set labels_decode(struct wire *wire, struct arena *arena)
{
    size_t count = wire_length(wire);
    struct label *labels = ARENA_ARRAY(arena, struct label, count);
    for (size_t i = 0; i < count; i++)
        labels[i] = (struct label){wire_text(wire, arena), .unit = ""};
    wire_expect_length(wire, count);
    for (size_t i = 0; i < count; i++)
        labels[i].text = wire_text(wire, arena);
    return (struct label_set){labels, count};
}

void sighting_write(const struct sighting *sighting, struct buffer *out)
{
    const struct series *series = &sighting->series;
    wire_put_text(out, series->service);
    wire_put_unsigned(out, sighting->stream);
    wire_put_unsigned(out, sighting->source);
    wire_put_integer(out, series->id);
    wire_put_integer(out, series->process);
    wire_put_unsigned(out, sighting->instance_hash);
    wire_put_text(out, series->instance);
    labels_encode(series->labels, out);
    wire_put_text(out, series->release);
    wire_put_byte(out, sighting->release_source);
    wire_put_text(out, series->binary);
    wire_put_byte(out, series->is_binary_certain);
    wire_put_text(out, sighting->executable);
    wire_put_integer(out, series->started_unix_ns);
    wire_put_integer(out, series->first_unix_ns);
    wire_put_integer(out, series->last_unix_ns);
    wire_put_unsigned(out, series->snapshot_count);
    wire_put_unsigned(out, series->stale_count);
    wire_put_byte(out, sighting->top_tier);
    wire_put_byte(out, sighting->has_gauges);
    layout_encode(series->layout, out);
    wire_put_unsigned(out, sighting->version);
}

struct sighting sighting_read(struct wire *wire, struct arena *arena)
{
    struct sighting sighting = {0};
    struct series *series = &sighting.series;
    series->service = wire_text(wire, arena);
    sighting.stream = wire_unsigned(wire);
    sighting.source = wire_unsigned(wire);
    series->id = wire_integer(wire);
    series->process = wire_integer(wire);
    sighting.instance_hash = wire_unsigned(wire);
    series->instance = wire_text(wire, arena);
    series->labels = labels_decode(wire, arena);
    series->release = wire_text(wire, arena);
    sighting.release_source = wire_byte(wire);
    series->binary = wire_text(wire, arena);
    series->is_binary_certain = wire_byte(wire);
    sighting.executable = wire_text(wire, arena);
    series->started_unix_ns = wire_integer(wire);
    series->first_unix_ns = wire_integer(wire);
    series->last_unix_ns = wire_integer(wire);
    series->snapshot_count = wire_unsigned(wire);
    series->stale_count = wire_unsigned(wire);
    sighting.top_tier = wire_byte(wire);
    sighting.has_gauges = wire_byte(wire);
    series->layout = layout_decode(wire, arena);
    sighting.version = wire_unsigned(wire);
    return sighting;
}

void target_write(const struct target_info *target, struct buffer *out)
{
    wire_put_text(out, target->service);
    wire_put_text(out, target->instance);
    wire_put_text(out, target->kind);
    wire_put_text(out, target->url);
    wire_put_integer(out, target->last_success_unix_ns);
    wire_put_integer(out, target->last_error_unix_ns);
    wire_put_text(out, target->last_error);
    wire_put_unsigned(out, target->success_count);
    wire_put_unsigned(out, target->error_count);
    wire_put_unsigned(out, target->failing_count);
}

struct target_info target_read(struct wire *wire, struct arena *arena)
{
    struct target_info target = {0};
    target.service = wire_text(wire, arena);
    target.instance = wire_text(wire, arena);
    target.kind = wire_text(wire, arena);
    target.url = wire_text(wire, arena);
    target.last_success_unix_ns = wire_integer(wire);
    target.last_error_unix_ns = wire_integer(wire);
    const char *error = wire_text(wire, arena);
    target.last_error = *error ? error : NULL;
    target.success_count = wire_unsigned(wire);
    target.error_count = wire_unsigned(wire);
    target.failing_count = wire_unsigned(wire);
    return target;
}

void gap_write(const struct gap_info *gap, struct buffer *out)
{
    wire_put_text(out, gap->service);
    wire_put_text(out, gap->instance);
    wire_put_text(out, gap->kind);
    wire_put_text(out, gap->cause);
    wire_put_integer(out, gap->first_unix_ns);
    wire_put_integer(out, gap->last_unix_ns);
    wire_put_unsigned(out, gap->scrape_count);
}

struct gap_info gap_read(struct wire *wire, struct arena *arena)
{
    struct gap_info gap = {0};
    gap.service = wire_text(wire, arena);
    gap.instance = wire_text(wire, arena);
    gap.kind = wire_text(wire, arena);
    gap.cause = wire_text(wire, arena);
    gap.first_unix_ns = wire_integer(wire);
    gap.last_unix_ns = wire_integer(wire);
    gap.scrape_count = wire_unsigned(wire);
    return gap;
}
