#include "store/rows.h"

#include <string.h>

bool values_are_zero(const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i])
            return false;
    return true;
}

bool sample_types_has_temporality(const struct sample_types *sample_types,
                                  enum temporality temporality)
{
    for (size_t i = 0; i < sample_types->metric_count; i++)
        if (sample_types->metrics[i].temporality == temporality)
            return true;
    return false;
}

static size_t row_bytes(const struct rows *rows)
{
    return (rows->width + 1) * sizeof(int64_t);
}

static struct rows rows_new(struct arena *arena, size_t width, size_t capacity)
{
    return (struct rows){width, 0, arena_allocate(arena, capacity, (width + 1) * sizeof(int64_t))};
}

struct site_sums site_sums_of_all(const struct sample_types *sample_types)
{
    return (struct site_sums){.rows.width = sample_types->metric_count};
}

struct site_sums site_sums_of_levels(const struct sample_types *sample_types)
{
    return (struct site_sums){.rows.width = sample_types->metric_count,
                              .metrics = sample_types->metrics};
}

static int64_t hash_to_id(struct site_sums *site_sums, int64_t hash)
{
    uint64_t *id = map_insert(&site_sums->arena, &site_sums->id_of_hash, (uint64_t)hash, NULL);
    *id = *id ?: site_sums->id_of_hash.count;
    return (int64_t)*id;
}

static int64_t *site_sums_row(struct site_sums *site_sums, int64_t site)
{
    struct rows *rows = &site_sums->rows;
    uint32_t *number = id_map_at(&site_sums->arena, &site_sums->row_numbers,
                                 site_sums->is_by_hash ? hash_to_id(site_sums, site) : site);
    if (!*number) {
        if (rows->count == site_sums->capacity)
            rows->cells = vector_enlarge(&site_sums->arena, rows->cells, &site_sums->capacity,
                                         MAX(rows->count + 1, 64), row_bytes(rows));
        *number = (uint32_t)++rows->count;
        memset(rows_at(rows, *number - 1), 0, row_bytes(rows));
        *rows_at(rows, *number - 1) = site;
    }
    return rows_at(rows, *number - 1);
}

void site_sums_add(struct site_sums *site_sums, int64_t site, int64_t weight, size_t first_column,
                   const int64_t *values, size_t count)
{
    int64_t *row = NULL;
    for (size_t i = 0, column = first_column; i < count && column < site_sums->rows.width;
         i++, column++) {
        if (!values[i] ||
            (site_sums->metrics && site_sums->metrics[column].temporality == TEMPORALITY_COUNTER))
            continue;
        if (!row)
            row = site_sums_row(site_sums, site);
        row[1 + column] = value_add(row[1 + column], weight, values[i]);
    }
}

void site_sums_add_rows(struct site_sums *site_sums, int64_t weight, const struct rows *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        site_sums_add(site_sums, *rows_at(rows, i), weight, 0, rows_at(rows, i) + 1, rows->width);
}

static int row_compare(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

struct rows site_sums_sorted(struct arena *arena, const struct site_sums *site_sums)
{
    struct rows sorted = rows_new(arena, site_sums->rows.width, site_sums->rows.count);
    for (size_t i = 0; i < site_sums->rows.count; i++) {
        const int64_t *row = rows_at(&site_sums->rows, i);
        if (!values_are_zero(row + 1, sorted.width))
            memcpy(rows_at(&sorted, sorted.count++), row, row_bytes(&sorted));
    }
    qsort(sorted.cells, sorted.count, row_bytes(&sorted), row_compare);
    return sorted;
}

void site_sums_release(struct site_sums *site_sums)
{
    arena_release(&site_sums->arena);
    *site_sums = (struct site_sums){0};
}

struct rows rows_subtract(struct arena *arena, const struct rows *after, const struct rows *before)
{
    struct rows result = rows_new(arena, after->width, after->count + before->count);
    for (size_t a = 0, b = 0; a < after->count || b < before->count;) {
        int64_t after_site = a < after->count ? *rows_at(after, a) : INT64_MAX;
        int64_t before_site = b < before->count ? *rows_at(before, b) : INT64_MAX;
        const int64_t *plus = after_site <= before_site ? rows_at(after, a++) : NULL;
        const int64_t *minus = before_site <= after_site ? rows_at(before, b++) : NULL;
        int64_t *row = rows_at(&result, result.count);
        row[0] = MIN(after_site, before_site);
        for (size_t cell = 1; cell <= result.width; cell++)
            row[cell] = value_add(plus ? plus[cell] : 0, -1, minus ? minus[cell] : 0);
        result.count += !values_are_zero(row + 1, result.width);
    }
    return result;
}

int64_t rows_total(const struct rows *rows, size_t column)
{
    int64_t total = 0;
    for (size_t i = 0; i < rows->count; i++)
        total = value_add(total, 1, rows_at(rows, i)[1 + column]);
    return total;
}

enum { VARINT_MAX_BYTES = 10 };

static uint8_t *varint_put(uint8_t *cursor, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *cursor++ = (uint8_t)(value | 0x80);
    *cursor++ = (uint8_t)value;
    return cursor;
}

static uint64_t varint_take(const uint8_t **cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*cursor)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

void rows_pack(const struct rows *rows, struct buffer *out)
{
    size_t cell_count = rows->count * (rows->width + 1);
    uint8_t *start = (uint8_t *)buffer_reserve(out, (cell_count + 2) * VARINT_MAX_BYTES);
    uint8_t *cursor = varint_put(varint_put(start, rows->width), rows->count);
    int64_t site = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const int64_t *row = rows_at(rows, i);
        cursor = varint_put(cursor, (uint64_t)(row[0] - site));
        site = row[0];
        for (size_t cell = 1; cell <= rows->width; cell++)
            cursor = varint_put(cursor, (uint64_t)row[cell]);
    }
    buffer_advance(out, (size_t)(cursor - start));
}

struct rows rows_unpack(struct arena *arena, const uint8_t *packed)
{
    size_t width = varint_take(&packed);
    size_t count = varint_take(&packed);
    struct rows rows = rows_new(arena, width, count);
    for (int64_t site = 0; rows.count < count; rows.count++) {
        int64_t *row = rows_at(&rows, rows.count);
        site += (int64_t)varint_take(&packed);
        row[0] = site;
        for (size_t cell = 1; cell <= width; cell++)
            row[cell] = (int64_t)varint_take(&packed);
    }
    return rows;
}
