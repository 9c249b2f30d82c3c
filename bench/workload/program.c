#include "bench/workload/program.h"

#include "base/hash.h"

#include <math.h>
#include <string.h>

enum {
    PERIOD_BYTES = 512 * 1024,
    LIVE_EVERY = 5,
    FRAMES_PER_FUNCTION = 2,
    SHALLOWEST = 8,
    DEPTH_RANGE = 18
};
enum { ALLOC_OBJECTS, ALLOC_SPACE, INUSE_OBJECTS, INUSE_SPACE, METRIC_COUNT };

static uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return hash_mix(*state += 0x9e3779b97f4a7c15U) % bound;
}

static void add_functions(struct arena *arena, size_t count, struct stack_table *stack_table)
{
    for (uint32_t i = 0; i < count; i++) {
        uint64_t word = hash_mix(i + 1);
        const char *package =
            arena_printf(arena, "example.com/platform/service/pkg/part%u", i / 12);
        VECTOR_PUSH(arena, &stack_table->functions,
                    (struct function){arena_printf(arena, "%s.(*Type%x).Method%x", package,
                                                   (unsigned)(word & 0xff), (unsigned)(word >> 44)),
                                      arena_printf(arena, "%s/file%u.go", package, i / 4),
                                      (int64_t)(word >> 8 & 0x1ff)});
        for (uint32_t call = 0; call < FRAMES_PER_FUNCTION; call++)
            VECTOR_PUSH(arena, &stack_table->frames,
                        (struct frame){i, 0,
                                       stack_table->functions.items[i].start_line + 3 + 7 * call,
                                       0x401000 + 512 * i + 96 * call + (word >> 58)});
    }
}

struct stack_table program_new(struct arena *arena, size_t site_count)
{
    struct stack_table stack_table = {0};
    VECTOR_PUSH(arena, &stack_table.mappings,
                (struct mapping){"/app/service", "", 0x400000, 0x40000000, 0});
    add_functions(arena, 200 + site_count / 3, &stack_table);
    uint64_t state = site_count;
    for (size_t i = 0; i < site_count; i++) {
        uint32_t depth = SHALLOWEST + (uint32_t)random_below(&state, DEPTH_RANGE);
        uint32_t *frames = ARENA_ARRAY(arena, uint32_t, depth), own_count = depth;
        if (i) {
            const struct site *relative = &stack_table.sites.items[random_below(&state, i)];
            uint32_t shared_count =
                MIN(relative->depth, depth) - 1 - (uint32_t)random_below(&state, 4);
            own_count -= shared_count;
            memcpy(frames + own_count, relative->frames + relative->depth - shared_count,
                   shared_count * sizeof *frames);
        }
        for (uint32_t at = 0; at < own_count; at++)
            frames[at] = (uint32_t)random_below(&state, stack_table.frames.count);
        VECTOR_PUSH(arena, &stack_table.sites,
                    (struct site){frames, depth, NO_INDEX, 16 << random_below(&state, 10)});
    }
    return stack_table;
}

void program_edit(struct arena *arena, struct stack_table *program, uint64_t seed)
{
    for (struct frame *frame = program->frames.items;
         frame < program->frames.items + program->frames.count; frame++) {
        struct function *function = &program->functions.items[frame->function];
        uint64_t word = hash_text(function->file, seed);
        int64_t shift = word % 3 ? 0 : 1 + (int64_t)(word >> 60);
        frame->line += shift;
        if ((frame - program->frames.items) % FRAMES_PER_FUNCTION == 0)
            function->start_line += shift;
    }
    for (size_t i = 0; i < program->sites.count / 50; i++) {
        struct site *site = &program->sites.items[random_below(&seed, program->sites.count)];
        uint32_t *frames = arena_copy(arena, site->frames, site->depth * sizeof *frames);
        frames[0] = (uint32_t)random_below(&seed, program->frames.count);
        site->frames = frames;
    }
}

/* Scales counts of samples as the Go runtime does. */
static void set_samples(struct simulated_process *simulated_process, size_t site, size_t column,
                        int64_t count)
{
    double size = (double)simulated_process->profile.stack_table.sites.items[site].object_bytes,
           scale = -1 / expm1(-size / PERIOD_BYTES);
    int64_t *values = simulated_process->profile.values + site * METRIC_COUNT + column;
    values[0] = (int64_t)((double)count * scale);
    values[1] = (int64_t)((double)count * scale * size);
}

static void allocate(struct simulated_process *simulated_process, size_t site, int64_t most_samples)
{
    double size = (double)simulated_process->profile.stack_table.sites.items[site].object_bytes;
    int64_t earlier =
        llround((double)simulated_process->profile.values[site * METRIC_COUNT + ALLOC_SPACE] /
                size * -expm1(-size / PERIOD_BYTES));
    set_samples(
        simulated_process, site, ALLOC_OBJECTS,
        earlier + 4 +
            (int64_t)random_below(&simulated_process->random_state, (uint64_t)most_samples));
    if (site % LIVE_EVERY == 0)
        set_samples(simulated_process, site, INUSE_OBJECTS,
                    (int64_t)random_below(&simulated_process->random_state, 4));
}

struct simulated_process process_start(struct arena *arena, const struct stack_table *program,
                                       uint64_t seed)
{
    static struct metric metrics[] = {{"alloc_objects", "count", TEMPORALITY_COUNTER},
                                      {"alloc_space", "bytes", TEMPORALITY_COUNTER},
                                      {"inuse_objects", "count", TEMPORALITY_LEVEL},
                                      {"inuse_space", "bytes", TEMPORALITY_LEVEL}};
    struct simulated_process simulated_process = {
        .profile = {.stack_table = *program,
                    .sample_types = {"heap", metrics, METRIC_COUNT, INUSE_SPACE, "space", "bytes",
                                     PERIOD_BYTES},
                    .values = ARENA_ARRAY(arena, int64_t, program->sites.count * METRIC_COUNT)},
        .random_state = hash_mix(seed)};
    for (size_t site = 0; site < program->sites.count; site++)
        allocate(&simulated_process, site, 8);
    return simulated_process;
}

void process_advance(struct simulated_process *simulated_process, int64_t seconds)
{
    /* In a minute 32 of 220 sites change, or 266 of 15,000; in an hour, about four times as many.
     */
    size_t site_count = simulated_process->profile.stack_table.sites.count;
    double change_count = (29 + (double)site_count / 63) * cbrt((double)seconds / 60);
    for (size_t i = 0; i < (size_t)change_count; i++)
        allocate(simulated_process, random_below(&simulated_process->random_state, site_count),
                 1 + seconds / 15);
}

double process_hold(struct simulated_process *simulated_process, double bytes)
{
    const struct profile *profile = &simulated_process->profile;
    double size = (double)profile->stack_table.sites.items[0].object_bytes, heap = 0;
    set_samples(simulated_process, 0, INUSE_OBJECTS,
                llround(bytes / size * -expm1(-size / PERIOD_BYTES)));
    for (size_t column = 0; column < 2; column++)
        profile->values[ALLOC_OBJECTS + column] =
            MAX(profile->values[ALLOC_OBJECTS + column], profile->values[INUSE_OBJECTS + column]);
    for (size_t site = 0; site < profile->stack_table.sites.count; site++)
        heap += (double)profile->values[site * METRIC_COUNT + INUSE_SPACE];
    return heap;
}
