#include "diff/side/lives.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"

enum { MISSED_SCRAPE_COUNT = 3 };

static bool speaks_better(const struct series *series, const struct series *other)
{
    bool is_heap = text_equal(series->sample_types->kind, "heap");
    return is_heap != text_equal(other->sample_types->kind, "heap")
               ? is_heap
               : series->snapshot_count > other->snapshot_count;
}

static void find_intervals(life_list *lives)
{
    int64_t interval_ns = MINUTE_NS;
    for (struct life *life = lives->items; life < lives->items + lives->count; life++) {
        const struct series *series = life->series;
        if (series->snapshot_count > 1)
            interval_ns = (series->last_unix_ns - series->first_unix_ns) /
                          (int64_t)(series->snapshot_count - 1);
        life->interval_ns = interval_ns;
    }
}

/* Processes that push can share the name of an instance, so the next one need not follow. */
static void find_successors(life_list *lives)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct map first_of_instance = {0};
    size_t *next = ARENA_ARRAY(&scratch, size_t, lives->count);
    for (size_t i = lives->count; i-- > 0;) {
        struct life *life = &lives->items[i];
        uint64_t *first =
            map_insert(&scratch, &first_of_instance, hash_text(life->series->instance, 0), NULL);
        size_t later = next[i] = *first;
        while (later && lives->items[later].first_unix_ns < life->last_unix_ns)
            later = next[later];
        life->successor = later ? &lives->items[later] : NULL;
        *first = i;
    }
}

life_list lives_of(struct arena *arena, const range_list *ranges)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct map places = {0};
    life_list lives = {0};
    for (size_t i = 0; i < ranges->count; i++) {
        const struct series *series = ranges->items[i].series;
        bool is_new;
        uint64_t *place = map_insert(&scratch, &places, (uint64_t)series->process, &is_new);
        if (is_new) {
            *place = lives.count;
            VECTOR_PUSH(arena, &lives,
                        (struct life){series, .first_unix_ns = series->first_unix_ns});
        }
        struct life *life = &lives.items[*place];
        life->series = speaks_better(series, life->series) ? series : life->series;
        life->last_unix_ns = MAX(life->last_unix_ns, series->last_unix_ns);
        VECTOR_PUSH(arena, &life->ranges, ranges->items[i]);
    }
    find_intervals(&lives);
    find_successors(&lives);
    return lives;
}

bool life_lasts_until(const struct life *life, int64_t time_unix_ns)
{
    /* One that was scraped faster for a while can be back at a slower pace than its mean. */
    int64_t slack_ns = MAX(MISSED_SCRAPE_COUNT * life->interval_ns,
                           MIN(2 * MINUTE_NS, (life->last_unix_ns - life->first_unix_ns) / 8));
    return life->last_unix_ns + slack_ns >= time_unix_ns &&
           (!life->successor || life->successor->first_unix_ns > time_unix_ns);
}

struct side life_side(struct arena *arena, struct store *store, const struct life *life)
{
    return side_of_store(arena, store, life->series->instance, life->ranges);
}
