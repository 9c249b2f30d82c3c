/* Values by stored site, in the three forms that the store needs: sums to add them up in, sorted
 * rows to compare and write, and packed rows to keep in memory. */
#pragma once

#include "base/buffer.h"
#include "base/id_map.h"
#include "profile/profile.h"

/* A sum that no longer fits. It stays so whatever is added, and reading it is an error. */
#define VALUE_OVERFLOW INT64_MAX

static inline int64_t value_add(int64_t sum, int64_t weight, int64_t value)
{
    int64_t term;
    if (sum == VALUE_OVERFLOW || value == VALUE_OVERFLOW ||
        __builtin_mul_overflow(weight, value, &term) || __builtin_add_overflow(sum, term, &sum))
        return VALUE_OVERFLOW;
    return sum;
}

/* Each row is a site's id and then `width` values. */
struct rows {
    size_t width, count;
    int64_t *cells;
};

static inline int64_t *rows_at(const struct rows *rows, size_t index)
{
    return rows->cells + index * (rows->width + 1);
}

bool values_are_zero(const int64_t *values, size_t count);

/* Rows in order of arrival, which may be all zero. */
struct site_sums {
    struct arena arena;
    struct rows rows;
    size_t capacity;
    struct id_map row_numbers; /* of each site, from 1 */
    bool is_by_hash;           /* set it if sites are known by their hashes, not by dense ids */
    struct map id_of_hash;
    const struct metric *metrics; /* if set, the counters among them are left out */
};

/* Sums of every column, or of all but the counters. The sample types must outlive it. */
struct site_sums site_sums_of_all(const struct sample_types *sample_types);
struct site_sums site_sums_of_levels(const struct sample_types *sample_types);

/* Adds `weight` times `count` values to a site's columns, from `first_column` on. */
void site_sums_add(struct site_sums *site_sums, int64_t site, int64_t weight, size_t first_column,
                   const int64_t *values, size_t count);

void site_sums_add_rows(struct site_sums *site_sums, int64_t weight, const struct rows *rows);

/* A copy of the rows that are not all zero, by site. The functions below need that order. */
struct rows site_sums_sorted(struct arena *arena, const struct site_sums *site_sums);

/* For SCOPED. */
void site_sums_release(struct site_sums *site_sums);

/* The rows of `after` - `before` that are not all zero. */
struct rows rows_subtract(struct arena *arena, const struct rows *after, const struct rows *before);

int64_t rows_total(const struct rows *rows, size_t column);

/* About a quarter of the size. For memory only: the encoding is not part of the format. */
void rows_pack(const struct rows *rows, struct buffer *out);
struct rows rows_unpack(struct arena *arena, const uint8_t *packed);

bool sample_types_has_temporality(const struct sample_types *sample_types,
                                  enum temporality temporality);
