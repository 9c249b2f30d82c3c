#include "diff/stats/causes.h"

#include "base/text.h"
#include "diff/names/symbols.h"

#include <math.h>

/* A caller stands for this many causes below it, if they are this share of all that it has. */
enum { FANNING_OUT_COUNT = 3 };
static const double fanning_out_share = 0.6;

/* One callee that carries this share of a caller's rise carries nearly all of it. */
static const double nearly_all = 0.8;

/* A function that changed beyond noise. */
struct candidate {
    uint32_t name;
    struct estimate estimate;
    index_vector classes; /* those that it is on */
    size_t depth;         /* the least number of summed functions that it calls in one of them */
    bool is_caller;       /* it owns some site, or calls an owner */
    bool is_cause;
};

struct search {
    struct arena *arena;
    const struct function_sums *sums;
    struct candidate *candidates;  /* by key */
    struct candidate **explainers; /* of each class: the cause that covers it, or NULL */
};

static void find_candidates(struct search *search)
{
    const struct function_sums *sums = search->sums;
    search->candidates =
        ARENA_ARRAY(search->arena, struct candidate, FIRST_ROW_KEY + sums->names.count);
    for (uint32_t i = 0; i < sums->names.count; i++)
        search->candidates[FIRST_ROW_KEY + i] = (struct candidate){
            sums->names.items[i], comparison_estimate(&sums->comparison, FIRST_ROW_KEY + i),
            .depth = SIZE_MAX};
    for (uint32_t i = 0; i < sums->classes.count; i++) {
        const struct stack_class *class = &sums->classes.items[i];
        for (size_t depth = 0; depth < class->functions.count; depth++) {
            struct candidate *candidate = &search->candidates[class->functions.items[depth]];
            if (!candidate->estimate.is_significant)
                continue;
            VECTOR_PUSH(search->arena, &candidate->classes, i);
            candidate->depth = MIN(candidate->depth, depth);
            candidate->is_caller |= depth >= class->callee_count;
        }
    }
}

/* Callees come before their callers. */
static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = *(struct candidate *const *)left,
                           *b = *(struct candidate *const *)right;
    double a_size = a->estimate.base + a->estimate.new, b_size = b->estimate.base + b->estimate.new;
    if (fabs(a_size - b_size) > 1e-9 * fabs(a_size))
        return COMPARE(a_size, b_size);
    return a->depth != b->depth ? COMPARE(a->depth, b->depth) : COMPARE(a->name, b->name);
}

/* A function that was only put above old code, as a new wrapper is, rises while its owners do not.
 */
static bool have_owners_risen(const struct search *search, const struct candidate *candidate)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct map seen = {0};
    double rise = 0;
    for (size_t i = 0; i < candidate->classes.count; i++) {
        const struct stack_class *class = &search->sums->classes.items[candidate->classes.items[i]];
        bool is_new = false;
        if (class->values[1] != 0)
            map_insert(&scratch, &seen, class->owner, &is_new);
        rise += is_new ? search->sums->owned_deltas[class->owner] : 0;
    }
    return rise >= candidate->estimate.delta / 2;
}

/* Every goroutine begins in one of these, so to be under it says nothing. */
static bool is_root(const struct search *search, uint32_t name)
{
    const struct name_table *name_table = &search->sums->inputs->name_table;
    return name_table->classes[name] & SYMBOL_STANDARD ||
           text_equal(interner_text(&name_table->names, name), "main.main");
}

/* What the causes that were found so far make of a candidate. */
struct coverage {
    double open_base, open_new; /* in the classes that they leave */
    double largest_rise;
    size_t cause_count;
};

static struct coverage find_coverage(const struct search *search, const struct candidate *candidate)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct coverage coverage = {0};
    struct map seen = {0};
    for (size_t i = 0; i < candidate->classes.count; i++) {
        const struct stack_class *class = &search->sums->classes.items[candidate->classes.items[i]];
        const struct candidate *cause = search->explainers[candidate->classes.items[i]];
        if (cause && cause->is_cause) {
            map_insert(&scratch, &seen, cause->name, NULL);
            coverage.largest_rise = fmax(coverage.largest_rise, cause->estimate.delta);
        } else {
            coverage.open_base += class->values[0];
            coverage.open_new += class->values[1];
        }
    }
    coverage.cause_count = seen.count;
    return coverage;
}

static bool explains_more(const struct search *search, const struct candidate *candidate)
{
    const struct comparison *comparison = &search->sums->comparison;
    const struct estimate *estimate = &candidate->estimate;
    struct coverage coverage = find_coverage(search, candidate);
    if (!coverage.cause_count)
        return true;
    bool is_root_function = is_root(search, candidate->name);
    if (coverage.largest_rise >= nearly_all * estimate->delta)
        return false;
    double rest = coverage.open_new - coverage.open_base * (1 + comparison->model.traffic.most);
    /* Under a root, the rest must outweigh what is known, or a precise answer would give way to
     * none. */
    if (rest >= fmax(comparison->min_change, comparison->row_z * estimate->adjusted.error) &&
        rest >= (is_root_function ? nearly_all : 1 - nearly_all) * estimate->adjusted.delta)
        return true;
    return !is_root_function && coverage.cause_count >= FANNING_OUT_COUNT &&
           estimate->new - coverage.open_new >= fanning_out_share * estimate->new;
}

/* It takes the place of the causes that it shares a stack with. */
static void make_cause(struct search *search, struct candidate *candidate)
{
    for (size_t i = 0; i < candidate->classes.count; i++) {
        struct candidate **explainer = &search->explainers[candidate->classes.items[i]];
        if (*explainer)
            (*explainer)->is_cause = false;
        *explainer = candidate;
    }
    candidate->is_cause = true;
}

/* The candidate's heaviest stack on a side, as names from the leaf. It is empty if there is none.
 */
static index_vector heaviest_stack(const struct search *search, const struct candidate *candidate,
                                   size_t side)
{
    const struct stack_class *heaviest = NULL;
    for (size_t i = 0; i < candidate->classes.count; i++) {
        const struct stack_class *class = &search->sums->classes.items[candidate->classes.items[i]];
        if (class->heaviest[side] != NO_INDEX &&
            (!heaviest || class->values[side] > heaviest->values[side]))
            heaviest = class;
    }
    index_vector names = {0};
    const struct named_side *named = &search->sums->inputs->name_table.sides[side];
    for (uint32_t depth = 0; heaviest && depth < named->sites[heaviest->heaviest[side]].depth;
         depth++)
        VECTOR_PUSH(search->arena, &names,
                    named->frame_names[named->sites[heaviest->heaviest[side]].frames[depth]]);
    return names;
}

static size_t position_in(const index_vector *names, uint32_t name)
{
    size_t position = 0;
    while (position < names->count && names->items[position] != name)
        position++;
    return position;
}

typedef VECTOR(struct candidate *) candidate_list;

/* Looks for a function that fell by about as much, under the nearest caller that did not rise. */
static bool find_move(const struct search *search, const struct candidate *cause,
                      const candidate_list *fallen, struct move *out)
{
    const struct interner *names = &search->sums->inputs->name_table.names;
    index_vector stack = heaviest_stack(search, cause, 1);
    size_t depth = position_in(&stack, cause->name) + 1;
    while (depth < stack.count &&
           search->sums->deltas[stack.items[depth]] > cause->estimate.delta / 2)
        depth++;
    if (depth >= stack.count || is_root(search, stack.items[depth]) ||
        function_is_significant(search->sums, stack.items[depth]))
        return false;
    for (size_t i = 0; i < fallen->count; i++) {
        const struct candidate *source = fallen->items[i];
        index_vector before = heaviest_stack(search, source, 0);
        if (-source->estimate.delta < cause->estimate.delta / 2 ||
            position_in(&before, stack.items[depth]) == before.count)
            continue;
        *out = (struct move){interner_text(names, source->name), interner_text(names, cause->name),
                             interner_text(names, stack.items[depth]), cause->estimate.delta};
        return true;
    }
    return false;
}

static int compare_causes(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;
    return COMPARE(b->estimate.adjusted.delta, a->estimate.adjusted.delta)
               ?: strcmp(a->name, b->name);
}

struct causes causes_find(const struct function_sums *sums)
{
    SCOPED(arena_release) struct arena scratch = {0};
    struct search search = {&scratch, sums,
                            .explainers =
                                ARENA_ARRAY(&scratch, struct candidate *, sums->classes.count)};
    find_candidates(&search);
    candidate_list risen = {0}, fallen = {0};
    for (struct candidate *candidate = search.candidates + FIRST_ROW_KEY;
         candidate < search.candidates + FIRST_ROW_KEY + sums->names.count; candidate++)
        if (candidate->is_caller)
            VECTOR_PUSH(&scratch, candidate->estimate.adjusted.delta > 0 ? &risen : &fallen,
                        candidate);
    VECTOR_SORT(&risen, compare_candidates);
    VECTOR_SORT(&fallen, compare_candidates);
    for (size_t i = 0; i < risen.count; i++)
        if (have_owners_risen(&search, risen.items[i]) && explains_more(&search, risen.items[i]))
            make_cause(&search, risen.items[i]);

    struct causes causes = {0};
    for (size_t i = 0; i < risen.count; i++) {
        const struct candidate *cause = risen.items[i];
        struct move move;
        if (cause->is_cause && find_move(&search, cause, &fallen, &move))
            VECTOR_PUSH(sums->inputs->arena, &causes.moves, move);
        else if (cause->is_cause)
            VECTOR_PUSH(sums->inputs->arena, &causes.rises,
                        (struct cause){interner_text(&sums->inputs->name_table.names, cause->name),
                                       cause->estimate});
    }
    VECTOR_SORT(&causes.rises, compare_causes);
    return causes;
}
