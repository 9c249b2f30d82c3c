/* The values of the snapshot that each stream stored last, packed, so that the next one need not
 * read them back. A snapshot's values never change, so an entry stays true whoever else writes.
 * Memory is bounded, and a stream that falls silent gives its share back. {0} is empty. */
#pragma once

#include "store/rows.h"

struct last_values_cache {
    struct cache_entry **slots; /* by stream id, which are dense */
    size_t held_bytes;
    size_t hand; /* the next slot to be looked at for age */
};

bool last_values_cache_find(const struct last_values_cache *last_values, struct arena *arena,
                            int64_t stream, int64_t snapshot, struct rows *out);

void last_values_cache_keep(struct last_values_cache *last_values, int64_t stream, int64_t snapshot,
                            const struct rows *values);

/* Leaves it empty and usable. */
void last_values_cache_release(struct last_values_cache *last_values);
