#include "diff/analysis/finding_rules.h"

#include "base/text.h"
#include "base/units.h"
#include "diff/names/symbols.h"
#include "diff/stats/trend.h"

#include <math.h>

/* clang-format off */
static const struct pattern dominant_site = {"dominant-site", SEVERITY_INFO, true,
    "Any saving starts here: check that its size is bounded and meant."};
static const struct pattern steady_growth = {"steady-growth", SEVERITY_CRITICAL, true,
    "Find what holds on to these objects and bound it; 'pprof-diff leaks' shows the course."};
static const struct pattern allocation_churn = {"allocation-churn", SEVERITY_WARNING, true,
    "Reuse these buffers, or size them up front, to give the garbage collector less to do."};
static const struct pattern goroutine_pileup = {"goroutine-pileup", SEVERITY_CRITICAL, true,
    "Give these goroutines a way out: a context, a timeout, or a channel that gets closed."};
static const struct pattern heavy_initialization = {"heavy-initialization", SEVERITY_INFO, false,
    "Every process pays for this from its start: drop the dependency, or build its tables on first use."};
static const struct pattern heavy_reflection = {"heavy-json-or-reflection", SEVERITY_WARNING, false,
    "Decode into concrete types, stream large documents, or generate the codec."};
static const struct pattern hot_regexp = {"regexp-compiled-on-hot-path", SEVERITY_WARNING, false,
    "Compile the pattern once, in a package variable or a cache."};
static const struct pattern lock_contention = {"lock-contention", SEVERITY_WARNING, true,
    "Do less while holding this lock, or split what it guards."};
/* clang-format on */

/* A side's values by owner, without the profiler's own. */
enum part { PART_ALL, PART_INIT, PART_REFLECTION, PART_REGEXP, PART_COUNT };

struct share {
    double total, largest;
    const char *owner; /* of the largest part of it */
};

struct breakdown {
    const struct study *study;
    struct share shares[PART_COUNT];
    double (*owners)[PART_COUNT]; /* of each name */
};

static struct breakdown break_down(struct arena *arena, const struct study *study, size_t side)
{
    struct breakdown out = {.study = study};
    if (!study)
        return out;
    const struct naming *naming = &study->naming;
    const struct named_side *named = &naming->sides[side];
    out.owners = arena_allocate(arena, naming->names.keys.count, sizeof *out.owners);
    for (size_t i = 0; i < named->catalog->sites.count; i++) {
        double value = study->sides[side].site_means[i];
        const struct site *site = &named->sites[i];
        unsigned traits =
            value > 0 && site->depth ? naming_site_traits(naming, side, site) : SYMBOL_PROFILER;
        if (traits & SYMBOL_PROFILER)
            continue;
        uint32_t owner = named->frame_names[site->frames[naming_find_owner(naming, side, site)]];
        bool is_init = traits & SYMBOL_INIT;
        const bool is_in[PART_COUNT] = {true, is_init, !is_init && traits & SYMBOL_REFLECTION,
                                        !is_init && traits & SYMBOL_REGEXP_COMPILE};
        for (size_t part = 0; part < PART_COUNT; part++) {
            struct share *share = &out.shares[part];
            if (!is_in[part])
                continue;
            share->total += value;
            out.owners[owner][part] += value;
            if (out.owners[owner][part] > share->largest)
                *share = (struct share){share->total, out.owners[owner][part],
                                        interner_text(&naming->names, owner)};
        }
    }
    return out;
}

static double owned_by(const struct breakdown *breakdown, const char *owner)
{
    uint32_t name =
        breakdown->study ? interner_find_text(&breakdown->study->naming.names, owner) : NO_INDEX;
    return name == NO_INDEX ? 0 : breakdown->owners[name][PART_ALL];
}

struct search {
    struct arena *arena;
    sighting_list *found;
};

/* A pattern needs both a share of the total and a size of its own. */
struct threshold {
    double share, size;
};

static void sight(struct search *search, const struct pattern *pattern,
                  const struct breakdown *breakdown, const char *subject, double value,
                  struct threshold least, const char *what)
{
    double total = breakdown->shares[PART_ALL].total;
    if (!subject || value <= 0)
        return;
    const char *summary =
        arena_printf(search->arena, "%s %s, %.0f%% of the total.", what,
                     value_format(value, breakdown->study->measure.unit).text, 100 * value / total);
    VECTOR_PUSH(search->arena, search->found,
                (struct sighting){pattern, fmin(value / total / least.share, value / least.size),
                                  subject, summary, value});
}

static void sight_part(struct search *search, const struct pattern *pattern,
                       const struct breakdown *breakdown, enum part part, struct threshold least,
                       const char *what)
{
    sight(search, pattern, breakdown, breakdown->shares[part].owner, breakdown->shares[part].total,
          least, what);
}

/* Every owner near the threshold is sighted, so that two which swap places stay persistent. */
static void sight_owners(struct search *search, const struct pattern *pattern,
                         const struct breakdown *breakdown, struct threshold least,
                         const char *what)
{
    double near = fmax(least.size, least.share * breakdown->shares[PART_ALL].total / 5) / 2;
    for (uint32_t name = 0; breakdown->study && name < breakdown->study->naming.names.keys.count;
         name++)
        if (breakdown->owners[name][PART_ALL] >= near)
            sight(search, pattern, breakdown, interner_text(&breakdown->study->naming.names, name),
                  breakdown->owners[name][PART_ALL], least, what);
}

static void sight_allocations(struct search *search, const struct breakdown *allocated,
                              const struct breakdown *in_use)
{
    if (!allocated->study)
        return;
    /* A total since the start is judged as if it took five minutes. */
    double seconds = allocated->study->is_rate ? 1 : 300;
    size_t first = search->found->count;
    sight_owners(search, &allocation_churn, allocated, (struct threshold){0.25, MIB * seconds},
                 "It allocates");
    /* Churn is what does not stay: ten times what is in use, within a minute. */
    for (struct sighting *sighting = search->found->items + first;
         sighting < search->found->items + search->found->count; sighting++)
        sighting->score =
            fmin(sighting->score, owned_by(allocated, sighting->subject) / seconds * 60 /
                                      fmax(10 * owned_by(in_use, sighting->subject), 1));
    sight_part(search, &heavy_reflection, allocated, PART_REFLECTION,
               (struct threshold){0.25, 256 * KIB * seconds}, "JSON and reflection allocate");
    sight_part(search, &hot_regexp, allocated, PART_REGEXP,
               (struct threshold){0.05, 64 * KIB * seconds},
               "Compiling regular expressions allocates");
}

static void sight_time(struct search *search, const struct breakdown *cpu,
                       const struct breakdown *locks)
{
    if (cpu->study) {
        double least =
            (cpu->study->is_rate ? 1e7 : 1e8) / fmax(unit_nanoseconds(cpu->study->measure.unit), 1);
        sight_part(search, &heavy_reflection, cpu, PART_REFLECTION, (struct threshold){0.25, least},
                   "JSON and reflection take");
        sight_part(search, &hot_regexp, cpu, PART_REGEXP, (struct threshold){0.05, least},
                   "Compiling regular expressions takes");
    }
    if (locks->study) {
        double least = (locks->study->is_rate ? 5e7 : 1e10) /
                       fmax(unit_nanoseconds(locks->study->measure.unit), 1);
        sight_owners(search, &lock_contention, locks, (struct threshold){0.1, least},
                     "Others wait for its lock for");
    }
}

static bool could_show_leak(const struct study *study)
{
    for (size_t side = 0; study && side < 2; side++)
        if (study->sides[side].summary.observation_count >= LEAK_COLLECTION_COUNT)
            return true;
    return false;
}

static void sight_leaks(struct arena *arena, const struct pattern *pattern,
                        const struct study *study, sighting_list out[2])
{
    if (!could_show_leak(study))
        return;
    struct keying keying;
    keying_build(study, BY_OWNER, DETAIL_FUNCTIONS, &keying);
    const struct trends trends[] = {trends_test(&keying, 0), trends_test(&keying, 1)};
    /* A leak is not resolved by a side that is too short to show it. */
    for (size_t side = 0; side < 2 && trends[1].of; side++) {
        for (size_t key = FIRST_ROW_KEY; trends[side].of && key < keying.keys.count; key++) {
            const struct trend *trend = &trends[side].of[key];
            if (!trend->has_grown)
                continue;
            const char *summary =
                arena_printf(arena, "It grew by %s%s an hour for %s.",
                             value_format(trend->per_hour, study->measure.unit).text,
                             pattern == &goroutine_pileup ? " goroutines" : "",
                             duration_format(trends[side].window_ns).text);
            VECTOR_PUSH(arena, &out[side],
                        (struct sighting){pattern, trend->is_leak ? 100 : 0.9,
                                          keying.keys.items[key].name, summary});
        }
    }
}

static int compare_sightings(const void *left, const void *right)
{
    const struct sighting *a = left, *b = right;
    int order = COMPARE(b->pattern->severity, a->pattern->severity);
    if (!order)
        order = COMPARE(b->score, a->score);
    return order ? order : strcmp(a->subject, b->subject);
}

void patterns_search(struct arena *arena, const struct evidence *evidence, sighting_list out[2])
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
        VECTOR_SORT(&out[side], compare_sightings);
    }
}
