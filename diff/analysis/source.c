#include "diff/analysis/source.h"

#include "base/map.h"
#include "base/text.h"
#include "diff/names/pattern.h"

#include <math.h>

enum { CONTEXT_LINE_COUNT = 8 };

struct summer {
    struct arena *arena;
    const struct stack_set *stacks;
    struct source_result *result;
    uint32_t *frame_functions; /* NO_INDEX for a frame that does not match */
    struct interner line_keys;
    index_vector line_positions; /* of each key, within its function */
    bool has_moved_code;
};

static struct error *match_frames(struct arena *arena, const struct stack_set *stacks,
                                  const char *pattern, bool *matches)
{
    text_vector names = {0};
    for (size_t i = 0; i < stacks->frames.count; i++)
        VECTOR_PUSH(arena, &names, stacks->frames.items[i].name);
    struct regex *regex;
    TRY(name_pattern_compile(arena, pattern, &names, &regex));
    for (size_t i = 0; i < names.count; i++)
        matches[i] = regex_matches(regex, names.items[i]);
    return regex_check(regex);
}

/* A function is its name and its file's base name, because directories differ between builds. */
static void find_functions(struct summer *summer, const bool *matches)
{
    struct interner keys = {0};
    for (size_t i = 0; i < summer->stacks->frames.count; i++) {
        const struct stack_frame *frame = &summer->stacks->frames.items[i];
        const char *file = frame->file ? frame->file : "";
        summer->frame_functions[i] = NO_INDEX;
        if (!matches[i])
            continue;
        const char *key = arena_printf(summer->arena, "%s/%s", frame->name, text_base_name(file));
        summer->frame_functions[i] = interner_add_text(summer->arena, &keys, key);
        if (summer->frame_functions[i] == summer->result->functions.count)
            VECTOR_PUSH(summer->arena, &summer->result->functions,
                        (struct source_function){.name = frame->name,
                                                 .file = file,
                                                 .dso = frame->dso,
                                                 .start_line = frame->start_line});
    }
}

static void prefer_newer_locations(struct summer *summer)
{
    const struct stack_set *stacks = summer->stacks;
    for (size_t i = 0; i < stacks->stacks.count; i++) {
        const struct stack *stack = &stacks->stacks.items[i];
        for (uint32_t depth = 0; stack->new != 0 && depth < stack->depth; depth++) {
            const struct stack_frame *frame = &stacks->frames.items[stack->frames[depth]];
            uint32_t index = summer->frame_functions[stack->frames[depth]];
            if (index == NO_INDEX || !frame->file)
                continue;
            summer->result->functions.items[index].file = frame->file;
            summer->result->functions.items[index].start_line = frame->start_line;
        }
    }
}

static int64_t aligned_line(struct summer *summer, const struct source_function *function,
                            const struct stack_frame *frame)
{
    if (frame->line <= 0 || frame->line > INT32_MAX)
        return 0;
    if (frame->start_line <= 0 || frame->start_line > frame->line || function->start_line <= 0 ||
        function->start_line > INT32_MAX)
        return frame->line;
    summer->has_moved_code |= frame->start_line != function->start_line;
    return frame->line - frame->start_line + function->start_line;
}

static struct source_line *find_line(struct summer *summer, uint32_t function_index,
                                     const struct stack_frame *frame)
{
    struct source_function *function = &summer->result->functions.items[function_index];
    struct source_line line = {.number = aligned_line(summer, function, frame), .is_sampled = true};
    if (summer->result->is_disassembly)
        line.address = frame->address;
    const uint64_t key[] = {function_index,
                            summer->result->is_disassembly ? line.address : (uint64_t)line.number};
    uint32_t index = interner_add(summer->arena, &summer->line_keys, key, sizeof key);
    if (index == summer->line_positions.count) {
        VECTOR_PUSH(summer->arena, &summer->line_positions, (uint32_t)function->lines.count);
        VECTOR_PUSH(summer->arena, &function->lines, line);
    }
    return &function->lines.items[summer->line_positions.items[index]];
}

static void add_stack(struct source_values *values, const struct stack_set *stacks, size_t index,
                      bool is_leaf)
{
    node_sum_add(&values->cum, stacks, index);
    if (is_leaf)
        node_sum_add(&values->flat, stacks, index);
}

static void sum_stacks(struct summer *summer)
{
    const struct stack_set *stacks = summer->stacks;
    for (size_t i = 0; i < stacks->stacks.count; i++) {
        const struct stack *stack = &stacks->stacks.items[i];
        for (uint32_t depth = 0; (stack->base != 0 || stack->new != 0) && depth < stack->depth;
             depth++) {
            uint32_t frame = stack->frames[depth], function = summer->frame_functions[frame];
            if (function == NO_INDEX)
                continue;
            struct source_values *whole = &summer->result->functions.items[function].values;
            whole->cum.is_within_noise = stacks->frames.items[frame].is_within_noise;
            add_stack(whole, stacks, i, depth == 0);
            add_stack(&find_line(summer, function, &stacks->frames.items[frame])->values, stacks, i,
                      depth == 0);
        }
    }
}

static void judge_functions(const struct stack_set *stacks, struct source_result *result)
{
    for (struct source_function *function = result->functions.items;
         function < result->functions.items + result->functions.count; function++) {
        function->values.is_significant = node_sum_is_significant(&function->values.cum, stacks);
        for (struct source_line *line = function->lines.items;
             line < function->lines.items + function->lines.count; line++)
            line->values.is_significant = node_sum_is_significant(&line->values.cum, stacks);
    }
}

static int compare_functions(const void *left, const void *right)
{
    const struct source_function *a = left, *b = right;
    double a_size = fabs(node_sum_change(&a->values.cum)),
           b_size = fabs(node_sum_change(&b->values.cum));
    if (a_size != b_size)
        return COMPARE(b_size, a_size);
    return text_equal(a->name, b->name) ? strcmp(a->file, b->file) : strcmp(a->name, b->name);
}

static int compare_lines(const void *left, const void *right)
{
    const struct source_line *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : COMPARE(a->number, b->number);
}

static void order_functions(struct source_result *result, size_t top_count)
{
    size_t count = 0;
    for (size_t i = 0; i < result->functions.count; i++) {
        VECTOR_SORT(&result->functions.items[i].lines, compare_lines);
        if (result->functions.items[i].lines.count)
            result->functions.items[count++] = result->functions.items[i];
    }
    result->functions.count = count;
    VECTOR_SORT(&result->functions, compare_functions);
    result->other_count = top_count && count > top_count ? count - top_count : 0;
    result->functions.count -= result->other_count;
}

struct error *source_sum(struct arena *arena, const struct stack_set *stacks, const char *pattern,
                         bool is_by_address, size_t top_count, struct source_result *out)
{
    bool *matches = ARENA_ARRAY(arena, bool, stacks->frames.count);
    TRY(match_frames(arena, stacks, pattern, matches));
    *out = (struct source_result){.measure = stacks->measure,
                                  .pattern = pattern,
                                  .has_base = stacks->has_base,
                                  .is_disassembly = is_by_address,
                                  .base_total = stacks->base_total,
                                  .new_total = stacks->new_total};
    struct summer summer = {arena, stacks, out, ARENA_ARRAY(arena, uint32_t, stacks->frames.count)};
    find_functions(&summer, matches);
    prefer_newer_locations(&summer);
    sum_stacks(&summer);
    order_functions(out, top_count);
    judge_functions(stacks, out);
    if (summer.has_moved_code)
        VECTOR_PUSH(
            arena, &out->notes,
            "Code moved between the sides, so lines are matched by their distance from the start "
            "of their function. After an edit within one, a value from before may stand a few "
            "lines off.");
    return NULL;
}

void source_line_absorb(struct source_line *line, const struct source_line *sampled,
                        const struct stack_set *stacks)
{
    line->is_sampled = true;
    line->number = sampled->number;
    node_sum_merge(&line->values.flat, &sampled->values.flat);
    node_sum_merge(&line->values.cum, &sampled->values.cum);
    line->values.is_significant = node_sum_is_significant(&line->values.cum, stacks);
}

void source_elide(source_lines *lines)
{
    size_t count = 0, previous = 0, next = 0; /* the sampled lines on either side */
    bool has_gap = false;
    for (size_t i = 0; i < lines->count; i++) {
        while (next < lines->count && (next < i || !lines->items[next].is_sampled))
            next++;
        previous = next == i ? i : previous;
        if (i - previous > CONTEXT_LINE_COUNT &&
            (next == lines->count || next - i > CONTEXT_LINE_COUNT)) {
            has_gap = true;
            continue;
        }
        lines->items[i].follows_gap |= has_gap;
        lines->items[count++] = lines->items[i];
        has_gap = false;
    }
    lines->count = count;
}
