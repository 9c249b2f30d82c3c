#include "diff/analysis/why.h"

#include "base/text.h"
#include "base/top_n.h"
#include "base/units.h"
#include "diff/analysis/warnings.h"
#include "diff/rows/location.h"
#include "diff/stats/verdict.h"

#include <inttypes.h>
#include <math.h>

enum { CALLER_DEPTH = 4, MOST_PARTS = 8, MOST_OTHERS_NAMED = 3 };

enum likeness { UNLIKE, MATCHES_PATTERN, HOLDS_TEXT, ENDS_WITH_TEXT, EQUALS_TEXT };

struct wanted {
    const char *text;
    struct regex *pattern; /* NULL if the text is no regular expression, as "(*T).M" is not */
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
static struct ranking find_rows(const struct judgement *judgement, const struct wanted *wanted)
{
    struct ranking found = {0};
    for (uint32_t index = FIRST_ROW_KEY; index < judgement->keying.keys.count; index++) {
        const struct key *key = &judgement->keying.keys.items[index];
        const struct key_comparison *row = &judgement->contrast.comparisons[index];
        if (row->base.mean == 0 && row->new.mean == 0)
            continue;
        enum likeness likeness = likeness_of(wanted, key->name, key->former);
        if (likeness != UNLIKE)
            ranking_offer(judgement->keying.study->arena, &found,
                          (struct ranked){index, (int)likeness,
                                          fabs(row->new.mean - row->base.mean), key->name});
    }
    ranking_finish(&found);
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
static uint32_t add_cumulative_row(struct keying *keying, uint32_t name)
{
    const struct naming *naming = &keying->study->naming;
    uint32_t key = (uint32_t)keying->keys.count;
    VECTOR_PUSH(keying->study->arena, &keying->keys,
                (struct key){interner_text(&naming->names, name),
                             naming->former[name].name ? &naming->former[name] : NULL, NO_INDEX});
    for (size_t side = 0; side < 2; side++)
        for (size_t site = 0; site < naming->sides[side].catalog->sites.count; site++)
            if (find_in_stack(&naming->sides[side], &naming->sides[side].sites[site], name) !=
                NO_INDEX)
                keying->site_keys[side][site] = key;
    return key;
}

struct function_change {
    double delta;                 /* with all that it calls */
    const struct site *last_site; /* NULL if no stack has a frame of this name */
};

/* The functions that are most like what is wanted, those that changed most first. */
static struct ranking find_functions(const struct study *study, const struct wanted *wanted)
{
    const struct naming *naming = &study->naming;
    struct function_change *changes =
        ARENA_ARRAY(study->arena, struct function_change, naming->names.keys.count);
    for (size_t side = 0; side < 2; side++) {
        const struct named_side *named = &naming->sides[side];
        for (size_t i = 0; i < named->catalog->sites.count; i++) {
            const struct site *site = &named->sites[i];
            for (uint32_t depth = 0; site->depth != DROPPED_DEPTH && depth < site->depth; depth++) {
                struct function_change *change = &changes[named->frame_names[site->frames[depth]]];
                if (change->last_site != site)
                    change->delta += (side ? 1 : -1) * study->sides[side].site_means[i];
                change->last_site = site;
            }
        }
    }
    struct ranking found = {0};
    for (uint32_t name = 0; name < naming->names.keys.count; name++) {
        const char *text = interner_text(&naming->names, name);
        enum likeness likeness = likeness_of(wanted, text, &naming->former[name]);
        if (changes[name].last_site && likeness != UNLIKE)
            ranking_offer(study->arena, &found,
                          (struct ranked){name, (int)likeness, fabs(changes[name].delta), text});
    }
    ranking_finish(&found);
    return found;
}

struct choice {
    struct judgement judgement;
    uint32_t key;
    uint32_t caller; /* the name whose callees make up the row; or NO_INDEX */
};

static void name_other_rows(struct arena *arena, const struct ranking *rows,
                            struct why_result *result)
{
    text_vector names = {0};
    for (size_t i = 1; i < MIN(rows->rows.count, 1 + MOST_OTHERS_NAMED); i++)
        VECTOR_PUSH(arena, &names, rows->rows.items[i].name);
    if (names.count && rows->rows.items[0].tier != EQUALS_TEXT)
        REMARK(arena, &result->notes, "%zu more row%s like that: %s%s.", rows->rows.count - 1,
               rows->rows.count == 2 ? " is" : "s are",
               text_join(arena, names.items, names.count, ", "),
               rows->rows.count > 1 + names.count ? ", ..." : "");
}

static struct error *choose_row(struct study *study, const struct wanted *wanted,
                                struct why_result *result, struct choice *out)
{
    struct ranking functions = find_functions(study, wanted);
    bool is_exact = functions.rows.count && functions.rows.items[0].tier == EQUALS_TEXT;
    const enum row_key tried[] = {study->measure.by, BY_LEAF};
    for (size_t i = 0; i < COUNT_OF(tried); i++) {
        study->measure.by = tried[i];
        TRY(judgement_make(study, &out->judgement));
        struct ranking rows = find_rows(&out->judgement, wanted);
        /* A function of exactly that name is better than a row that only resembles it. */
        if (rows.rows.count &&
            (!is_exact || rows.rows.items[0].tier == EQUALS_TEXT || tried[i] == BY_LINE)) {
            out->key = rows.rows.items[0].key;
            name_other_rows(study->arena, &rows, result);
            return NULL;
        }
    }
    if (!functions.rows.count)
        return error_new(
            ERROR_NOT_FOUND,
            "no function like '%s' has %s on either side; 'pprof-diff top' lists those that do",
            wanted->text, study->measure.metric);
    out->caller = functions.rows.items[0].key;
    out->key = add_cumulative_row(&out->judgement.keying, out->caller);
    VECTOR_PUSH(
        study->arena, &result->notes,
        "This function is no row by itself, so the figures are of everything that it calls.");
    name_other_rows(study->arena, &functions, result);
    return judgement_finish(study, true, &out->judgement);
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
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < parts->count; i++)
        ranking_offer(arena, &ranking,
                      (struct ranked){i, 0,
                                      fmax(fabs(parts->items[i].base), fabs(parts->items[i].new)),
                                      parts->items[i].name});
    ranking_finish(&ranking);
    why_parts ranked = {0};
    size_t kept = parts->count > MOST_PARTS + 1 ? MOST_PARTS : parts->count;
    struct why_part rest = {.name = arena_printf(arena, "(%zu more)", parts->count - kept)};
    for (size_t i = 0; i < ranking.rows.count; i++) {
        const struct why_part *part = &parts->items[ranking.rows.items[i].key];
        if (i < kept)
            VECTOR_PUSH(arena, &ranked, *part);
        rest.base += i < kept ? 0 : part->base;
        rest.new += i < kept ? 0 : part->new;
    }
    if (kept < parts->count)
        VECTOR_PUSH(arena, &ranked, rest);
    return ranked;
}

static const char *describe_callers(struct arena *arena, const struct naming *naming, size_t side,
                                    const struct site *site, uint32_t depth)
{
    text_vector names = {0};
    for (uint32_t i = depth + 1; i < site->depth && names.count < CALLER_DEPTH; i++)
        VECTOR_PUSH(
            arena, &names,
            interner_text(&naming->names, naming->sides[side].frame_names[site->frames[i]]));
    return names.count ? text_join(arena, names.items, names.count, " < ") : "(no caller)";
}

static void break_row_down(const struct study *study, const struct choice *choice,
                           struct why_result *result)
{
    struct arena *arena = study->arena;
    const struct keying *keying = &choice->judgement.keying;
    struct part_sums callers = {0}, lines = {0}, sizes = {0};
    for (size_t side = 0; side < 2; side++) {
        const struct named_side *named = &study->naming.sides[side];
        for (size_t i = 0; i < named->catalog->sites.count; i++) {
            const struct site *site = &named->sites[i];
            double value = study->sides[side].site_means[i];
            if (keying->site_keys[side][i] != choice->key || value == 0 || !site->depth)
                continue;
            uint32_t depth = choice->caller == NO_INDEX
                                 ? place_depth(keying, side, site)
                                 : find_in_stack(named, site, choice->caller);
            const struct frame *frame = &named->catalog->frames.items[site->frames[depth]];
            const char *file = named->catalog->functions.items[frame->function].file;
            part_add(arena, &callers, describe_callers(arena, &study->naming, side, site, depth),
                     side, value);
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

static void list_processes(const struct study *study, const struct choice *choice,
                           struct why_result *result)
{
    for (size_t side = 0; side < 2; side++) {
        const process_list *processes =
            side ? &choice->judgement.contrast.new : &choice->judgement.contrast.base;
        for (size_t i = 0; i < processes->count; i++) {
            const struct series *series = processes->items[i].track->series;
            struct cell cell = process_find_cell(&processes->items[i], choice->key);
            VECTOR_PUSH(study->arena, &result->processes,
                        (struct why_process){side, series->instance, series->process, cell.mean,
                                             sqrt(cell.sampling + cell.fluctuation)});
        }
    }
}

struct error *why_explain(struct arena *arena, struct side *const sides[2], const char *function,
                          const struct diff_options *options,
                          const struct diff_options **row_options, struct why_result *out)
{
    struct study study;
    TRY(study_open(arena, sides, 2, options, (struct study_plan){.default_by = BY_OWNER}, &study));
    TRY(study_need_values(&study));
    struct wanted wanted = {.text = function};
    error_free(regex_compile(arena, function, REGEX_ANYWHERE, &wanted.pattern));
    *out = (struct why_result){.sides = {study.sides[0].summary, study.sides[1].summary}};
    doubts_describe_measure(&study, &out->warnings, &out->notes);
    struct choice choice = {.caller = NO_INDEX};
    TRY(choose_row(&study, &wanted, out, &choice));
    TRY(regex_check(wanted.pattern));
    out->measure = study.measure;
    out->row = judgement_row(&choice.judgement, choice.key);
    out->row.place = place_copy(arena, &out->row.place);
    break_row_down(&study, &choice, out);
    list_processes(&study, &choice, out);
    struct diff_options *used = arena_copy(arena, options, sizeof *options);
    used->by = study.measure.by;
    used->kind = study.measure.kind;
    used->metric = study.measure.metric;
    *row_options = choice.caller == NO_INDEX ? used : NULL;
    return NULL;
}
