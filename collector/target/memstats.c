#include "collector/target/memstats.h"

#include "base/json.h"
#include "base/text.h"

#include <math.h>

/* As JSON they take about 6 KiB, most of it in lists that are not read. */
enum { JSON_LIMIT_BYTES = 128 * 1024 };

/* A text profile has lines such as "# HeapIdle = 8" and "# Stack = INUSE / SYS". */
static const struct memstat {
    const char *series, *field;
    const char *line; /* if it is not named after the field */
    bool is_second;
    double unit; /* if it is not 1 */
} memstats[] = {
    {"go_memstats_next_gc_bytes", "NextGC"},
    {"go_memstats_alloc_bytes_total", "TotalAlloc"},
    {"go_memstats_mallocs_total", "Mallocs"},
    {"go_memstats_sys_bytes", "Sys"},
    {"go_memstats_heap_alloc_bytes", "HeapAlloc"},
    {"go_memstats_heap_idle_bytes", "HeapIdle"},
    {"go_memstats_heap_inuse_bytes", "HeapInuse"},
    {"go_memstats_heap_released_bytes", "HeapReleased"},
    {"go_memstats_heap_objects", "HeapObjects"},
    {"go_memstats_stack_inuse_bytes", "StackInuse", "Stack"},
    {"go_memstats_stack_sys_bytes", "StackSys", "Stack", true},
    {"go_memstats_mspan_sys_bytes", "MSpanSys", "MSpan", true},
    {"go_memstats_mcache_sys_bytes", "MCacheSys", "MCache", true},
    {"go_memstats_buck_hash_sys_bytes", "BuckHashSys"},
    {"go_memstats_gc_sys_bytes", "GCSys"},
    {"go_memstats_other_sys_bytes", "OtherSys"},
    {"go_gc_duration_seconds_count", "NumGC"},
    {"go_gc_duration_seconds_sum", "PauseTotalNs", .unit = 1e-9},
};

/* Only this member is parsed: a program's own variables may be large, or no valid JSON. */
static json_t *find_object(const char *text)
{
    static const char key[] = "\"memstats\":";
    const char *start = strstr(text, key);
    if (!start)
        return NULL;
    start += strlen(key);
    return json_loadb(start, strnlen(start, JSON_LIMIT_BYTES),
                      JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, NULL);
}

static double member_value(const json_t *object, const struct memstat *memstat)
{
    const json_t *number = json_object_get(object, memstat->field);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

/* NAN for a number that the end of the text may have cut short. */
static double line_value(struct arena *arena, const char *lines, const struct memstat *memstat)
{
    const char *start = arena_printf(arena, "\n# %s = ", memstat->line ?: memstat->field);
    const char *line = strstr(lines, start);
    if (!line)
        return NAN;
    const char *number = line + strlen(start);
    if (memstat->is_second) {
        number += strspn(number, "0123456789");
        number += strspn(number, " /");
    }
    size_t length = strspn(number, "0123456789");
    return length && number[length] ? strtod(number, NULL) : NAN;
}

const char *memstats_as_page(struct arena *arena, const char *text)
{
    text += strspn(text, " \t\r\n");
    const char *lines =
        text_starts_with(text, "heap profile:") ? strstr(text, "\n# runtime.MemStats") : NULL;
    SCOPED(json_release) json_t *object = *text == '{' ? find_object(text) : NULL;
    if (!lines && !object)
        return NULL;
    const char *page = "";
    for (size_t i = 0; i < COUNT_OF(memstats); i++) {
        const struct memstat *memstat = &memstats[i];
        double value = lines ? line_value(arena, lines, memstat) : member_value(object, memstat);
        if (!isnan(value))
            page = arena_printf(arena, "%s%s %.17g\n", page, memstat->series,
                                value * (memstat->unit != 0 ? memstat->unit : 1));
    }
    return page;
}
