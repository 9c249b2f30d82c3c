/* The .cpuprofile and .heapprofile files of Node.js, Deno and Chrome. */
#include "profile/formats.h"

#include "base/text.h"
#include "base/units.h"
#include "profile/v8_tree.h"

#include <math.h>

enum { SAMPLES, WALL, CPU, CPU_METRIC_COUNT };

#define MICROSECOND_NS 1e3

struct node_total {
    int64_t sample_count;
    double time_us;
};

struct timeline {
    const json_t *samples, *deltas, *timestamps;
    double start_us, end_us;
};

/* A trace has call frames too, and other JSON has function names. */
static bool v8_matches(struct lines lines)
{
    struct bytes line, text = lines.rest;
    return lines_take_content(&lines, &line) && bytes_start_with(line, "{") &&
           (bytes_contain(text, "\"callFrame\"") ||
            (bytes_contain(text, "\"functionName\"") &&
             (bytes_contain(text, "\"head\"") || bytes_contain(text, "\"nodes\"")))) &&
           !is_chrome_trace(text);
}

static double member_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static struct error *heap_read(struct builder *builder, const struct v8_tree *tree)
{
    TRY(builder_add_metric(builder, "inuse_space", "bytes"));
    builder_set_sampling(builder, "space", "bytes", 0);
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        int64_t bytes = 0;
        TRY(value_from_double(member_number(tree->nodes.items[i].json, "selfSize"), &bytes));
        if (bytes)
            TRY(v8_tree_add_site(builder, tree, i, &bytes));
    }
    return NULL;
}

static struct timeline timeline_of(const json_t *document)
{
    double unit_us = json_object_get(document, "head") ? 1e6 : 1; /* the older form has seconds */
    return (struct timeline){.samples = json_object_get(document, "samples"),
                             .deltas = json_object_get(document, "timeDeltas"),
                             .timestamps = json_object_get(document, "timestamps"),
                             .start_us = member_number(document, "startTime") * unit_us,
                             .end_us = member_number(document, "endTime") * unit_us};
}

/* A sample lasts until the next. The clock steps back at times, which then counts as no time. */
static struct error *tally_samples(struct builder *builder, struct v8_tree *tree,
                                   const struct timeline *timeline, struct node_total *node_totals)
{
    TRY(v8_tree_index(builder, tree));
    struct node_total *running = NULL;
    double now_us = timeline->start_us, latest_us = now_us;
    for (size_t i = 0; i < json_array_size(timeline->samples); i++) {
        uint32_t node = 0;
        TRY(v8_tree_find(tree, json_array_get(timeline->samples, i), &node));
        now_us = timeline->deltas ? now_us + json_number_value(json_array_get(timeline->deltas, i))
                                  : json_number_value(json_array_get(timeline->timestamps, i));
        if (running)
            running->time_us += fmax(now_us - latest_us, 0);
        latest_us = fmax(latest_us, now_us);
        running = &node_totals[node];
        running->sample_count++;
    }
    if (running)
        running->time_us += fmax(timeline->end_us - latest_us, 0);
    return NULL;
}

/* Without a timeline, the nodes' hit counts share the duration. */
static struct error *tally_hits(const struct v8_tree *tree, double duration_us,
                                struct node_total *node_totals)
{
    double total = 0;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        double hits = fmax(member_number(tree->nodes.items[i].json, "hitCount"), 0);
        TRY(value_from_double(hits, &node_totals[i].sample_count));
        total += hits;
    }
    for (size_t i = 0; total > 0 && i < tree->nodes.count; i++)
        node_totals[i].time_us = duration_us * (double)node_totals[i].sample_count / total;
    return NULL;
}

static struct error *cpu_add_sites(struct builder *builder, const struct v8_tree *tree,
                                   const struct node_total *node_totals)
{
    double sample_count = 0, time_ns = 0;
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        int64_t values[CPU_METRIC_COUNT] = {[SAMPLES] = node_totals[i].sample_count};
        if (!values[SAMPLES])
            continue;
        TRY(value_from_double(round(node_totals[i].time_us * MICROSECOND_NS), &values[WALL]));
        const char *name = builder_frame_name(builder, tree->nodes.items[i].frame);
        values[CPU] = text_equal(name, "(idle)") ? 0 : values[WALL];
        TRY(v8_tree_add_site(builder, tree, i, values));
        sample_count += (double)values[SAMPLES];
        time_ns += (double)values[WALL];
    }
    return value_from_double(time_ns / fmax(sample_count, 1),
                             &builder->profile.sample_types.period);
}

static struct error *cpu_read(struct builder *builder, const json_t *document, struct v8_tree *tree)
{
    struct timeline timeline = timeline_of(document);
    double duration_us = fmax(timeline.end_us - timeline.start_us, 0);
    TRY(value_from_double(round(duration_us * MICROSECOND_NS), &builder->profile.duration_ns));
    TRY(builder_add_metric(builder, "samples", "count"));
    TRY(builder_add_metric(builder, "wall", "nanoseconds"));
    TRY(builder_add_metric(builder, "cpu", "nanoseconds"));
    builder_set_sampling(builder, "cpu", "nanoseconds", 0);
    builder->profile.sample_types.kind = "cpu";

    struct node_total *node_totals =
        ARENA_ARRAY(&builder->scratch, struct node_total, tree->nodes.count);
    if (json_array_size(timeline.samples) && (timeline.deltas || timeline.timestamps))
        TRY(tally_samples(builder, tree, &timeline, node_totals));
    else
        TRY(tally_hits(tree, duration_us, node_totals));
    return cpu_add_sites(builder, tree, node_totals);
}

static struct error *v8_read(struct builder *builder, struct lines *lines)
{
    SCOPED(json_release) json_t *document = NULL;
    struct v8_tree tree;
    TRY(builder_charge(builder, json_memory_bound(lines->rest)));
    TRY(json_parse(lines->rest, &document));
    /* The inspector protocol wraps its reply. */
    const json_t *wrapped = json_object_get(document, "profile");
    const json_t *profile = wrapped ? wrapped : document;
    TRY(v8_tree_read(builder, profile, &tree));
    if (json_object_get(json_object_get(profile, "head"), "selfSize"))
        return heap_read(builder, &tree);
    return cpu_read(builder, profile, &tree);
}

const struct text_format v8_format = {v8_matches, v8_read};
