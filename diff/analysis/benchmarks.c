#include "diff/analysis/benchmarks.h"

#include "base/text.h"
#include "diff/names/symbols.h"

#include <math.h>
#include <string.h>

/* The objects that one function allocated for one benchmark. The testing package first runs a
 * benchmark for one iteration, under a caller of its own. */
struct allocator {
    uint32_t benchmark;
    bool is_one_size; /* each function is counted as a whole, and again for each size of object */
    double objects[2], trial_objects[2];
};

struct finder {
    const struct inputs *inputs;
    struct arena *scratch;
    struct benchmark_set set;
    struct map benchmark_positions;
    struct interner allocator_keys;
    VECTOR(struct allocator) allocators;
};

/* What a stack says about the code that it is of. */
struct stack_role {
    uint32_t benchmark_name; /* or NO_INDEX */
    bool is_trial, is_harness, has_own_code;
};

static struct stack_role role_of(const struct name_table *table, size_t side,
                                 const struct site *site)
{
    struct stack_role role = {NO_INDEX};
    bool follows_harness = false;
    for (uint32_t depth = site->depth; depth-- > 0;) {
        uint32_t id = table->sides[side].frame_names[site->frames[depth]];
        const char *name = interner_text(&table->names, id);
        bool is_own = !(table->classes[id] & SYMBOL_STANDARD);
        if (follows_harness && role.benchmark_name == NO_INDEX &&
            !text_starts_with(name, "testing.") && (is_own || strstr(name, ".Benchmark")))
            role.benchmark_name = id;
        follows_harness = text_equal(name, "testing.(*B).runN") ||
                          text_starts_with(name, "testing.(*B).RunParallel.");
        role.is_trial |= text_starts_with(name, "testing.(*B).run1.");
        role.is_harness |= text_starts_with(name, "testing.") || text_equal(name, "runtime.main") ||
                           table->classes[id] & (SYMBOL_INIT | SYMBOL_PROFILER);
        role.has_own_code |= is_own;
    }
    return role;
}

static void add_site(struct finder *finder, size_t side, size_t index)
{
    const struct inputs *inputs = finder->inputs;
    const struct name_table *table = &inputs->name_table;
    const struct site *site = &table->sides[side].stack_table->sites.items[index];
    double value = inputs->sides[side].site_means[index];
    if (value == 0 || table->sides[side].sites[index].depth == DROPPED_DEPTH)
        return;
    struct stack_role role = role_of(table, side, site);
    if (role.benchmark_name == NO_INDEX) {
        if (!role.is_harness && role.has_own_code)
            *(side ? &finder->set.goroutines.new : &finder->set.goroutines.base) += value;
        return;
    }
    bool is_new;
    uint64_t *position =
        map_insert(finder->scratch, &finder->benchmark_positions, role.benchmark_name, &is_new);
    if (is_new) {
        *position = finder->set.benchmarks.count;
        VECTOR_PUSH(inputs->arena, &finder->set.benchmarks,
                    (struct benchmark){interner_text(&table->names, role.benchmark_name)});
    }
    uint32_t number = (uint32_t)*position;
    struct benchmark *benchmark = &finder->set.benchmarks.items[number];
    *(side ? &benchmark->new : &benchmark->base) += value;

    double objects = text_equal(inputs->measure.unit, "bytes")
                         ? value / (double)MAX(site->object_bytes, 1)
                         : value;
    for (int is_one_size = 0; is_one_size < 2; is_one_size++) {
        const int64_t key[] = {number, table->sides[side].frame_names[site->frames[0]],
                               is_one_size ? site->object_bytes : -1};
        uint32_t found = interner_add(finder->scratch, &finder->allocator_keys, key, sizeof key);
        if (found == finder->allocators.count)
            VECTOR_PUSH(finder->scratch, &finder->allocators,
                        (struct allocator){number, is_one_size});
        finder->allocators.items[found].objects[side] += objects;
        finder->allocators.items[found].trial_objects[side] += role.is_trial ? objects : 0;
    }
}

/* 0 for set-up, which runs once for each of a few rounds. b.Loop has all its rounds in the trial.
 */
static double objects_of_iterations(const struct allocator *allocator, size_t side)
{
    enum { MOST_ROUNDS = 8 };
    double all = allocator->objects[side], trial = allocator->trial_objects[side];
    return all > MOST_ROUNDS * (all == trial ? 1 : trial) ? round(all) : 0;
}

/* Whether they can be small multiples of one count of iterations. */
static bool share_a_count(double left, double right)
{
    static const double slack = 0.01, largest_multiple = 64, least_count = 10;
    double divisor = left;
    for (double rest = right; rest > 0;) {
        double next = fmod(divisor, rest);
        divisor = rest;
        rest = next;
    }
    return left > 0 && right > 0 &&
           (fabs(left - right) <= slack * left ||
            divisor >= fmax(least_count, fmin(left, right) / largest_multiple));
}

/* The busiest function of one side must have the count of some function of the other. A
 * garbage collection adds a few small objects to the function that set it off, so it is also enough
 * that the commonest size of object has the same count. */
static bool may_differ_in_iterations(const struct finder *finder, uint32_t benchmark)
{
    const struct allocator *first = finder->allocators.items,
                           *end = first + finder->allocators.count;
    double most[2] = {0}, most_of_one_size[2] = {0};
    for (const struct allocator *allocator = first; allocator < end; allocator++)
        for (size_t side = 0; side < 2 && allocator->benchmark == benchmark; side++) {
            double *largest = allocator->is_one_size ? &most_of_one_size[side] : &most[side];
            *largest = fmax(*largest, objects_of_iterations(allocator, side));
        }
    if (most_of_one_size[0] == most_of_one_size[1] && most_of_one_size[0] > most[0] / 2)
        return false;
    for (const struct allocator *allocator = first; allocator < end; allocator++)
        for (size_t side = 0; side < 2 && allocator->benchmark == benchmark; side++)
            if (!allocator->is_one_size &&
                share_a_count(most[!side], objects_of_iterations(allocator, side)))
                return false;
    return most[0] > 0 && most[1] > 0;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct benchmark *)left)->name, ((const struct benchmark *)right)->name);
}

struct benchmark_set benchmarks_find(const struct inputs *inputs)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct finder finder = {inputs, &scratch,
                            .set.goroutines.name = "goroutines that benchmarks started"};
    if (!text_starts_with(inputs->measure.metric, "alloc_") || inputs->is_rate ||
        interner_find_text(&inputs->name_table.names, "testing.(*B).runN") == NO_INDEX)
        return finder.set;
    for (size_t side = 0; side < 2; side++)
        for (size_t site = 0; site < inputs->name_table.sides[side].stack_table->sites.count;
             site++)
            add_site(&finder, side, site);
    for (uint32_t i = 0; i < finder.set.benchmarks.count; i++)
        finder.set.benchmarks.items[i].may_differ_in_iterations =
            may_differ_in_iterations(&finder, i);
    VECTOR_SORT(&finder.set.benchmarks, compare_names);
    return finder.set;
}

const char *benchmarks_describe_iterations(struct arena *arena, const struct benchmark_set *set)
{
    for (size_t i = 0; i < set->benchmarks.count; i++)
        if (set->benchmarks.items[i].may_differ_in_iterations)
            return arena_printf(
                arena,
                "%s may have run for different numbers of iterations, so these profiles cannot be "
                "compared; run both with -benchtime 1000x -memprofilerate 1, or compare the output "
                "of -benchmem with benchstat",
                set->benchmarks.items[i].name);
    return NULL;
}
