/* The comparison of two sides, in SQL. Files and stored data, of any engine, share it: each is
 * reduced to a value for every process and row, and SQLite reads those from memory. Loading a
 * file's samples into tables instead would take longer than all the rest. */
#pragma once

#include "base/error.h"

/* One process of each side, for one row. Either half may be 0. */
struct row_pair {
    uint32_t key;
    double base, new;
    double base_noise, new_noise;
    double objects; /* this pair's part of the change in objects */
};

/* Means over a side's processes. */
struct moments {
    double mean, square, noise;
    double minimum, maximum; /* of the processes; both 0 if unknown */
};

struct key_comparison {
    struct moments base, new;
    double delta, delta_objects;
};

/* `pairs` are in order of key. Sets out[key] for each key that they have, and lists those keys in
 * `order`, the largest change first. Needs no store. */
MUST_USE struct error *store_compare(const struct row_pair *pairs, size_t pair_count,
                                     size_t base_count, size_t new_count,
                                     struct key_comparison *out, uint32_t *order,
                                     size_t *out_count);
