#include "store/clickhouse/series_index.h"

#include "base/text.h"
#include "base/units.h"
#include "store/content_hash.h"

/* A start time is worked out from the target's boot time, which wavers. */
#define SAME_START_NS (2 * SECOND_NS)

struct roster {
    struct roster *next;
    const char *service; /* NULL for all */
    struct member *members;
    size_t count;
    struct map index_of_id;
};

/* One source's sightings of one process. */
struct finding {
    const struct sighting *sightings;
    size_t count;
    struct window window;
};
typedef VECTOR(struct finding) finding_vector;

static int sighting_compare_stream(const void *left, const void *right)
{
    const struct sighting *a = left, *b = right;
    return COMPARE(a->stream, b->stream)   ?: COMPARE(a->source, b->source)
           ?: COMPARE(a->series.first_unix_ns, b->series.first_unix_ns)
           ?: COMPARE(b->version, a->version);
}

/* When a late snapshot joins two processes, the row of one is left behind under the other's. */
static void sightings_drop_replaced(sighting_vector *sightings)
{
    VECTOR_SORT(sightings, sighting_compare_stream);
    size_t count = 0;
    for (size_t i = 0; i < sightings->count; i++) {
        const struct sighting *next = &sightings->items[i];
        struct sighting *last = count ? &sightings->items[count - 1] : NULL;
        if (!last || last->stream != next->stream || last->source != next->source ||
            last->series.last_unix_ns < next->series.first_unix_ns)
            sightings->items[count++] = *next;
        else if (next->version > last->version)
            *last = *next;
    }
    sightings->count = count;
}

static int sighting_compare_process(const void *left, const void *right)
{
    const struct sighting *a = left, *b = right;
    return COMPARE(a->instance_hash, b->instance_hash) ?: COMPARE(a->source, b->source)
           ?: COMPARE(a->series.process, b->series.process);
}

static int finding_compare(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    return COMPARE(a->sightings->instance_hash, b->sightings->instance_hash)
           ?: COMPARE(a->window.since_unix_ns, b->window.since_unix_ns)
           ?: COMPARE(a->sightings->source, b->sightings->source);
}

/* By instance, then by time. */
static finding_vector findings_of(struct arena *arena, sighting_vector *sightings)
{
    finding_vector findings = {0};
    VECTOR_SORT(sightings, sighting_compare_process);
    for (size_t i = 0; i < sightings->count; i++) {
        const struct sighting *sighting = &sightings->items[i];
        if (!i || sighting_compare_process(sighting - 1, sighting))
            VECTOR_PUSH(arena, &findings, (struct finding){sighting, 0, {INT64_MAX, 0}});
        struct finding *finding = &findings.items[findings.count - 1];
        struct window *window = &finding->window;
        finding->count++;
        window->since_unix_ns = MIN(window->since_unix_ns, sighting->series.first_unix_ns);
        window->until_unix_ns = MAX(window->until_unix_ns, sighting->series.last_unix_ns);
    }
    VECTOR_SORT(&findings, finding_compare);
    return findings;
}

static bool finding_joins(const struct finding *next, const struct finding *group, size_t count)
{
    const struct series *own = &next->sightings->series;
    bool is_same = false;
    for (size_t i = 0; i < count; i++) {
        const struct sighting *other = group[i].sightings;
        if (other->instance_hash != next->sightings->instance_hash ||
            other->source == next->sightings->source ||
            (own->is_binary_certain && other->series.is_binary_certain &&
             !text_equal(own->binary, other->series.binary)))
            return false;
        is_same |= next->window.since_unix_ns <= group[i].window.until_unix_ns ||
                   llabs(own->started_unix_ns - other->series.started_unix_ns) < SAME_START_NS;
    }
    return is_same;
}

static void member_add(struct member *member, const struct sighting *sighting)
{
    struct series *series = &member->series;
    series->first_unix_ns = MIN(series->first_unix_ns, sighting->series.first_unix_ns);
    series->last_unix_ns = MAX(series->last_unix_ns, sighting->series.last_unix_ns);
    series->snapshot_count += sighting->series.snapshot_count;
    series->stale_count += sighting->series.stale_count;
    member->top_tier = MAX(member->top_tier, sighting->top_tier);
    member->has_gauges |= sighting->has_gauges;
    member->sighting_count++;
}

/* The earliest finding gives the process its number, and the best informed one its release. */
static void roster_add_process(struct roster *roster, struct arena *arena,
                               const struct finding *group, size_t count)
{
    const struct sighting *earliest = group->sightings, *namer = earliest;
    int64_t started_unix_ns = INT64_MAX;
    sighting_vector all = {0};
    for (size_t i = 0; i < count; i++) {
        for (const struct sighting *next = group[i].sightings;
             next < group[i].sightings + group[i].count; next++) {
            namer = next->release_source < namer->release_source ? next : namer;
            started_unix_ns = MIN(started_unix_ns, next->series.started_unix_ns);
            VECTOR_PUSH(arena, &all, *next);
        }
    }
    VECTOR_SORT(&all, sighting_compare_stream);
    uint64_t hash = hash_join(hash_join(earliest->instance_hash, earliest->source),
                              (uint64_t)earliest->series.process);
    size_t first = roster->count;
    for (const struct sighting *next = all.items; next < all.items + all.count; next++) {
        if (next > all.items && next[-1].stream == next->stream) {
            member_add(&roster->members[roster->count - 1], next);
            continue;
        }
        struct member member = {next->series,
                                next->stream,
                                namer->release_source,
                                next->executable,
                                next->top_tier,
                                next->has_gauges,
                                next,
                                1};
        member.series.id = number_from_hash(hash_join(hash, next->stream));
        member.series.process = number_from_hash(hash);
        member.series.release = namer->series.release;
        member.series.started_unix_ns = started_unix_ns;
        *map_insert(arena, &roster->index_of_id, (uint64_t)member.series.id, NULL) = roster->count;
        roster->members[roster->count++] = member;
    }
    for (size_t i = first; i < roster->count; i++) {
        roster->members[i].siblings = &roster->members[first];
        roster->members[i].sibling_count = roster->count - first;
    }
}

static struct error *roster_load(struct cluster *cluster, struct roster *roster)
{
    struct arena *arena = &cluster->view_arena;
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(wire_release) struct wire wire = {0};
    SCOPED(buffer_release) struct buffer condition = {0};
    buffer_add_text(&condition, roster->service ? "service = " : "1");
    if (roster->service)
        sql_add_literal(&condition, roster->service);
    TRY(SELECT(&cluster->client, SERIES_LIST, &wire, WITH_SQL("condition", buffer_text(&condition)),
               WITH_INTEGER("since_unix_ns", cluster->horizon_unix_ns)));
    sighting_vector sightings = {0};
    while (wire_has_row(&wire))
        VECTOR_PUSH(&scratch, &sightings, sighting_read(&wire, arena));
    TRY(wire_finish(&wire));
    sightings_drop_replaced(&sightings);
    finding_vector findings = findings_of(&scratch, &sightings);
    roster->members = ARENA_ARRAY(arena, struct member, sightings.count);
    for (size_t first = 0, count; first < findings.count; first += count) {
        const struct finding *group = &findings.items[first];
        count = 1;
        while (first + count < findings.count && finding_joins(&group[count], group, count))
            count++;
        roster_add_process(roster, arena, group, count);
    }
    return NULL;
}

/* The roster may hold other services too. */
static struct error *roster_get(struct cluster *cluster, const char *service,
                                const struct roster **out)
{
    for (*out = cluster->rosters; *out; *out = (*out)->next)
        if (!(*out)->service || text_equal((*out)->service, service))
            return NULL;
    struct roster *roster = ARENA_NEW(&cluster->view_arena, struct roster);
    *roster = (struct roster){cluster->rosters, arena_text(&cluster->view_arena, service)};
    TRY(roster_load(cluster, roster));
    *out = cluster->rosters = roster;
    return NULL;
}

bool member_matches(const struct member *member, const struct store_filter *filter)
{
    const struct series *series = &member->series;
    struct window window = window_of(filter->since_unix_ns, filter->until_unix_ns);
    return (!filter->service || text_equal(filter->service, series->service)) &&
           (!filter->release || text_equal(filter->release, series->release)) &&
           (!filter->kind || text_equal(filter->kind, series->layout->kind)) &&
           series->last_unix_ns >= window.since_unix_ns &&
           series->first_unix_ns <= window.until_unix_ns;
}

struct error *roster_select(struct cluster *cluster, struct arena *arena,
                            const struct store_filter *filter, member_vector *out)
{
    const struct roster *roster;
    TRY(roster_get(cluster, filter->service, &roster));
    for (size_t i = 0; i < roster->count; i++)
        if (member_matches(&roster->members[i], filter))
            VECTOR_PUSH(arena, out, &roster->members[i]);
    return NULL;
}

struct error *roster_find(struct cluster *cluster, const struct series *series,
                          const struct member **out)
{
    const struct roster *roster;
    TRY(roster_get(cluster, series->service, &roster));
    const uint64_t *index = map_find(&roster->index_of_id, (uint64_t)series->id);
    if (!index)
        return error_new(ERROR_NOT_FOUND, "the snapshots were deleted meanwhile");
    *out = &roster->members[*index];
    return NULL;
}

bool member_owns(const struct member *member, const struct block *block)
{
    for (size_t i = 0; i < member->sighting_count; i++) {
        const struct sighting *sighting = &member->sightings[i];
        if (sighting->source == block->source)
            return block->extent.first_unix_ns >= sighting->series.first_unix_ns &&
                   block->extent.last_unix_ns <= sighting->series.last_unix_ns;
    }
    return false;
}

struct window member_clip(const struct cluster *cluster, const struct member *member,
                          struct window window)
{
    int64_t first_unix_ns = MAX(member->series.first_unix_ns, cluster->horizon_unix_ns);
    return window_shared(window, (struct window){first_unix_ns, member->series.last_unix_ns});
}

const struct layout *layout_copy(struct arena *arena, const struct layout *layout)
{
    struct layout *copy = arena_copy(arena, layout, sizeof *layout);
    copy->kind = arena_text(arena, layout->kind);
    copy->period_type = arena_text(arena, layout->period_type);
    copy->period_unit = arena_text(arena, layout->period_unit);
    copy->metrics = ARENA_ARRAY(arena, struct metric, layout->metric_count);
    for (size_t i = 0; i < layout->metric_count; i++) {
        const struct metric *metric = &layout->metrics[i];
        copy->metrics[i] = (struct metric){arena_text(arena, metric->name),
                                           arena_text(arena, metric->unit), metric->temporality};
    }
    return copy;
}
