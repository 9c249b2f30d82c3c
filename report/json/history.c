/* The documents that follow a value through time: `history` and `why`. */
#include "report/json/parts.h"

#include <math.h>

static json_t *release_to_json(const struct history_release *release)
{
    json_t *object = json_object();
    put_release(object, &release->info);
    json_put_number(object, "total", release->total);
    json_put_number(object, "total_error", release->total_error);
    json_put_number(object, "delta", release->has_change ? release->change.delta : NAN);
    json_put_text(object, "verdict", release->has_change ? verdict_name(release->verdict) : NULL);
    if (release->has_change)
        put_confidence(object, release->is_confident);
    else
        json_put(object, "confidence", json_null());
    json_put(object, "change", estimate_to_json(release->has_change ? &release->change : NULL));
    json_put(object, "gauge", estimate_to_json(release->gauge));
    json_put_text(object, "replaced", release->replaced);
    json_put(object, "deciding",
             release->has_change ? deciding_to_json(&release->deciding) : json_null());
    json_put_number(object, "traffic_ratio", release->has_change ? release->traffic_ratio : NAN);
    json_put_text(object, "cause", release->cause);
    json_put(object, "mover", release->mover ? diff_row_to_json(release->mover) : json_null());
    json_put_number(object, "live_heap", release->live_heap_bytes);
    json_put_number(object, "rss", release->rss_bytes);
    json_put(object, "points", points_to_json(&release->points));
    return object;
}

static json_t *service_to_json(const struct history_service *service)
{
    json_t *object = json_object();
    json_put_text(object, "service", service->service);
    put_measure(object, &service->measure);
    json_t *releases = json_put(object, "releases", json_array());
    for (size_t i = 0; i < service->releases.count; i++)
        json_push(releases, release_to_json(&service->releases.items[i]));
    json_t *overall = estimate_to_json(service->has_overall ? &service->overall : NULL);
    if (service->has_overall) {
        json_put_text(overall, "verdict", verdict_name(service->overall_verdict));
        json_put(overall, "deciding", deciding_to_json(&service->overall_deciding));
        json_put(overall, "gauge", estimate_to_json(service->overall_gauge));
    }
    json_put(object, "overall", overall);
    json_t *drift = json_put(
        object, "drift", service->drift ? deciding_to_json(&service->drift->change) : json_null());
    if (service->drift) {
        json_put_text(drift, "since", service->drift->since);
        json_put_text(drift, "cause", service->drift->cause);
    }
    json_t *change_points = json_put(object, "steps", json_array());
    for (size_t i = 0; i < service->change_points.count; i++) {
        json_t *change_point =
            json_push(change_points, estimate_to_json(&service->change_points.items[i].estimate));
        json_put_text(change_point, "name", service->change_points.items[i].name);
        json_put_text(change_point, "release", service->change_points.items[i].release);
    }
    return object;
}

void put_history(json_t *document, const struct history_result *history)
{
    json_put_text(document, "function", history->function);
    json_t *services = json_put(document, "services", json_array());
    for (size_t i = 0; i < history->services.count; i++)
        json_push(services, service_to_json(&history->services.items[i]));
    put_messages(document, &history->warnings, &history->notes);
}

static json_t *parts_to_json(const why_parts *parts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < parts->count; i++) {
        const struct why_part *part = &parts->items[i];
        json_t *object = json_push(array, json_object());
        json_put_text(object, "name", part->name);
        json_put_number(object, "base", part->base);
        json_put_number(object, "new", part->new);
        json_put_number(object, "delta", part->new - part->base);
    }
    return array;
}

void put_why(json_t *document, const struct why_result *why)
{
    put_measure(document, &why->measure);
    json_put(document, "base", side_to_json(&why->sides[0]));
    json_put(document, "new", side_to_json(&why->sides[1]));
    json_put(document, "row", diff_row_to_json(&why->row));
    json_put(document, "callers", parts_to_json(&why->callers));
    json_put(document, "lines", parts_to_json(&why->lines));
    json_put(document, "sizes", parts_to_json(&why->sizes));
    json_t *processes = json_put(document, "processes", json_array());
    for (size_t i = 0; i < why->processes.count; i++) {
        const struct why_process *process = &why->processes.items[i];
        json_t *object = json_push(processes, json_object());
        json_put_text(object, "side", process->side ? "new" : "base");
        json_put_text(object, "instance", process->instance);
        json_put_integer(object, "process", process->process);
        json_put_number(object, "value", process->value);
        json_put_number(object, "error", process->error);
    }
    json_put(document, "history", why->history ? service_to_json(why->history) : json_null());
    put_messages(document, &why->warnings, &why->notes);
}
