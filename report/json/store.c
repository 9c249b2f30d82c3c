/* The documents of `list` and `status`. */
#include "report/json/parts.h"

void put_services(json_t *document, const service_list *services)
{
    json_t *array = json_put(document, "services", json_array());
    for (size_t i = 0; i < services->count; i++) {
        const struct service_info *service = &services->items[i];
        json_t *object = json_push(array, json_object());
        json_put_text(object, "name", service->name);
        json_put_time(object, "first_seen", service->first_unix_ns);
        json_put_time(object, "last_seen", service->last_unix_ns);
        json_put_count(object, "releases", service->release_count);
        json_put_count(object, "processes", service->process_count);
        json_put_count(object, "snapshots", service->snapshot_count);
    }
}

void put_releases(json_t *document, const release_list *releases)
{
    json_t *array = json_put(document, "releases", json_array());
    for (size_t i = 0; i < releases->count; i++) {
        json_t *object = json_push(array, json_object());
        json_put_text(object, "service", releases->items[i].service);
        put_release(object, &releases->items[i]);
    }
}

void put_snapshots(json_t *document, const char *key, const snapshot_list *snapshots)
{
    json_t *array = json_put(document, key, json_array());
    for (size_t i = 0; i < snapshots->count; i++) {
        const struct snapshot_info *snapshot = &snapshots->items[i];
        json_t *object = json_push(array, json_object());
        json_put_integer(object, "id", snapshot->id);
        json_put_text(object, "service", snapshot->service);
        json_put_text(object, "release", snapshot->release);
        json_put_text(object, "instance", snapshot->instance);
        json_put_integer(object, "process", snapshot->process);
        json_put_text(object, "kind", snapshot->kind);
        json_put_time(object, "time", snapshot->time_unix_ns);
        json_put_text(object, "metric", snapshot->metric);
        json_put_text(object, "unit", snapshot->unit);
        json_put_integer(object, "total", snapshot->total);
        json_put_bool(object, "stale", snapshot->is_stale);
        json_put_bool(object, "pinned", snapshot->is_pinned);
    }
}

static json_t *target_to_json(const struct target_info *target, enum health state)
{
    json_t *object = json_object();
    json_put_text(object, "service", target->service);
    json_put_text(object, "instance", target->instance);
    json_put_text(object, "kind", target->kind);
    json_put_text(object, "url", target->url);
    json_put_time(object, "last_success", target->last_success_unix_ns);
    json_put_time(object, "last_error_time", target->last_error_unix_ns);
    json_put_text(object, "last_error", target->last_error);
    json_put_count(object, "successes", target->success_count);
    json_put_count(object, "errors", target->error_count);
    json_put_count(object, "failing", target->failing_count);
    json_put_text(object, "state", health_name(state));
    return object;
}

static json_t *gap_to_json(const struct gap_info *gap)
{
    json_t *object = json_object();
    json_put_text(object, "service", gap->service);
    json_put_text(object, "instance", gap->instance);
    json_put_text(object, "kind", gap->kind);
    json_put_text(object, "cause", gap->cause);
    json_put_time(object, "first_seen", gap->first_unix_ns);
    json_put_time(object, "last_seen", gap->last_unix_ns);
    json_put_count(object, "scrapes", gap->scrape_count);
    return object;
}

void put_status(json_t *document, const struct status_result *status)
{
    json_put_time(document, "now", status->now_unix_ns);
    json_t *store = json_put(document, "store", json_object());
    json_put_text(store, "location", status->store.location);
    json_put_integer(store, "format_version", status->store.format_version);
    json_put_integer(store, "size_bytes", status->store.size_bytes);
    put_services(document, &status->services);
    SCOPED(arena_release) struct arena scratch = {0};
    const enum health *states = status_judge_targets(&scratch, status);
    json_t *targets = json_put(document, "targets", json_array());
    for (size_t i = 0; i < status->targets.count; i++)
        json_push(targets, target_to_json(&status->targets.items[i], states[i]));
    json_t *gaps = json_put(document, "gaps", json_array());
    for (size_t i = 0; i < status->gaps.count; i++)
        json_push(gaps, gap_to_json(&status->gaps.items[i]));
    put_snapshots(document, "pinned", &status->pinned);
}
