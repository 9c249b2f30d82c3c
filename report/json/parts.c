/* A thing has the same fields in every document that holds it. */
#include "report/json/parts.h"

#include <math.h>

json_t *texts_to_json(const text_vector *texts)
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
    if (!side)
        return json_null();
    json_t *object = json_object();
    json_put_text(object, "selector", side->selector);
    json_put_text(object, "lasting_selector", side->lasting_selector);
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
    json_put_number(object, "replicas", side->replica_count > 0 ? side->replica_count : NAN);
    json_put_number(object, "fleet_total",
                    side->replica_count > 0 ? side->total * side->replica_count : NAN);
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
    if (estimate->adjusted.error > 0 &&
        (estimate->adjusted.low != estimate->low || estimate->adjusted.high != estimate->high)) {
        json_t *adjusted = json_put(object, "adjusted", json_object());
        json_put_number(adjusted, "delta", estimate->adjusted.delta);
        json_put(adjusted, "interval",
                 interval_to_json(estimate->adjusted.low, estimate->adjusted.high));
    }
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

json_t *deciding_to_json(const struct deciding_change *deciding)
{
    json_t *object = estimate_to_json(&deciding->estimate);
    json_put_text(object, "label", deciding->label);
    json_put_text(object, "source",
                  deciding->is_of_gauge  ? "gauge"
                  : deciding->is_of_rows ? "function"
                                         : "profile");
    return object;
}

json_t *traffic_to_json(const struct traffic *traffic)
{
    if (!traffic || !traffic->source)
        return json_null();
    json_t *object = json_object();
    json_put_number(object, "base", traffic->base);
    json_put_number(object, "new", traffic->new);
    json_put_text(object, "source", traffic->source);
    return object;
}

json_t *memory_parts_to_json(const struct memory_parts *parts)
{
    json_t *object = json_object();
    json_put_number(object, "rss", parts->rss);
    json_put_number(object, "live", parts->live);
    json_put_number(object, "garbage", parts->garbage);
    json_put_number(object, "stacks", parts->stacks);
    json_put_number(object, "runtime", parts->runtime);
    json_put_number(object, "other", parts->other);
    return object;
}

json_t *gate_to_json(const struct gate *gate)
{
    if (!gate)
        return json_null();
    json_t *object = json_object();
    json_put_text(object, "outcome", gate_outcome_name(gate->outcome));
    json_put_integer(object, "exit_status", gate->outcome);
    json_put_text(object, "other_rises", gate->other_rises);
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
    if (!location->frames.count)
        return;
    json_put(object, "frames", texts_to_json(&location->frames));
    json_put_text(object, "stack_id", location_stack_id(location).text);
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
