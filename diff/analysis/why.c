/* `why`: one row in depth. */
#include "diff/analysis/analysis.h"

#include "base/text.h"
#include "base/top_n.h"
#include "base/units.h"
#include "diff/analysis/warnings.h"
#include "diff/names/pattern.h"
#include "diff/rows/location.h"
#include "diff/stats/verdict.h"

#include <inttypes.h>
#include <math.h>

enum { CALLER_DEPTH = 4, MOST_PARTS = 8, MOST_OTHERS_NAMED = 3 };

enum likeness { UNLIKE, MATCHES_PATTERN, HOLDS_TEXT, ENDS_WITH_TEXT, EQUALS_TEXT };

struct wanted {
    const char *text;
    struct regex *pattern; /* NULL if the text is no pattern */
};

static enum likeness text_likeness(const struct wanted *wanted, const char *name)
{
    if (strstr(name, wanted->text))
        return text_equal(name, wanted->text)       ? EQUALS_TEXT
               : text_ends_with(name, wanted->text) ? ENDS_WITH_TEXT
                                                    : HOLDS_TEXT;
    return wanted->pattern && regex_matches(wanted->pattern, name) ? MATCHES_PATTERN : UNLIKE;
}

/* By the name, or by the one that it had before. `former` may be NULL. */
static enum likeness likeness_of(const struct wanted *wanted, const char *name,
                                 const struct former_name *former)
{
    enum likeness now = text_likeness(wanted, name);
    enum likeness before = former && former->name ? text_likeness(wanted, former->name) : UNLIKE;
    return MAX(now, before);
}

/* The rows that are most like what is wanted, those that changed most first. */
static struct top_n find_rows(const struct verdict_details *details, const struct wanted *wanted)
{
    struct top_n found = {0};
    for (uint32_t index = FIRST_ROW_KEY; index < details->grouping.keys.count; index++) {
        const struct key *key = &details->grouping.keys.items[index];
        const struct key_comparison *row = &details->comparison.comparisons[index];
        if (row->base.mean == 0 && row->new.mean == 0)
            continue;
        enum likeness likeness = likeness_of(wanted, key->name, key->former);
        if (likeness != UNLIKE)
            top_n_offer(details->grouping.inputs->arena, &found,
                        (struct top_n_item){index, (int)likeness,
                                            fabs(row->new.mean - row->base.mean), key->name});
    }
    top_n_finish(&found);
    return found;
}

/* The position of the function in a site's stack, or NO_INDEX. */
static uint32_t find_in_stack(const struct named_side *side, const struct site *site, uint32_t name)
{
    for (uint32_t depth = 0; site->depth != DROPPED_DEPTH && depth < site->depth; depth++)
        if (side->frame_names[site->frames[depth]] == name)
            return depth;
    return NO_INDEX;
}

/* Makes one more row, of every site under a function, out of the rows by leaf. */
static uint32_t add_cumulative_row(struct grouping *grouping, uint32_t name)
{
    const struct name_table *name_table = &grouping->inputs->name_table;
    uint32_t key = (uint32_t)grouping->keys.count;
    VECTOR_PUSH(grouping->inputs->arena, &grouping->keys,
                (struct key){interner_text(&name_table->names, name),
                             name_table->former[name].name ? &name_table->former[name] : NULL,
                             NO_INDEX});
    for (size_t side = 0; side < 2; side++)
        for (size_t site = 0; site < name_table->sides[side].stack_table->sites.count; site++)
            if (find_in_stack(&name_table->sides[side], &name_table->sides[side].sites[site],
                              name) != NO_INDEX)
                grouping->site_keys[side][site] = key;
    return key;
}

struct function_change {
    double delta;                 /* with all that it calls */
    const struct site *last_site; /* NULL if no stack has a frame of this name */
};

/* The functions that are most like what is wanted, those that changed most first. */
static struct top_n find_functions(const struct inputs *inputs, const struct wanted *wanted)
{
    const struct name_table *name_table = &inputs->name_table;
    struct function_change *changes =
        ARENA_ARRAY(inputs->arena, struct function_change, name_table->names.keys.count);
    for (size_t side = 0; side < 2; side++) {
        const struct named_side *named = &name_table->sides[side];
        for (size_t i = 0; i < named->stack_table->sites.count; i++) {
            const struct site *site = &named->sites[i];
            for (uint32_t depth = 0; site->depth != DROPPED_DEPTH && depth < site->depth; depth++) {
                struct function_change *change = &changes[named->frame_names[site->frames[depth]]];
                if (change->last_site != site)
                    change->delta += (side ? 1 : -1) * inputs->sides[side].site_means[i];
                change->last_site = site;
            }
        }
    }
    struct top_n found = {0};
    for (uint32_t name = 0; name < name_table->names.keys.count; name++) {
        const char *text = interner_text(&name_table->names, name);
        enum likeness likeness = likeness_of(wanted, text, &name_table->former[name]);
        if (changes[name].last_site && likeness != UNLIKE)
            top_n_offer(inputs->arena, &found,
                        (struct top_n_item){name, (int)likeness, fabs(changes[name].delta), text});
    }
    top_n_finish(&found);
    return found;
}

struct choice {
    struct verdict_details details;
    uint32_t key;
    uint32_t caller; /* the name whose callees make up the row; or NO_INDEX */
};

static void name_other_rows(struct arena *arena, const struct top_n *rows,
                            struct why_result *result)
{
    text_vector names = {0};
    for (size_t i = 1; i < MIN(rows->rows.count, 1 + MOST_OTHERS_NAMED); i++)
        VECTOR_PUSH(arena, &names, rows->rows.items[i].name);
    if (names.count && rows->rows.items[0].tier != EQUALS_TEXT)
        ADD_MESSAGE(arena, &result->notes, "%zu more row%s like that: %s%s.", rows->rows.count - 1,
                    rows->rows.count == 2 ? " is" : "s are",
                    text_join(arena, names.items, names.count, ", "),
                    rows->rows.count > 1 + names.count ? ", ..." : "");
}

static struct error *choose_stack(struct inputs *inputs, const struct wanted *wanted,
                                  struct choice *out)
{
    inputs->measure.by = BY_STACK;
    TRY(verdict_decide(inputs, &out->details));
    struct top_n rows = find_rows(&out->details, wanted);
    for (size_t i = 0; i < rows.rows.count; i++) {
        out->key = rows.rows.items[i].key;
        struct location location = location_of_key(&out->details.grouping, out->key);
        if (text_equal(location_stack_id(&location).text, inputs->options->stack_id))
            return NULL;
    }
    return error_new(ERROR_NOT_FOUND, "'%s' has no stack with the ID %s on either side",
                     wanted->text, inputs->options->stack_id);
}

static struct error *choose_row(struct inputs *inputs, const struct wanted *wanted,
                                struct why_result *result, struct choice *out)
{
    struct top_n functions = find_functions(inputs, wanted);
    bool is_exact = functions.rows.count && functions.rows.items[0].tier == EQUALS_TEXT;
    const enum row_key tried[] = {inputs->measure.by, BY_LEAF};
    for (size_t i = 0; i < COUNT_OF(tried); i++) {
        inputs->measure.by = tried[i];
        TRY(verdict_decide(inputs, &out->details));
        struct top_n rows = find_rows(&out->details, wanted);
        /* A function of exactly that name is better than a row that only resembles it. */
        if (rows.rows.count &&
            (!is_exact || rows.rows.items[0].tier == EQUALS_TEXT || tried[i] == BY_LINE)) {
            out->key = rows.rows.items[0].key;
            name_other_rows(inputs->arena, &rows, result);
            return NULL;
        }
    }
    if (!functions.rows.count)
        return error_new(
            ERROR_NOT_FOUND,
            "no function like '%s' has %s on either side; 'pprof-diff top' lists those that do",
            wanted->text, inputs->measure.metric);
    out->caller = functions.rows.items[0].key;
    out->key = add_cumulative_row(&out->details.grouping, out->caller);
    VECTOR_PUSH(
        inputs->arena, &result->notes,
        "This function is no row by itself, so the figures are of everything that it calls.");
    name_other_rows(inputs->arena, &functions, result);
    return verdict_decide_grouped(inputs, true, &out->details);
}

struct part_sums {
    struct interner names;
    why_parts parts;
};

static void part_add(struct arena *arena, struct part_sums *sums, const char *name, size_t side,
                     double value)
{
    uint32_t index = interner_add_text(arena, &sums->names, name);
    if (index == sums->parts.count)
        VECTOR_PUSH(arena, &sums->parts,
                    (struct why_part){.name = interner_text(&sums->names, index)});
    *(side ? &sums->parts.items[index].new : &sums->parts.items[index].base) += value;
}

/* The largest parts, and one for the rest, so that they add up to the row. */
static why_parts parts_rank(struct arena *arena, const why_parts *parts)
{
    struct top_n top_n = {0};
    for (uint32_t i = 0; i < parts->count; i++)
        top_n_offer(arena, &top_n,
                    (struct top_n_item){i, 0,
                                        fmax(fabs(parts->items[i].base), fabs(parts->items[i].new)),
                                        parts->items[i].name});
    top_n_finish(&top_n);
    why_parts ranked = {0};
    size_t kept = parts->count > MOST_PARTS + 1 ? MOST_PARTS : parts->count;
    struct why_part rest = {.name = arena_printf(arena, "(%zu more)", parts->count - kept)};
    for (size_t i = 0; i < top_n.rows.count; i++) {
        const struct why_part *part = &parts->items[top_n.rows.items[i].key];
        if (i < kept)
            VECTOR_PUSH(arena, &ranked, *part);
        rest.base += i < kept ? 0 : part->base;
        rest.new += i < kept ? 0 : part->new;
    }
    if (kept < parts->count)
        VECTOR_PUSH(arena, &ranked, rest);
    return ranked;
}

static const char *describe_callers(struct arena *arena, const struct name_table *name_table,
                                    size_t side, const struct site *site, uint32_t depth)
{
    text_vector names = {0};
    for (uint32_t i = depth + 1; i < site->depth && names.count < CALLER_DEPTH; i++)
        VECTOR_PUSH(arena, &names,
                    interner_text(&name_table->names,
                                  name_table->sides[side].frame_names[site->frames[i]]));
    return names.count ? text_join(arena, names.items, names.count, " < ") : "(no caller)";
}

static void break_row_down(const struct inputs *inputs, const struct choice *choice,
                           struct why_result *result)
{
    struct arena *arena = inputs->arena;
    const struct grouping *grouping = &choice->details.grouping;
    struct part_sums callers = {0}, lines = {0}, sizes = {0};
    for (size_t side = 0; side < 2; side++) {
        const struct named_side *named = &inputs->name_table.sides[side];
        for (size_t i = 0; i < named->stack_table->sites.count; i++) {
            const struct site *site = &named->sites[i];
            double value = inputs->sides[side].site_means[i];
            if (grouping->site_keys[side][i] != choice->key || value == 0 || !site->depth)
                continue;
            uint32_t depth = choice->caller == NO_INDEX
                                 ? location_depth(grouping, side, site)
                                 : find_in_stack(named, site, choice->caller);
            const struct frame *frame = &named->stack_table->frames.items[site->frames[depth]];
            const char *file = named->stack_table->functions.items[frame->function].file;
            part_add(arena, &callers,
                     describe_callers(arena, &inputs->name_table, side, site, depth), side, value);
            if (*file)
                part_add(arena, &lines,
                         arena_printf(arena, "%s:%" PRId64, text_base_name(file), frame->line),
                         side, value);
            if (site->object_bytes)
                part_add(arena, &sizes, value_format((double)site->object_bytes, "bytes").text,
                         side, value);
        }
    }
    result->callers = parts_rank(arena, &callers.parts);
    result->lines = parts_rank(arena, &lines.parts);
    result->sizes = parts_rank(arena, &sizes.parts);
}

static void list_processes(const struct inputs *inputs, const struct choice *choice,
                           struct why_result *result)
{
    for (size_t side = 0; side < 2; side++) {
        const process_list *processes =
            side ? &choice->details.comparison.new : &choice->details.comparison.base;
        for (size_t i = 0; i < processes->count; i++) {
            const struct series *series = processes->items[i].data->series;
            struct row_stats row = process_find_row(&processes->items[i], choice->key);
            VECTOR_PUSH(inputs->arena, &result->processes,
                        (struct why_process){side, series->instance, series->process, row.mean,
                                             sqrt(row.sampling + row.fluctuation)});
        }
    }
}

struct error *why_explain(struct arena *arena, struct side *const sides[2], const char *function,
                          const struct diff_options *options,
                          const struct diff_options **row_options, struct why_result *out)
{
    struct inputs inputs;
    TRY(inputs_open_calibrated(arena, sides, 2, options,
                               (struct inputs_plan){.default_by = BY_OWNER},
                               (struct calibration_request){0}, &inputs));
    TRY(inputs_need_values(&inputs));
    struct wanted wanted = {.text = function};
    text_vector names = interner_texts(arena, &inputs.name_table.names);
    error_free(name_pattern_compile(arena, function, &names, &wanted.pattern));
    *out = (struct why_result){.sides = {inputs.sides[0].summary, inputs.sides[1].summary}};
    warnings_describe_measure(&inputs, &out->warnings, &out->notes);
    struct choice choice = {.caller = NO_INDEX};
    TRY(options->stack_id ? choose_stack(&inputs, &wanted, &choice)
                          : choose_row(&inputs, &wanted, out, &choice));
    TRY(regex_check(wanted.pattern));
    out->measure = inputs.measure;
    out->row = verdict_row(&choice.details, choice.key);
    out->row.location = location_copy(arena, &out->row.location);
    break_row_down(&inputs, &choice, out);
    list_processes(&inputs, &choice, out);
    struct diff_options *used = arena_copy(arena, options, sizeof *options);
    used->by = inputs.measure.by;
    used->kind = inputs.measure.kind;
    used->metric = inputs.measure.metric;
    /* A history follows rows by name, so it would add up all of a function's stacks. */
    *row_options = choice.caller == NO_INDEX && !options->stack_id ? used : NULL;
    return NULL;
}
