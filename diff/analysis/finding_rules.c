#include "diff/analysis/finding_rules.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/analysis/growth_search.h"
#include "diff/names/symbols.h"

#include <math.h>

/* clang-format off */
static const struct finding_rule dominant_site = {"dominant-site", SEVERITY_INFO, true,
    "Any saving starts here: check that its size is bounded and meant."};
static const struct finding_rule steady_growth = {"steady-growth", SEVERITY_CRITICAL, true,
    "Find what holds on to these objects and bound it; 'pprof-diff leaks' shows the course."};
static const struct finding_rule allocation_churn = {"allocation-churn", SEVERITY_WARNING, true,
    "Reuse these buffers, or size them up front, to give the garbage collector less to do."};
static const struct finding_rule goroutine_pileup = {"goroutine-pileup", SEVERITY_CRITICAL, true,
    "Give these goroutines a way out: a context, a timeout, or a channel that gets closed."};
static const struct finding_rule heavy_initialization = {"heavy-initialization", SEVERITY_INFO, false,
    "Every process pays for this from its start: drop the dependency, or build its tables on first use."};
static const struct finding_rule heavy_reflection = {"heavy-json-or-reflection", SEVERITY_WARNING, false,
    "Decode into concrete types, stream large documents, or generate the codec."};
static const struct finding_rule hot_regexp = {"regexp-compiled-on-hot-path", SEVERITY_WARNING, false,
    "Compile the pattern once, in a package variable or a cache."};
static const struct finding_rule lock_contention = {"lock-contention", SEVERITY_WARNING, true,
    "Do less while holding this lock, or split what it guards."};
/* clang-format on */

/* A side's values by owner, without the profiler's own. */
enum part { PART_ALL, PART_INIT, PART_REFLECTION, PART_REGEXP, PART_COUNT };

struct share {
    double total, largest;
    const char *owner; /* of the largest part of it */
};

struct breakdown {
    const struct inputs *inputs;
    struct share shares[PART_COUNT];
    double (*owners)[PART_COUNT]; /* of each name */
};

static struct breakdown break_down(struct arena *arena, const struct inputs *inputs, size_t side)
{
    struct breakdown out = {.inputs = inputs};
    if (!inputs)
        return out;
    const struct name_table *name_table = &inputs->name_table;
    const struct named_side *named = &name_table->sides[side];
    out.owners = arena_allocate(arena, name_table->names.keys.count, sizeof *out.owners);
    for (size_t i = 0; i < named->stack_table->sites.count; i++) {
        double value = inputs->sides[side].site_means[i];
        const struct site *site = &named->sites[i];
        unsigned classes = value > 0 && site->depth
                               ? name_table_site_classes(name_table, side, site)
                               : SYMBOL_PROFILER;
        if (classes & SYMBOL_PROFILER)
            continue;
        uint32_t owner =
            named->frame_names[site->frames[name_table_find_owner(name_table, side, site)]];
        bool is_init = classes & SYMBOL_INIT;
        const bool is_in[PART_COUNT] = {true, is_init, !is_init && classes & SYMBOL_REFLECTION,
                                        !is_init && classes & SYMBOL_REGEXP_COMPILE};
        for (size_t part = 0; part < PART_COUNT; part++) {
            struct share *share = &out.shares[part];
            if (!is_in[part])
                continue;
            share->total += value;
            out.owners[owner][part] += value;
            if (out.owners[owner][part] > share->largest)
                *share = (struct share){share->total, out.owners[owner][part],
                                        interner_text(&name_table->names, owner)};
        }
    }
    return out;
}

static double owned_by(const struct breakdown *breakdown, const char *owner)
{
    uint32_t name = breakdown->inputs
                        ? interner_find_text(&breakdown->inputs->name_table.names, owner)
                        : NO_INDEX;
    return name == NO_INDEX ? 0 : breakdown->owners[name][PART_ALL];
}

struct search {
    struct arena *arena;
    rule_match_list *found;
};

/* A pattern needs both a share of the total and a size of its own. */
struct threshold {
    double share, size;
};

static void sight(struct search *search, const struct finding_rule *rule,
                  const struct breakdown *breakdown, const char *subject, double value,
                  struct threshold least, const char *what)
{
    double total = breakdown->shares[PART_ALL].total;
    if (!subject || value <= 0)
        return;
    const char *summary = arena_printf(search->arena, "%s %s, %.0f%% of the total.", what,
                                       value_format(value, breakdown->inputs->measure.unit).text,
                                       100 * value / total);
    VECTOR_PUSH(search->arena, search->found,
                (struct rule_match){rule, fmin(value / total / least.share, value / least.size),
                                    subject, summary, value});
}

static void sight_part(struct search *search, const struct finding_rule *rule,
                       const struct breakdown *breakdown, enum part part, struct threshold least,
                       const char *what)
{
    sight(search, rule, breakdown, breakdown->shares[part].owner, breakdown->shares[part].total,
          least, what);
}

/* Every owner near the threshold is a match, so that two which swap places stay persistent. */
static void sight_owners(struct search *search, const struct finding_rule *rule,
                         const struct breakdown *breakdown, struct threshold least,
                         const char *what)
{
    double near = fmax(least.size, least.share * breakdown->shares[PART_ALL].total / 5) / 2;
    for (uint32_t name = 0;
         breakdown->inputs && name < breakdown->inputs->name_table.names.keys.count; name++)
        if (breakdown->owners[name][PART_ALL] >= near)
            sight(search, rule, breakdown,
                  interner_text(&breakdown->inputs->name_table.names, name),
                  breakdown->owners[name][PART_ALL], least, what);
}

static void sight_allocations(struct search *search, const struct breakdown *allocated,
                              const struct breakdown *in_use)
{
    if (!allocated->inputs)
        return;
    /* A total since the start is judged as if it took five minutes. */
    double seconds = allocated->inputs->is_rate ? 1 : 300;
    size_t first = search->found->count;
    sight_owners(search, &allocation_churn, allocated, (struct threshold){0.25, MIB * seconds},
                 "It allocates");
    /* Churn is what does not stay: ten times what is in use, within a minute. */
    for (struct rule_match *match = search->found->items + first;
         match < search->found->items + search->found->count; match++)
        match->score = fmin(match->score, owned_by(allocated, match->subject) / seconds * 60 /
                                              fmax(10 * owned_by(in_use, match->subject), 1));
    sight_part(search, &heavy_reflection, allocated, PART_REFLECTION,
               (struct threshold){0.25, 256 * KIB * seconds}, "JSON and reflection allocate");
    sight_part(search, &hot_regexp, allocated, PART_REGEXP,
               (struct threshold){0.05, 64 * KIB * seconds},
               "Compiling regular expressions allocates");
}

static void sight_time(struct search *search, const struct breakdown *cpu,
                       const struct breakdown *locks)
{
    if (cpu->inputs) {
        double least = (cpu->inputs->is_rate ? 1e7 : 1e8) /
                       fmax(unit_nanoseconds(cpu->inputs->measure.unit), 1);
        sight_part(search, &heavy_reflection, cpu, PART_REFLECTION, (struct threshold){0.25, least},
                   "JSON and reflection take");
        sight_part(search, &hot_regexp, cpu, PART_REGEXP, (struct threshold){0.05, least},
                   "Compiling regular expressions takes");
    }
    if (locks->inputs) {
        double least = (locks->inputs->is_rate ? 5e7 : 1e10) /
                       fmax(unit_nanoseconds(locks->inputs->measure.unit), 1);
        sight_owners(search, &lock_contention, locks, (struct threshold){0.1, least},
                     "Others wait for its lock for");
    }
}

static bool could_show_leak(const struct inputs *inputs)
{
    for (size_t side = 0; inputs && side < 2; side++)
        if (inputs->sides[side].summary.observation_count >= LEAK_COLLECTION_COUNT)
            return true;
    return false;
}

/* Of a few processes that are old enough; no rows if there are none. */
static struct course_table follow_rows(struct arena *arena, const struct grouping *grouping,
                                       size_t side)
{
    enum { MOST_PROCESS_COUNT = 12 };
    const struct input_side *source = &grouping->inputs->sides[side];
    VECTOR(const struct series *) processes = {0};
    for (size_t i = source->series_data.count; i-- > 0 && processes.count < MOST_PROCESS_COUNT;)
        if (source->series_data.items[i]->fresh_count >= LEAK_COLLECTION_COUNT &&
            source->series_data.items[i]->observation_count >= STRETCH_PART_COUNT)
            VECTOR_PUSH(arena, &processes, source->series_data.items[i]->series);
    struct course_table table = course_table_new(arena, processes.items, processes.count);
    if (processes.count) {
        course_table_choose_rows(&table, grouping, side);
        course_table_add_profiles(&table, grouping, side);
    }
    return table;
}

static void sight_leaks(struct arena *arena, const struct finding_rule *rule,
                        const struct inputs *inputs, rule_match_list out[2])
{
    if (!could_show_leak(inputs))
        return;
    SCOPED(arena_release) struct arena scratch = {0};
    struct grouping grouping;
    grouping_build(inputs, BY_OWNER, DETAIL_FUNCTIONS, &grouping);
    const struct course_table tables[] = {follow_rows(&scratch, &grouping, 0),
                                          follow_rows(&scratch, &grouping, 1)};
    /* A leak is not resolved by a side that is too short to show it. */
    for (size_t side = 0; side < 2 && tables[1].rows.count; side++) {
        const struct growth *growths = growth_find(&tables[side], inputs->options);
        for (size_t row = COURSE_TOTAL + 1; row < tables[side].rows.count; row++) {
            const struct growth *growth = &growths[row];
            if (!growth->status)
                continue;
            const char *pace =
                growth_describe_pace(&scratch, growth->per_hour, rise_length_ns(growth->worst),
                                     inputs->measure.unit, "goroutines");
            VECTOR_PUSH(arena, &out[side],
                        (struct rule_match){rule, growth->status == GROWTH_LEAK ? 100 : 0.9,
                                            arena_text(arena, growth->row->location.name),
                                            arena_printf(arena, "It grew by %s.", pace)});
        }
    }
}

static int compare_matches(const void *left, const void *right)
{
    const struct rule_match *a = left, *b = right;
    int order = COMPARE(b->rule->severity, a->rule->severity);
    if (!order)
        order = COMPARE(b->score, a->score);
    return order ? order : strcmp(a->subject, b->subject);
}

void finding_rules_search(struct arena *arena, const struct evidence *evidence,
                          rule_match_list out[2])
{
    sight_leaks(arena, &steady_growth, evidence->in_use, out);
    sight_leaks(arena, &goroutine_pileup, evidence->goroutines, out);
    for (size_t side = 0; side < 2; side++) {
        SCOPED(arena_release) struct arena scratch = {0};
        struct search search = {arena, &out[side]};
        struct breakdown in_use = break_down(&scratch, evidence->in_use, side),
                         allocated = break_down(&scratch, evidence->allocated, side);
        struct breakdown goroutines = break_down(&scratch, evidence->goroutines, side),
                         cpu = break_down(&scratch, evidence->cpu, side);
        struct breakdown locks = break_down(&scratch, evidence->lock_delay, side);
        sight_owners(&search, &dominant_site, &in_use, (struct threshold){0.5, 8 * MIB},
                     "It holds");
        sight_part(&search, &heavy_initialization, &in_use, PART_INIT,
                   (struct threshold){0.25, 8 * MIB}, "Package initialization holds");
        sight_part(&search, &heavy_reflection, &in_use, PART_REFLECTION,
                   (struct threshold){0.25, 8 * MIB}, "JSON and reflection hold");
        sight_owners(&search, &goroutine_pileup, &goroutines, (struct threshold){0.5, 1000},
                     "Its goroutines number");
        sight_allocations(&search, &allocated, &in_use);
        sight_time(&search, &cpu, &locks);
        VECTOR_SORT(&out[side], compare_matches);
    }
}
