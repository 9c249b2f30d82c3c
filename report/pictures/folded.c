/* Folded stacks, as flamegraph.pl and speedscope read them: "root;...;leaf VALUE", or
 * "root;...;leaf BASE NEW" for a difference, sorted by stack. */
#include "base/text.h"
#include "report/renderers.h"

#include <math.h>

static void add_frame(struct buffer *line, const char *name)
{
    size_t start = line->size;
    text_add_printable(line, name);
    /* The format has no escape for its separator. */
    for (size_t i = start; i < line->size; i++)
        if (line->data[i] == ';')
            line->data[i] = ',';
}

/* Many readers take whole numbers only, so only a mean or a rate that rounding would distort keeps
 * its fraction. */
static void add_value(struct buffer *line, double value)
{
    buffer_printf(line, " %.*f", fabs(value) < 100 && value != round(value) ? 3 : 0, value + 0.0);
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct error *folded_render(const struct result *result, const struct report_options *options,
                            struct buffer *out)
{
    (void)options;
    const struct stack_set *stacks = result_stacks(result);
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer line = {0};
    text_vector lines = {0};
    for (size_t i = 0; i < stacks->stacks.count; i++) {
        const struct stack *stack = &stacks->stacks.items[i];
        if (stack->base == 0 && stack->new == 0)
            continue;
        buffer_truncate(&line, 0);
        buffer_add_text(&line, stack->depth ? "" : "<unknown>");
        for (uint32_t depth = stack->depth; depth-- > 0;) {
            add_frame(&line, stacks->frames.items[stack->frames[depth]].name);
            buffer_add_text(&line, depth ? ";" : "");
        }
        if (stacks->has_base)
            add_value(&line, stack->base);
        add_value(&line, stack->new);
        VECTOR_PUSH(&arena, &lines, arena_text(&arena, buffer_text(&line)));
    }
    VECTOR_SORT(&lines, compare_lines);
    for (size_t i = 0; i < lines.count; i++)
        buffer_printf(out, "%s\n", lines.items[i]);
    return NULL;
}
