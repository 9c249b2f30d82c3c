#include "tests/support/profiles.h"

#include "base/text.h"
#include "base/units.h"

static struct metric heap_metrics[] = {
    {"alloc_objects", "count", TEMPORALITY_COUNTER},
    {"alloc_space", "bytes", TEMPORALITY_COUNTER},
    {"inuse_objects", "count", TEMPORALITY_LEVEL},
    {"inuse_space", "bytes", TEMPORALITY_LEVEL},
};
static struct metric goroutine_metrics[] = {{"goroutine", "count", TEMPORALITY_LEVEL}};
static struct metric cpu_metrics[] = {{"samples", "count", TEMPORALITY_DELTA},
                                      {"cpu", "nanoseconds", TEMPORALITY_DELTA}};
static struct metric wait_metrics[] = {{"contentions", "count", TEMPORALITY_COUNTER},
                                       {"delay", "nanoseconds", TEMPORALITY_COUNTER}};

static const struct sample_types sample_type_sets[] = {
    {"heap", heap_metrics, 4, 3, "space", "bytes", 512 * KIB},
    {"goroutine", goroutine_metrics, 1, 0, "goroutine", "count", 1},
    {"cpu", cpu_metrics, 2, 1, "cpu", "nanoseconds", 10 * MILLISECOND_NS},
    {"mutex", wait_metrics, 2, 1, "contentions", "count", 1},
    {"block", wait_metrics, 2, 1, "contentions", "count", 1},
};

struct profile *test_profile_new(struct arena *arena, const char *kind, int64_t time_unix_ns)
{
    struct profile *profile = ARENA_NEW(arena, struct profile);
    for (size_t i = 0; i < COUNT_OF(sample_type_sets); i++)
        if (text_equal(sample_type_sets[i].kind, kind))
            profile->sample_types = sample_type_sets[i];
    profile->sample_types.metrics =
        arena_copy(arena, profile->sample_types.metrics,
                   profile->sample_types.metric_count * sizeof(struct metric));
    profile->time_unix_ns = time_unix_ns;
    profile->duration_ns = text_equal(kind, "cpu") ? 10 * SECOND_NS : 0;
    return profile;
}

static uint32_t find_function(struct arena *arena, struct stack_table *stack_table,
                              const char *name)
{
    for (uint32_t i = 0; i < stack_table->functions.count; i++)
        if (text_equal(stack_table->functions.items[i].name, name))
            return i;
    VECTOR_PUSH(arena, &stack_table->functions,
                (struct function){.name = name, .file = "app/main.go"});
    return (uint32_t)stack_table->functions.count - 1;
}

static uint32_t find_frame(struct arena *arena, struct stack_table *stack_table, const char *text)
{
    const char *colon = strrchr(text, ':');
    int64_t line = colon ? strtoll(colon + 1, NULL, 10) : 0;
    uint32_t function = find_function(
        arena, stack_table, line ? arena_text_part(arena, text, (size_t)(colon - text)) : text);
    for (uint32_t i = 0; i < stack_table->frames.count; i++)
        if (stack_table->frames.items[i].function == function &&
            stack_table->frames.items[i].line == line)
            return i;
    VECTOR_PUSH(arena, &stack_table->frames,
                (struct frame){.function = function, .mapping = NO_INDEX, .line = line});
    return (uint32_t)stack_table->frames.count - 1;
}

void test_profile_add(struct arena *arena, struct profile *profile, const char *stack,
                      int64_t object_bytes, const int64_t *values)
{
    struct stack_table *stack_table = &profile->stack_table;
    text_vector names = text_split(arena, stack, ';');
    uint32_t *frames = ARENA_ARRAY(arena, uint32_t, names.count);
    for (size_t i = 0; i < names.count; i++)
        frames[names.count - 1 - i] = find_frame(arena, stack_table, names.items[i]);
    size_t row = stack_table->sites.count, old_capacity = stack_table->sites.capacity;
    size_t row_bytes = profile->sample_types.metric_count * sizeof *values;
    VECTOR_PUSH(arena, &stack_table->sites,
                (struct site){frames, (uint32_t)names.count, NO_INDEX, object_bytes});
    if (stack_table->sites.capacity != old_capacity)
        profile->values = arena_grow(arena, profile->values, old_capacity * row_bytes,
                                     stack_table->sites.capacity * row_bytes);
    memcpy(profile->values + row * profile->sample_types.metric_count, values, row_bytes);
}

void test_heap_add(struct arena *arena, struct profile *profile, const char *stack,
                   int64_t inuse_bytes, int64_t alloc_bytes)
{
    const int64_t values[] = {alloc_bytes / KIB, alloc_bytes, inuse_bytes / KIB, inuse_bytes};
    test_profile_add(arena, profile, stack, KIB, values);
}
