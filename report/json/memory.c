/* The documents of `memory`, `postmortem` and `fleet`. */
#include "report/json/parts.h"

#include <math.h>

json_t *memory_points_to_json(const memory_point_list *points)
{
    json_t *array = json_array();
    for (size_t i = 0; i < points->count; i++) {
        json_t *point = json_push(array, memory_parts_to_json(&points->items[i].parts));
        json_put_time(point, "time", points->items[i].time_unix_ns);
        json_put_number(point, "goroutines", points->items[i].goroutines);
        json_put_number(point, "traffic", points->items[i].traffic);
    }
    return array;
}

static json_t *last_memory_to_json(const memory_point_list *points)
{
    return points->count ? memory_parts_to_json(&points->items[points->count - 1].parts)
                         : json_null();
}

void put_memory(json_t *document, const struct memory_result *memory)
{
    json_put(document, "side", side_to_json(&memory->side));
    json_put(document, "memory", memory_parts_to_json(&memory->parts));
    json_put_text(document, "change", memory->change);
    json_put(document, "points", memory_points_to_json(&memory->points));
    json_t *processes = json_put(document, "processes", json_array());
    for (size_t i = 0; i < memory->processes.count; i++) {
        const struct process_memory *process = &memory->processes.items[i];
        json_t *object = json_push(processes, json_object());
        json_put_text(object, "instance", process->series->instance);
        json_put_text(object, "release", process->series->release);
        json_put_integer(object, "process", process->series->process);
        json_put_time(object, "started", process->series->started_unix_ns);
        json_put_time(object, "last_seen", process->series->last_unix_ns);
        json_put(object, "memory", last_memory_to_json(&process->points));
        json_put_number(object, "peak_rss", process->peak_rss);
        json_put_number(object, "limit", process->container_limit);
        json_put_number(object, "gomemlimit", process->gomemlimit);
        json_put(object, "points", memory_points_to_json(&process->points));
    }
    json_put_count(json_put(document, "other", json_object()), "count", memory->other_count);
    put_messages(document, &memory->warnings, &memory->notes);
}

static void put_change(json_t *object, double base, double new)
{
    json_put_number(object, "base", base);
    json_put_number(object, "new", new);
    json_put_number(object, "delta", new - base);
}

static json_t *death_rows_to_json(const death_row_list *rows)
{
    json_t *array = json_array();
    for (size_t i = 0; i < rows->count; i++) {
        json_t *row = json_push(array, json_object());
        put_location(row, &rows->items[i].location);
        put_change(row, rows->items[i].base, rows->items[i].new);
    }
    return array;
}

static json_t *id_to_json(int64_t id)
{
    return id ? json_integer(id) : json_null();
}

static json_t *death_to_json(const struct death *death)
{
    const struct termination *end = death->termination;
    json_t *object = json_object();
    json_put_text(object, "service", death->service);
    json_put_text(object, "instance", death->instance);
    json_put_text(object, "release", death->release);
    json_put(object, "process", id_to_json(death->process));
    json_put_time(object, "time", death->time_unix_ns);
    json_put_time(object, "started", death->started_unix_ns);
    json_put_time(object, "last_seen", death->last_seen_unix_ns);
    json_put_text(object, "cause", death_cause_name(death->cause));
    json_put_text(object, "reason", death->reason);
    json_put(object, "exit_code", end ? json_integer(end->exit_code) : json_null());
    json_put(object, "restarts", end ? json_integer(end->restart_count) : json_null());
    json_put(object, "memory", last_memory_to_json(&death->memory));
    json_put_number(object, "limit", death->limit.value);
    json_put_text(object, "limit_source", death->limit.source);
    json_put_time(object, "onset", death->onset_unix_ns);
    json_put_text(object, "growth", death->growth);
    json_put_text(object, "memory_change", death->memory_change);
    json_put(object, "rows", death_rows_to_json(&death->rows));
    json_put(object, "goroutines", death_rows_to_json(&death->goroutines));
    json_put(object, "snapshot", id_to_json(death->snapshot));
    json_put_time(object, "snapshot_time", death->snapshot_unix_ns);
    json_put(object, "memory_points", memory_points_to_json(&death->memory));
    return object;
}

void put_postmortem(json_t *document, const struct postmortem_result *postmortem)
{
    json_t *deaths = json_put(document, "deaths", json_array());
    for (size_t i = 0; i < postmortem->deaths.count; i++)
        json_push(deaths, death_to_json(&postmortem->deaths.items[i]));
    json_put_count(json_put(document, "other", json_object()), "count", postmortem->other_count);
    put_messages(document, &postmortem->warnings, &postmortem->notes);
}

static json_t *fleet_service_to_json(const struct fleet_service *entry)
{
    json_t *object = json_object();
    json_put_text(object, "service", entry->service);
    json_put_text(object, "release", entry->release);
    json_put_time(object, "last_seen", entry->last_unix_ns);
    json_put_count(object, "processes", entry->process_count);
    json_put_number(object, "rss", entry->parts.rss);
    json_put_number(object, "total_rss", entry->parts.rss * (double)entry->process_count);
    json_put_number(object, "peak_rss", entry->peak_rss);
    json_put_number(object, "live", entry->parts.live);
    json_put(object, "memory",
             isnan(entry->parts.rss) ? json_null() : memory_parts_to_json(&entry->parts));
    json_put(object, "attention", texts_to_json(&entry->attention));
    json_t *troubles = json_put(object, "troubles", json_array());
    for (size_t i = 0; i < entry->troubles.count; i++) {
        json_t *trouble = json_push(troubles, json_object());
        json_put_text(trouble, "kind", entry->troubles.items[i].kind);
        json_put_text(trouble, "signal", entry->troubles.items[i].signal);
        json_put_text(trouble, "cause", entry->troubles.items[i].cause);
        json_put_text(trouble, "text", entry->troubles.items[i].text);
    }
    json_put_text(object, "previous", entry->previous);
    json_put_count(object, "deaths", entry->death_count);
    json_t *change = json_put(object, "change", entry->change.of ? json_object() : json_null());
    if (entry->change.of) {
        json_put_text(change, "of", entry->change.of);
        put_change(change, entry->change.base, entry->change.new);
        json_put_text(change, "cause", entry->change.cause);
        json_put_text(change, "reason", entry->change.reason);
    }
    json_put_number(object, "limit", entry->container_limit);
    json_put_number(object, "gomemlimit", entry->gomemlimit);
    json_t *advice =
        json_put(object, "advice", entry->advice.no_advice ? json_null() : json_object());
    if (!entry->advice.no_advice) {
        json_put_number(advice, "limit", entry->advice.limit);
        json_put_number(advice, "gomemlimit", entry->advice.gomemlimit);
    }
    json_put_text(object, "no_advice", entry->advice.no_advice);
    return object;
}

void put_fleet(json_t *document, const struct fleet_result *fleet)
{
    json_put_time(document, "since", fleet->since_unix_ns);
    json_t *services = json_put(document, "services", json_array());
    for (size_t i = 0; i < fleet->services.count; i++)
        json_push(services, fleet_service_to_json(&fleet->services.items[i]));
    put_messages(document, &fleet->warnings, &fleet->notes);
}
