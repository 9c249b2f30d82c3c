/* A thing has the same fields in every document that holds it. */
#include "report/json/parts.h"

static json_t *texts_to_json(const text_vector *texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_push(array, json_from_text(texts->items[i]));
    return array;
}

json_t *interval_to_json(double low, double high)
{
    json_t *pair = json_array();
    json_push(pair, json_from_number(low));
    json_push(pair, json_from_number(high));
    return pair;
}

json_t *points_to_json(const point_list *points)
{
    json_t *array = json_array();
    for (size_t i = 0; i < points->count; i++) {
        json_t *point = json_push(array, json_object());
        json_put_time(point, "time", points->items[i].time_unix_ns);
        json_put_number(point, "value", points->items[i].value);
    }
    return array;
}

json_t *side_to_json(const struct side_summary *side)
{
    json_t *object = json_object();
    json_put_text(object, "selector", side->selector);
    json_put_text(object, "description", side->description);
    json_put_text(object, "service", side->service);
    json_put_text(object, "release", side->release);
    json_put_count(object, "processes", side->process_count);
    json_put_count(object, "snapshots", side->snapshot_count);
    json_put_count(object, "observations", side->observation_count);
    json_put_count(object, "stale", side->stale_count);
    json_put_count(object, "warmup", side->warmup_count);
    json_put_time(object, "first_seen", side->first_unix_ns);
    json_put_time(object, "last_seen", side->last_unix_ns);
    json_put_number(object, "total", side->total);
    return object;
}

static void put_estimate(json_t *object, const struct estimate *estimate)
{
    json_put_number(object, "base", estimate->base);
    json_put_number(object, "new", estimate->new);
    json_put_number(object, "delta", estimate->delta);
    json_put(object, "interval", interval_to_json(estimate->low, estimate->high));
    json_put_number(object, "error", estimate->error);
    json_put_number(object, "detectable", estimate->detectable);
    json_put_bool(object, "significant", estimate->is_significant);
}

json_t *estimate_to_json(const struct estimate *estimate)
{
    if (!estimate)
        return json_null();
    json_t *object = json_object();
    put_estimate(object, estimate);
    return object;
}

json_t *diff_row_to_json(const struct diff_row *row)
{
    json_t *object = json_object();
    put_location(object, &row->location);
    if (row->renamed_from)
        json_put_text(object, "renamed_from", row->renamed_from);
    json_put_text(object, "status", row_status_name(row->status));
    json_put_text(object, "section", row_status_name(diff_row_section(row)));
    put_estimate(object, &row->estimate);
    json_put_number(object, "delta_objects", row->delta_objects);
    json_put_bool(object, "outside_verdict", row->is_outside_verdict);
    return object;
}

json_t *gate_to_json(const struct gate *gate)
{
    if (!gate)
        return json_null();
    json_t *object = json_object();
    json_put_text(object, "outcome", gate_outcome_name(gate->outcome));
    json_put_integer(object, "exit_status", gate->outcome);
    json_t *rules = json_put(object, "rules", json_array());
    for (size_t i = 0; i < gate->rules.count; i++) {
        json_t *rule = json_push(rules, json_object());
        json_put_text(rule, "name", gate->rules.items[i].name);
        json_put_text(rule, "outcome", gate_outcome_name(gate->rules.items[i].outcome));
        json_put_text(rule, "reason", gate->rules.items[i].reason);
    }
    return object;
}

void put_measure(json_t *object, const struct measure *measure)
{
    json_put_text(object, "kind", measure->kind);
    json_put_text(object, "metric", measure->metric);
    if (measure->metrics.count)
        json_put(object, "metrics", texts_to_json(&measure->metrics));
    json_put_text(object, "unit", measure->unit);
    json_put_text(object, "objects_unit", measure->objects_unit);
    json_put_text(object, "by", row_key_name(measure->by));
}

void put_location(json_t *object, const struct location *location)
{
    json_put_text(object, "name", location->name);
    json_put_text(object, "file", location->file ? location->file : "");
    json_put_integer(object, "line", location->line);
    if (location->via)
        json_put_text(object, "via", location->via);
    if (location->dso && *location->dso)
        json_put_text(object, "dso", location->dso);
    if (location->frames.count)
        json_put(object, "frames", texts_to_json(&location->frames));
}

void put_confidence(json_t *object, bool is_confident)
{
    json_put_text(object, "confidence", is_confident ? "high" : "low");
}

void put_messages(json_t *object, const text_vector *warnings, const text_vector *notes)
{
    json_put(object, "warnings", texts_to_json(warnings));
    json_put(object, "notes", texts_to_json(notes));
}

void put_release(json_t *object, const struct release_info *release)
{
    json_put_text(object, "name", release->name);
    json_put_text(object, "source", release_source_name(release->source));
    json_put_time(object, "first_seen", release->first_unix_ns);
    json_put_time(object, "last_seen", release->last_unix_ns);
    json_put_count(object, "processes", release->process_count);
    json_put_count(object, "snapshots", release->snapshot_count);
}

void put_stacks(json_t *object, const struct stack_set *stacks)
{
    json_t *set = json_put(object, "stacks", json_object());
    json_put_bool(set, "has_base", stacks->has_base);
    json_put_number(set, "base_total", stacks->base_total);
    json_put_number(set, "new_total", stacks->new_total);
    json_put_number(set, "critical_z", stacks->critical_z);
    json_put_number(set, "floor", stacks->min_change);
    json_t *names = json_put(set, "names", json_array());
    json_t *files = json_put(set, "files", json_array());
    for (size_t i = 0; i < stacks->frames.count; i++) {
        json_push(names, json_from_text(stacks->frames.items[i].name));
        json_push(files, json_from_text(stacks->frames.items[i].file));
    }
    json_t *rows = json_put(set, "stacks", json_array());
    for (size_t i = 0; i < stacks->stacks.count; i++) {
        const struct stack *stack = &stacks->stacks.items[i];
        json_t *row = json_push(rows, json_array());
        json_push(row, json_from_number(stack->base));
        json_push(row, json_from_number(stack->new));
        json_push(row, json_from_number(stack->variance));
        for (uint32_t depth = stack->depth; depth-- > 0;)
            json_push(row, json_integer(stack->frames[depth]));
    }
}
