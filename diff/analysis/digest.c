#include "diff/analysis/digest.h"

#include "base/buffer.h"
#include "base/hash.h"

#include <string.h>

/* One walk over the fields both writes and reads them, so the two cannot disagree. */
struct walk {
    struct arena *arena;
    struct buffer *written; /* NULL when reading */
    struct bytes rest;
    bool is_damaged;
};

/* For a value without pointers. */
#define WALK(walk, field) walk_bytes(walk, &(field), sizeof(field))

static void walk_bytes(struct walk *walk, void *data, size_t size)
{
    if (walk->written) {
        buffer_add(walk->written, data, size);
    } else if (size > walk->rest.size) {
        walk->is_damaged = true;
    } else if (size) {
        memcpy(data, walk->rest.data, size);
        walk->rest = (struct bytes){walk->rest.data + size, walk->rest.size - size};
    }
}

/* Returns the count that was given or read. Each item takes a byte at least. */
static size_t walk_count(struct walk *walk, size_t count)
{
    uint32_t stored = (uint32_t)count;
    WALK(walk, stored);
    walk->is_damaged |= !walk->written && stored > walk->rest.size;
    return walk->is_damaged ? 0 : stored;
}

/* Items to walk over: a copy of those given, or room for those to be read. */
static void *walk_items(struct walk *walk, const void *items, size_t *count, size_t size)
{
    *count = walk_count(walk, *count);
    if (!*count)
        return NULL;
    return walk->written ? arena_copy(walk->arena, items, *count * size)
                         : arena_allocate(walk->arena, *count, size);
}

static void walk_text(struct walk *walk, const char **text)
{
    size_t size = *text ? strlen(*text) + 1 : 0;
    char *copy = walk_items(walk, *text, &size, 1);
    if (copy)
        walk_bytes(walk, copy, size - 1);
    *text = copy;
}

static void walk_mover(struct walk *walk, const struct diff_row **mover)
{
    struct diff_row *row = walk_items(walk, *mover, &(size_t){*mover != NULL}, sizeof *row);
    *mover = row;
    if (!row)
        return;
    struct location *location = &row->location;
    walk_text(walk, &location->name);
    walk_text(walk, &location->file);
    walk_text(walk, &location->via);
    walk_text(walk, &location->dso);
    walk_text(walk, &row->renamed_from);
    WALK(walk, location->line);
    WALK(walk, row->status);
    WALK(walk, row->estimate);
    WALK(walk, row->delta_objects);
    WALK(walk, row->is_outside_verdict);
    WALK(walk, row->baseline_percent);
    walk->is_damaged |= !location->name || !location->file || !location->dso ||
                        (unsigned)row->status > ROW_UNCHANGED;
}

static void walk_digest(struct walk *walk, struct release_digest *digest)
{
    struct history_release *release = &digest->release;
    walk_text(walk, &digest->warning);
    walk_text(walk, &release->replaced);
    walk_text(walk, &release->deciding.label);
    walk_text(walk, &release->cause);
    walk_mover(walk, &release->mover);
    struct estimate *gauge =
        walk_items(walk, release->gauge, &(size_t){release->gauge != NULL}, sizeof *gauge);
    release->gauge = gauge;
    walk_bytes(walk, gauge, gauge ? sizeof *gauge : 0);
    point_list *points = &release->points;
    points->items = walk_items(walk, points->items, &points->count, sizeof *points->items);
    points->capacity = points->count;
    walk_bytes(walk, points->items, points->count * sizeof *points->items);
    WALK(walk, release->info.process_count);
    WALK(walk, release->info.snapshot_count);
    WALK(walk, release->total);
    WALK(walk, release->total_error);
    WALK(walk, release->has_change);
    WALK(walk, release->change);
    WALK(walk, release->deciding.estimate);
    WALK(walk, release->deciding.is_of_gauge);
    WALK(walk, release->deciding.is_of_rows);
    WALK(walk, release->traffic_ratio);
    WALK(walk, release->verdict);
    WALK(walk, release->is_confident);
    WALK(walk, release->live_heap_bytes);
    WALK(walk, release->rss_bytes);
    WALK(walk, digest->is_rate);
    WALK(walk, digest->has_sampled);
    WALK(walk, digest->has_matched_ages);
    WALK(walk, digest->had_values);
    WALK(walk, digest->has_values);
    walk->is_damaged |= !release->replaced || !release->deciding.label ||
                        (unsigned)release->verdict > VERDICT_INSUFFICIENT;
}

struct bytes digest_pack(struct arena *arena, const struct release_digest *digest)
{
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(buffer_release) struct buffer written = {0};
    struct release_digest copy = *digest;
    walk_digest(&(struct walk){&scratch, &written}, &copy);
    uint64_t checksum = hash_bytes(written.data, written.size, 0);
    buffer_add(&written, &checksum, sizeof checksum);
    return (struct bytes){arena_copy(arena, written.data, written.size), written.size};
}

bool digest_unpack(struct arena *arena, struct bytes content, struct release_digest *out)
{
    uint64_t checksum = 0;
    struct walk walk = {arena, NULL, content};
    *out = (struct release_digest){0};
    walk_digest(&walk, out);
    size_t size = content.size - walk.rest.size;
    WALK(&walk, checksum);
    return !walk.is_damaged && checksum == hash_bytes(content.data, size, 0);
}
