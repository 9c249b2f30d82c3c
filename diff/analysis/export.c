#include "diff/analysis/export.h"

#include "base/text.h"
#include "diff/rows/aggregate.h"
#include "diff/rows/inputs.h"

#include <math.h>

/* Levels and counters may come in two readings with a catalog each, which are laid end to end. */
struct merger {
    struct arena *arena;
    struct profile *profile;
    const struct catalog *catalogs[2];
    size_t first_sites[2];
    size_t catalog_count;
};

static void append_catalog(struct arena *arena, const struct catalog *from,
                           const struct site *sites, struct catalog *to)
{
    uint32_t functions = (uint32_t)to->functions.count, mappings = (uint32_t)to->mappings.count;
    uint32_t frames = (uint32_t)to->frames.count, label_sets = (uint32_t)to->label_sets.count;
    for (size_t i = 0; i < from->functions.count; i++)
        VECTOR_PUSH(arena, &to->functions, from->functions.items[i]);
    for (size_t i = 0; i < from->mappings.count; i++)
        VECTOR_PUSH(arena, &to->mappings, from->mappings.items[i]);
    for (size_t i = 0; i < from->label_sets.count; i++)
        VECTOR_PUSH(arena, &to->label_sets, from->label_sets.items[i]);
    for (size_t i = 0; i < from->frames.count; i++) {
        struct frame frame = from->frames.items[i];
        frame.function += functions;
        frame.mapping += frame.mapping == NO_INDEX ? 0 : mappings;
        VECTOR_PUSH(arena, &to->frames, frame);
    }
    for (size_t i = 0; i < from->sites.count; i++) {
        struct site site = sites[i];
        site.depth = site.depth == DROPPED_DEPTH ? 0 : site.depth;
        uint32_t *moved = ARENA_ARRAY(arena, uint32_t, site.depth);
        for (uint32_t depth = 0; depth < site.depth; depth++)
            moved[depth] = site.frames[depth] + frames;
        site.frames = moved;
        site.label_set += site.label_set == NO_INDEX ? 0 : label_sets;
        VECTOR_PUSH(arena, &to->sites, site);
    }
}

/* The position in the profile of the study's first site. */
static size_t place_catalog(struct merger *merger, const struct study *study)
{
    const struct named_side *side = &study->naming.sides[0];
    for (size_t i = 0; i < merger->catalog_count; i++)
        if (merger->catalogs[i] == side->catalog)
            return merger->first_sites[i];
    struct profile *profile = merger->profile;
    size_t first = profile->catalog.sites.count, first_function = profile->catalog.functions.count;
    size_t row_bytes = profile->layout.metric_count * sizeof(int64_t);
    append_catalog(merger->arena, side->catalog, side->sites, &profile->catalog);
    for (size_t i = 0; i < side->catalog->functions.count; i++)
        profile->catalog.functions.items[first_function + i].name =
            interner_text(&study->naming.names, side->function_names[i]);
    int64_t *values = arena_allocate(merger->arena, profile->catalog.sites.count, row_bytes);
    profile->values = first ? memcpy(values, profile->values, first * row_bytes) : values;
    size_t slot = MIN(merger->catalog_count, COUNT_OF(merger->catalogs) - 1);
    merger->catalogs[slot] = side->catalog;
    merger->first_sites[slot] = first;
    merger->catalog_count = slot + 1;
    return first;
}

/* The mean time that a value of the study covers. */
static double mean_seconds(const struct study *study)
{
    const struct study_side *side = &study->sides[0];
    double sum = 0;
    for (size_t i = 0; i < side->tracks.count; i++) {
        const struct track *track = side->tracks.items[i];
        struct columns columns = columns_find(track, study->measure.metric);
        bool is_differenced = columns_are_differenced(&columns, study->is_rate);
        double seconds = 0;
        for (size_t at = 0; at < track->observation_count; at++)
            seconds += observation_weight(track, at, &columns, true) *
                       (is_differenced || columns.temporality != TEMPORALITY_COUNTER);
        sum += is_differenced ? seconds : seconds / track_weight(track, &columns, false);
    }
    return sum / (double)MAX(side->tracks.count, 1);
}

static void fill_column(struct merger *merger, const struct study *study, size_t column)
{
    size_t first = place_catalog(merger, study);
    struct profile *profile = merger->profile;
    double seconds = mean_seconds(study), factor = study->is_rate ? seconds : 1;
    /* A duration would make a reader take the levels of a heap for changes. */
    if (study->temporality == TEMPORALITY_DELTA)
        profile->duration_ns = llround(seconds * 1e9);
    for (size_t site = 0; site < study->naming.sides[0].catalog->sites.count; site++)
        profile->values[(first + site) * profile->layout.metric_count + column] =
            llround(study->sides[0].site_means[site] * factor);
}

static void drop_empty_sites(struct profile *profile)
{
    size_t width = profile->layout.metric_count, kept = 0;
    for (size_t site = 0; site < profile->catalog.sites.count; site++) {
        bool is_empty = true;
        for (size_t column = 0; column < width; column++)
            is_empty &= profile->values[site * width + column] == 0;
        if (is_empty)
            continue;
        profile->catalog.sites.items[kept] = profile->catalog.sites.items[site];
        memmove(profile->values + kept++ * width, profile->values + site * width,
                width * sizeof(int64_t));
    }
    profile->catalog.sites.count = kept;
}

struct error *side_to_profile(struct arena *arena, struct side *side,
                              const struct diff_options *options, const struct profile **out)
{
    struct study study;
    TRY(study_open(arena, &side, 1, options, (struct study_plan){.default_by = BY_LEAF}, &study));
    const struct dataset *data = &study.sides[0].reading->data;
    struct merger merger = {.arena = arena, .profile = ARENA_NEW(arena, struct profile)};
    struct profile *profile = merger.profile;
    profile->layout = *data->tracks[data->track_count - 1].series->layout;
    profile->time_unix_ns = study.sides[0].summary.last_unix_ns;
    for (size_t column = 0; column < profile->layout.metric_count; column++) {
        struct study of_column;
        TRY(study_derive(&study, study.measure.kind, profile->layout.metrics[column].name,
                         (struct study_plan){0}, &of_column));
        fill_column(&merger, &of_column, column);
    }
    if (study.sides[0].summary.snapshot_count == 1)
        profile->duration_ns = data->tracks[0].observations[0].duration_ns;
    drop_empty_sites(profile);
    *out = profile;
    return NULL;
}
