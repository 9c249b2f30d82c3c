#include "store/ship/loader.h"

#include "store/clickhouse/dictionary.h"
#include "store/content_hash.h"

#include <inttypes.h>
#include <math.h>

/* The server holds thousands of rows in memory as it merges, so none may be large. */
enum { VALUES_PER_ROW = 1024 };

#define INSERT_BYTES ((size_t)(16 * MIB))

/* Up to VALUES_PER_ROW values of one metric that are not 0. */
struct chunk {
    size_t metric, index, count;
    int64_t sites[VALUES_PER_ROW], amounts[VALUES_PER_ROW];
};

static void chunk_write(const struct block *block, const struct chunk *chunk, bool is_counter,
                        struct buffer *out)
{
    row_binary_put_unsigned(out, block->stream);
    row_binary_put_byte(out, block->tier);
    row_binary_put_unsigned(out, block_quarter(block));
    row_binary_put_byte(out, is_counter);
    row_binary_put_unsigned(out, chunk->metric);
    row_binary_put_unsigned(out, chunk->index);
    row_binary_put_integer(out, block->time_stats.first_unix_ns);
    row_binary_put_integer(out, block->time_stats.last_unix_ns);
    row_binary_put_unsigned(out, block->source);
    row_binary_put_unsigned(out, block->content);
    row_binary_put_byte(out, block->is_kept);
    row_binary_put_length(out, chunk->count);
    for (size_t i = 0; i < chunk->count; i++)
        row_binary_put_integer(out, chunk->sites[i]);
    row_binary_put_length(out, chunk->count);
    for (size_t i = 0; i < chunk->count; i++)
        row_binary_put_integer(out, chunk->amounts[i]);
    row_binary_put_unsigned(out, block->version);
}

static void metric_write(struct block *block, const struct rows *rows, size_t metric,
                         bool is_counter, struct buffer *out)
{
    struct chunk chunk = {metric};
    double magnitude = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const int64_t *row = rows_at(rows, i);
        if (row[1 + metric]) {
            chunk.sites[chunk.count] = row[0];
            chunk.amounts[chunk.count++] = row[1 + metric];
            magnitude += fabs((double)row[1 + metric]);
        }
        if (chunk.count == VALUES_PER_ROW || (chunk.count && i + 1 == rows->count)) {
            chunk_write(block, &chunk, is_counter, out);
            block->row_counts[is_counter]++;
            chunk.index++;
            chunk.count = 0;
        }
    }
    if (!is_counter)
        block->magnitude = MAX(block->magnitude, magnitude);
}

/* A sum that changes gets new rows, so a reader never meets half of each. The order of the sites
 * counts, because it decides which row a value is in. */
static uint64_t block_content(const struct block *block, const struct rows *rows)
{
    uint64_t place = hash_join(hash_join(block->source, block->stream), block->id);
    place = hash_join(hash_join(place, block->tier), (uint64_t)block->time_stats.first_unix_ns);
    return hash_bytes(rows->cells, rows->count * (rows->width + 1) * sizeof *rows->cells, place);
}

struct error *loader_add_block(struct loader *loader, struct block block,
                               const struct sample_types *sample_types, const struct rows *rows)
{
    block.source = loader->source;
    block.version = loader->version;
    block.content = block_content(&block, rows);
    size_t old_bytes = loader->samples.size;
    for (size_t i = 0; i < sample_types->metric_count; i++)
        metric_write(&block, rows, i, sample_types->metrics[i].temporality == TEMPORALITY_COUNTER,
                     &loader->samples);
    loader->value_bytes += loader->samples.size - old_bytes;
    block_write(&block, &loader->blocks);
    if (loader->samples.size < INSERT_BYTES)
        return NULL;
    return client_insert(loader->client, STATEMENT(SAMPLE_INSERT), &loader->samples);
}

void loader_add_source_series(struct loader *loader, struct source_series sourced)
{
    sourced.source = loader->source;
    sourced.version = loader->version;
    source_series_write(&sourced, &loader->series);
}

static void loader_sign(const struct loader *loader, struct buffer *row)
{
    row_binary_put_unsigned(row, loader->source);
    row_binary_put_unsigned(row, loader->version);
}

void loader_add_target(struct loader *loader, const struct target_info *target)
{
    target_write(target, &loader->targets);
    loader_sign(loader, &loader->targets);
}

void loader_add_gap(struct loader *loader, const struct gap_info *gap)
{
    gap_write(gap, &loader->gaps);
    loader_sign(loader, &loader->gaps);
}

void loader_add_termination(struct loader *loader, const struct termination *termination)
{
    termination_write(termination, &loader->terminations);
    loader_sign(loader, &loader->terminations);
}

void loader_add_acceptance(struct loader *loader, const struct acceptance *acceptance,
                           bool is_withdrawn)
{
    acceptance_write(acceptance, &loader->acceptances);
    row_binary_put_byte(&loader->acceptances, is_withdrawn);
    loader_sign(loader, &loader->acceptances);
}

void loader_withdraw(struct loader *loader, uint64_t stream, struct window window, bool erases)
{
    sql_add_item(erases ? &loader->erased : &loader->outdated, " OR ",
                 "(stream = %" PRIu64 " AND last_unix_ns >= %" PRId64
                 " AND first_unix_ns <= %" PRId64 ")",
                 stream, window.since_unix_ns, window.until_unix_ns);
}

/* Rows marked as deleted take effect at once, which a mutation does not. Their version lies between
 * that of the rows which they replace and that of the rows which this step adds. */
static struct error *loader_mark_deleted(const struct loader *loader, const char *statement,
                                         const char *condition)
{
    return client_run(loader->client, statement,
                      PARAMETERS(WITH_SQL("condition", condition),
                                 WITH_UNSIGNED("version", loader->version - 1)));
}

static const char *loader_condition(const struct loader *loader, struct arena *arena,
                                    const struct buffer *windows)
{
    return arena_printf(arena, "source = %" PRIu64 " AND version < %" PRIu64 " AND (%s)",
                        loader->source, loader->version - 1, buffer_text(windows));
}

static struct error *loader_send_withdrawals(const struct loader *loader)
{
    SCOPED(arena_release) struct arena arena = {0};
    if (loader->outdated.size)
        TRY(loader_mark_deleted(loader, STATEMENT(BLOCKS_WITHDRAW),
                                arena_printf(&arena, "tier >= %d AND %s", BLOCK_HOUR,
                                             loader_condition(loader, &arena, &loader->outdated))));
    if (!loader->erased.size)
        return NULL;
    const char *condition = loader_condition(loader, &arena, &loader->erased);
    TRY(loader_mark_deleted(loader, STATEMENT(SERIES_WITHDRAW), condition));
    TRY(loader_mark_deleted(loader, STATEMENT(BLOCKS_WITHDRAW), condition));
    return schema_delete(loader->client, loader->schema, "sample", condition);
}

struct error *loader_finish(struct loader *loader, const struct stack_table *stack_table,
                            const uint64_t *site_hashes)
{
    const struct client *client = loader->client;
    TRY(dictionary_write(client, stack_table, site_hashes));
    TRY(client_insert(client, STATEMENT(SAMPLE_INSERT), &loader->samples));
    TRY(client_insert(client, STATEMENT(BLOCK_INSERT), &loader->blocks));
    TRY(client_insert(client, STATEMENT(SERIES_INSERT), &loader->series));
    TRY(loader_send_withdrawals(loader));
    TRY(client_insert(client, STATEMENT(ACCEPTANCE_INSERT), &loader->acceptances));
    TRY(client_insert(client, STATEMENT(TERMINATION_INSERT), &loader->terminations));
    TRY(client_insert(client, STATEMENT(TARGET_INSERT), &loader->targets));
    return client_insert(client, STATEMENT(GAP_INSERT), &loader->gaps);
}

void loader_release(struct loader *loader)
{
    struct buffer *buffers[] = {&loader->samples, &loader->blocks,      &loader->series,
                                &loader->targets, &loader->gaps,        &loader->outdated,
                                &loader->erased,  &loader->acceptances, &loader->terminations};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_release(buffers[i]);
}
