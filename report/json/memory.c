/* The parts of RSS through time. */
#include "report/json/parts.h"

json_t *memory_points_to_json(const memory_point_list *points)
{
    json_t *array = json_array();
    for (size_t i = 0; i < points->count; i++) {
        json_t *point = json_push(array, memory_parts_to_json(&points->items[i].parts));
        json_put_time(point, "time", points->items[i].time_unix_ns);
    }
    return array;
}
