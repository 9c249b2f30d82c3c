/* The document of `leaks`. */
#include "report/json/parts.h"

static void put_growth(json_t *object, const struct leak_row *row)
{
    json_put_text(object, "status", growth_status_name(row->status));
    json_put_bool(object, "young", row->status == GROWTH_YOUNG);
    json_put_number(object, "per_hour", row->per_hour);
    json_put(object, "interval", interval_to_json(row->low, row->high));
    json_put_number(object, "now", row->now);
    json_put_number(object, "kept_share", row->kept_share);
    json_put_time(object, "onset", row->onset_unix_ns);
    json_put_number(object, "seconds", (double)row->rise_ns / 1e9);
    json_put_bool(object, "brief", !pace_is_hourly(row->rise_ns));
    json_put(object, "instances", texts_to_json(&row->instances));
    json_put_number(object, "ends_at", row->ends_at);
    json_put_text(object, "remark", row->remark);
    json_put(object, "points", points_to_json(&row->points));
}

static json_t *rows_to_json(const leak_row_list *rows)
{
    json_t *array = json_array();
    for (size_t i = 0; i < rows->count; i++) {
        json_t *row = json_push(array, json_object());
        put_location(row, &rows->items[i].location);
        json_put_text(row, "unit", rows->items[i].unit);
        put_growth(row, &rows->items[i]);
    }
    return array;
}

void put_leaks(json_t *document, const struct leaks_result *leaks)
{
    json_put_text(document, "verdict", verdict_name(leaks->verdict));
    json_put_text(document, "reason", leaks->summary);
    json_put_text(document, "cause", leaks->cause);
    json_put(document, "gate", gate_to_json(leaks->gate));
    put_measure(document, &leaks->measure);
    json_put(document, "side", side_to_json(&leaks->side));
    json_put_number(document, "window_seconds", (double)leaks->window_ns / 1e9);
    json_put_count(document, "collections", leaks->collection_count);
    json_put_count(document, "collections_needed", leaks->needed_count);
    put_growth(json_put(document, "total", json_object()), &leaks->total);
    json_put(document, "rows", rows_to_json(&leaks->rows));
    json_put_count(json_put(document, "other", json_object()), "count", leaks->other_count);
    json_put(document, "beside", rows_to_json(&leaks->others));
    json_put_number(document, "limit", leaks->limit.value);
    json_put_text(document, "limit_source", leaks->limit.source);
    json_put_number(document, "seconds_left", leaks->limit.seconds_left);
    json_put_text(document, "instance", leaks->instance);
    json_put(document, "memory_points", memory_points_to_json(&leaks->memory));
    json_put_text(document, "memory_change", leaks->memory_change);
    json_put_text(document, "advice", leaks->advice);
    put_messages(document, &leaks->warnings, &leaks->notes);
}
