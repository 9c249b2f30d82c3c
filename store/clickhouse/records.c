#include "store/clickhouse/records.h"

#include "base/units.h"
#include "store/gauge_packing.h"

enum { NUMBERS_PER_GAUGE = 6 };

uint64_t block_quarter(const struct block *block)
{
    return (uint64_t)(block->start_unix_ns / (15 * MINUTE_NS));
}

static __int128 start_sum_ms(const struct block *block)
{
    return (__int128)(block->start_unix_ns / MILLISECOND_NS) * block->time_stats.fresh_count;
}

/* Reads the column `gauges`, which only blocks of format 1 fill, into the block's packed ones. */
static void old_gauges_decode(struct row_binary *reply, struct arena *arena, struct block *block)
{
    size_t length = row_binary_length(reply);
    if (!length)
        return;
    reply->is_broken |= length % NUMBERS_PER_GAUGE != 0;
    struct gauge_stats stats = {0};
    for (size_t i = 0; i < length / NUMBERS_PER_GAUGE; i++) {
        double numbers[NUMBERS_PER_GAUGE];
        for (size_t j = 0; j < NUMBERS_PER_GAUGE; j++)
            numbers[j] = row_binary_real(reply);
        if (numbers[0] >= 0 && numbers[0] < GAUGE_COUNT && numbers[1] > 0 && numbers[1] < 1e15)
            stats.of[(size_t)numbers[0]] = (struct gauge_moments){
                (int64_t)numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]};
    }
    gauge_stats_estimate_times(&stats, &block->time_stats);
    SCOPED(buffer_release) struct buffer packed = {0};
    gauge_stats_pack(&stats, block->time_stats.first_unix_ns, &packed);
    block->gauges =
        (struct bytes){arena_copy(arena, buffer_text(&packed), packed.size), packed.size};
}

void block_write(const struct block *block, struct buffer *out)
{
    const struct time_stats *time_stats = &block->time_stats;
    row_binary_put_unsigned(out, block->stream);
    row_binary_put_byte(out, block->tier);
    row_binary_put_integer(out, block->start_unix_ns);
    row_binary_put_unsigned(out, block->source);
    row_binary_put_unsigned(out, block->id);
    row_binary_put_unsigned(out, block->content);
    row_binary_put_unsigned(out, block->series);
    row_binary_put_integer(out, time_stats->first_unix_ns);
    row_binary_put_integer(out, time_stats->last_unix_ns);
    row_binary_put_integer(out, time_stats->fresh_count);
    row_binary_put_integer(out, time_stats->stale_count);
    row_binary_put_integer(out, (int64_t)(time_stats->time_sum_ms - start_sum_ms(block)));
    row_binary_put_integer(out, time_stats->duration_ns);
    row_binary_put_integer(out, block->total);
    row_binary_put_integer(out, block->progress);
    row_binary_put_integer(out, block->hash);
    row_binary_put_integer(out, block->row_counts[0]);
    row_binary_put_integer(out, block->row_counts[1]);
    row_binary_put_real(out, block->magnitude);
    row_binary_put_byte(out, block->is_pinned);
    row_binary_put_byte(out, block->is_kept);
    row_binary_put_bytes(out, block->gauges);
    row_binary_put_unsigned(out, block->version);
}

struct block block_read(struct row_binary *reply, struct arena *arena)
{
    struct block block = {0};
    struct time_stats *time_stats = &block.time_stats;
    block.stream = row_binary_unsigned(reply);
    block.tier = row_binary_byte(reply);
    block.start_unix_ns = row_binary_integer(reply);
    block.source = row_binary_unsigned(reply);
    block.id = row_binary_unsigned(reply);
    block.content = row_binary_unsigned(reply);
    block.series = row_binary_unsigned(reply);
    time_stats->first_unix_ns = row_binary_integer(reply);
    time_stats->last_unix_ns = row_binary_integer(reply);
    time_stats->fresh_count = row_binary_integer(reply);
    time_stats->stale_count = row_binary_integer(reply);
    time_stats->time_sum_ms = start_sum_ms(&block) + row_binary_integer(reply);
    time_stats->duration_ns = row_binary_integer(reply);
    block.total = row_binary_integer(reply);
    block.progress = row_binary_integer(reply);
    block.hash = row_binary_integer(reply);
    block.row_counts[0] = row_binary_integer(reply);
    block.row_counts[1] = row_binary_integer(reply);
    block.magnitude = row_binary_real(reply);
    block.is_pinned = row_binary_byte(reply);
    block.is_kept = row_binary_byte(reply);
    block.gauges = row_binary_bytes(reply, arena);
    old_gauges_decode(reply, arena, &block);
    block.version = row_binary_unsigned(reply);
    return block;
}

static void sample_types_encode(const struct sample_types *sample_types, struct buffer *out)
{
    row_binary_put_text(out, sample_types->kind);
    row_binary_put_unsigned(out, sample_types->default_metric);
    row_binary_put_text(out, sample_types->period_type);
    row_binary_put_text(out, sample_types->period_unit);
    row_binary_put_integer(out, sample_types->period);
    row_binary_put_length(out, sample_types->metric_count);
    for (size_t i = 0; i < sample_types->metric_count; i++)
        row_binary_put_text(out, sample_types->metrics[i].name);
    row_binary_put_length(out, sample_types->metric_count);
    for (size_t i = 0; i < sample_types->metric_count; i++)
        row_binary_put_text(out, sample_types->metrics[i].unit);
    row_binary_put_length(out, sample_types->metric_count);
    for (size_t i = 0; i < sample_types->metric_count; i++)
        row_binary_put_byte(out, sample_types->metrics[i].temporality);
}

static const struct sample_types *sample_types_decode(struct row_binary *reply, struct arena *arena)
{
    struct sample_types *sample_types = ARENA_NEW(arena, struct sample_types);
    sample_types->kind = row_binary_text(reply, arena);
    sample_types->default_metric = row_binary_unsigned(reply);
    sample_types->period_type = row_binary_text(reply, arena);
    sample_types->period_unit = row_binary_text(reply, arena);
    sample_types->period = row_binary_integer(reply);
    sample_types->metric_count = row_binary_length(reply);
    sample_types->metrics = ARENA_ARRAY(arena, struct metric, sample_types->metric_count);
    for (size_t i = 0; i < sample_types->metric_count; i++)
        sample_types->metrics[i].name = row_binary_text(reply, arena);
    row_binary_expect_length(reply, sample_types->metric_count);
    for (size_t i = 0; i < sample_types->metric_count; i++)
        sample_types->metrics[i].unit = row_binary_text(reply, arena);
    row_binary_expect_length(reply, sample_types->metric_count);
    for (size_t i = 0; i < sample_types->metric_count; i++)
        sample_types->metrics[i].temporality = row_binary_byte(reply);
    reply->is_broken |= sample_types->default_metric >= sample_types->metric_count;
    return sample_types;
}

static void labels_encode(struct label_set labels, struct buffer *out)
{
    row_binary_put_length(out, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        row_binary_put_text(out, labels.items[i].key);
    row_binary_put_length(out, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        row_binary_put_text(out, labels.items[i].text);
}

static struct label_set labels_decode(struct row_binary *reply, struct arena *arena)
{
    size_t count = row_binary_length(reply);
    struct label *labels = ARENA_ARRAY(arena, struct label, count);
    for (size_t i = 0; i < count; i++)
        labels[i] = (struct label){row_binary_text(reply, arena), .unit = ""};
    row_binary_expect_length(reply, count);
    for (size_t i = 0; i < count; i++)
        labels[i].text = row_binary_text(reply, arena);
    return (struct label_set){labels, count};
}

static const char *optional_text_read(struct row_binary *reply, struct arena *arena)
{
    const char *text = row_binary_text(reply, arena);
    return *text ? text : NULL;
}

void source_series_write(const struct source_series *sourced, struct buffer *out)
{
    const struct series *series = &sourced->series;
    row_binary_put_text(out, series->service);
    row_binary_put_unsigned(out, sourced->stream);
    row_binary_put_unsigned(out, sourced->source);
    row_binary_put_integer(out, series->id);
    row_binary_put_integer(out, series->process);
    row_binary_put_unsigned(out, sourced->instance_hash);
    row_binary_put_text(out, series->instance);
    labels_encode(series->labels, out);
    row_binary_put_text(out, series->release);
    row_binary_put_byte(out, sourced->release_source);
    row_binary_put_text(out, series->binary);
    row_binary_put_byte(out, series->is_binary_certain);
    row_binary_put_text(out, series->executable);
    row_binary_put_integer(out, series->started_unix_ns);
    row_binary_put_integer(out, series->first_unix_ns);
    row_binary_put_integer(out, series->last_unix_ns);
    row_binary_put_unsigned(out, series->snapshot_count);
    row_binary_put_unsigned(out, series->stale_count);
    row_binary_put_byte(out, sourced->top_tier);
    row_binary_put_byte(out, sourced->has_gauges);
    sample_types_encode(series->sample_types, out);
    row_binary_put_text(out, series->request_counter);
    row_binary_put_unsigned(out, sourced->version);
}

struct source_series source_series_read(struct row_binary *reply, struct arena *arena)
{
    struct source_series sourced = {0};
    struct series *series = &sourced.series;
    series->service = row_binary_text(reply, arena);
    sourced.stream = row_binary_unsigned(reply);
    sourced.source = row_binary_unsigned(reply);
    series->id = row_binary_integer(reply);
    series->process = row_binary_integer(reply);
    sourced.instance_hash = row_binary_unsigned(reply);
    series->instance = row_binary_text(reply, arena);
    series->labels = labels_decode(reply, arena);
    series->release = row_binary_text(reply, arena);
    sourced.release_source = row_binary_byte(reply);
    series->binary = row_binary_text(reply, arena);
    series->is_binary_certain = row_binary_byte(reply);
    series->executable = row_binary_text(reply, arena);
    series->started_unix_ns = row_binary_integer(reply);
    series->first_unix_ns = row_binary_integer(reply);
    series->last_unix_ns = row_binary_integer(reply);
    series->snapshot_count = row_binary_unsigned(reply);
    series->stale_count = row_binary_unsigned(reply);
    sourced.top_tier = row_binary_byte(reply);
    sourced.has_gauges = row_binary_byte(reply);
    series->sample_types = sample_types_decode(reply, arena);
    series->request_counter = optional_text_read(reply, arena);
    sourced.version = row_binary_unsigned(reply);
    return sourced;
}

void acceptance_write(const struct acceptance *acceptance, struct buffer *out)
{
    row_binary_put_text(out, acceptance->service);
    row_binary_put_text(out, acceptance->release);
    row_binary_put_text(out, acceptance->reason);
    row_binary_put_byte(out, acceptance->excuses_leaks);
    row_binary_put_integer(out, acceptance->time_unix_ns);
}

struct acceptance acceptance_read(struct row_binary *reply, struct arena *arena)
{
    struct acceptance acceptance = {0};
    acceptance.service = row_binary_text(reply, arena);
    acceptance.release = row_binary_text(reply, arena);
    acceptance.reason = row_binary_text(reply, arena);
    acceptance.excuses_leaks = row_binary_byte(reply);
    acceptance.time_unix_ns = row_binary_integer(reply);
    return acceptance;
}

void termination_write(const struct termination *termination, struct buffer *out)
{
    row_binary_put_text(out, termination->service);
    row_binary_put_text(out, termination->instance);
    row_binary_put_integer(out, termination->time_unix_ns);
    row_binary_put_byte(out, termination->has_left_discovery);
    row_binary_put_text(out, termination->reason);
    row_binary_put_integer(out, termination->exit_code);
    row_binary_put_integer(out, termination->restart_count);
}

struct termination termination_read(struct row_binary *reply, struct arena *arena)
{
    struct termination termination = {0};
    termination.service = row_binary_text(reply, arena);
    termination.instance = row_binary_text(reply, arena);
    termination.time_unix_ns = row_binary_integer(reply);
    termination.has_left_discovery = row_binary_byte(reply);
    termination.reason = row_binary_text(reply, arena);
    termination.exit_code = row_binary_integer(reply);
    termination.restart_count = row_binary_integer(reply);
    return termination;
}

void target_write(const struct target_info *target, struct buffer *out)
{
    row_binary_put_text(out, target->service);
    row_binary_put_text(out, target->instance);
    row_binary_put_text(out, target->kind);
    row_binary_put_text(out, target->url);
    row_binary_put_integer(out, target->last_success_unix_ns);
    row_binary_put_integer(out, target->last_error_unix_ns);
    row_binary_put_text(out, target->last_error);
    row_binary_put_unsigned(out, target->success_count);
    row_binary_put_unsigned(out, target->error_count);
    row_binary_put_unsigned(out, target->failing_count);
    row_binary_put_integer(out, target->left_unix_ns);
}

struct target_info target_read(struct row_binary *reply, struct arena *arena)
{
    struct target_info target = {0};
    target.service = row_binary_text(reply, arena);
    target.instance = row_binary_text(reply, arena);
    target.kind = row_binary_text(reply, arena);
    target.url = row_binary_text(reply, arena);
    target.last_success_unix_ns = row_binary_integer(reply);
    target.last_error_unix_ns = row_binary_integer(reply);
    target.last_error = optional_text_read(reply, arena);
    target.success_count = row_binary_unsigned(reply);
    target.error_count = row_binary_unsigned(reply);
    target.failing_count = row_binary_unsigned(reply);
    target.left_unix_ns = row_binary_integer(reply);
    return target;
}

void gap_write(const struct gap_info *gap, struct buffer *out)
{
    row_binary_put_text(out, gap->service);
    row_binary_put_text(out, gap->instance);
    row_binary_put_text(out, gap->kind);
    row_binary_put_text(out, gap->cause);
    row_binary_put_integer(out, gap->first_unix_ns);
    row_binary_put_integer(out, gap->last_unix_ns);
    row_binary_put_unsigned(out, gap->scrape_count);
}

struct gap_info gap_read(struct row_binary *reply, struct arena *arena)
{
    struct gap_info gap = {0};
    gap.service = row_binary_text(reply, arena);
    gap.instance = row_binary_text(reply, arena);
    gap.kind = row_binary_text(reply, arena);
    gap.cause = row_binary_text(reply, arena);
    gap.first_unix_ns = row_binary_integer(reply);
    gap.last_unix_ns = row_binary_integer(reply);
    gap.scrape_count = row_binary_unsigned(reply);
    return gap;
}
