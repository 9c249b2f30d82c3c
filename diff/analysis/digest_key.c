#include "diff/analysis/digest_key.h"

#include "base/hash.h"
#include "diff/analysis/digest.h"

static uint64_t series_hash(const struct series *series, uint64_t seed)
{
    const int64_t state[] = {series->id,
                             series->edition,
                             series->process,
                             series->started_unix_ns,
                             series->first_unix_ns,
                             series->last_unix_ns};
    return hash_bytes(state, sizeof state,
                      hash_text(series->binary, hash_text(series->request_counter ?: "", seed)));
}

struct digest_keys digest_keys_new(const struct release_cache *cache,
                                   const struct diff_options *options, struct inputs_plan plan)
{
    /* Another build may judge otherwise, and another processor lay out the bytes otherwise. */
    const size_t numbers[] = {sizeof(struct release_digest), plan.row_budget, plan.wants_rate};
    const char *const texts[] = {digest_source_hash, options->kind, options->metric, options->unit};
    struct digest_keys keys = {cache, options, hash_bytes(numbers, sizeof numbers, 0),
                               .states =
                                   ARENA_ARRAY(cache->arena, uint64_t, cache->releases.count)};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        keys.seed = hash_text(texts[i], keys.seed);
    for (size_t i = 0; i < cache->releases.count; i++) {
        interner_add_text(cache->arena, &keys.names, cache->releases.items[i].name);
        keys.states[i] = hash_text(cache->releases.items[i].name, 0);
    }
    for (size_t i = 0; i < cache->series->count; i++) {
        const struct series *series = &cache->series->items[i];
        uint32_t release = interner_find_text(&keys.names, series->release);
        if (release != NO_INDEX)
            keys.states[release] = series_hash(series, keys.states[release]);
    }
    return keys;
}

uint64_t digest_key(const struct digest_keys *keys, const struct side *base, const struct side *new,
                    bool are_neighbours)
{
    SCOPED(arena_release) struct arena scratch = {0};
    const struct side *const sides[] = {base, new};
    uint64_t key = hash_step(keys->seed, are_neighbours);
    int64_t begun_ns = INT64_MIN;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        key = hash_step(key, keys->states[interner_find_text(&keys->names, sides[i]->selector)]);
        int64_t first_ns = side_first_unix_ns(sides[i], keys->options->kind, keys->options->metric);
        begun_ns = MAX(begun_ns, first_ns);
    }
    index_vector past =
        past_releases_choose(&scratch, &keys->cache->releases, new->selector, begun_ns);
    for (size_t i = 0; i < past.count; i++)
        key = hash_step(key, keys->states[past.items[i]]);
    return key;
}
