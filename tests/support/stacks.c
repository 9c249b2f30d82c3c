#include "tests/support/stacks.h"

#include "base/text.h"

struct stack_set *test_stacks_new(struct arena *arena, bool has_base)
{
    struct stack_set *set = ARENA_NEW(arena, struct stack_set);
    set->measure = (struct measure){"heap", "inuse_space", "bytes", "count", BY_LEAF};
    set->has_base = has_base;
    set->critical_z = 3;
    set->model = (struct noise_model){.is_on = true, .base_count = 1, .new_count = 1};
    return set;
}

static struct stack_frame parse_frame(struct arena *arena, const char *text)
{
    text_vector fields = text_split(arena, text, ' ');
    return (struct stack_frame){
        .name = fields.items[0],
        .file = fields.count > 1 ? fields.items[1] : "",
        .line = fields.count > 2 ? strtoll(fields.items[2], NULL, 10) : 0,
        .start_line = fields.count > 3 ? strtoll(fields.items[3], NULL, 10) : 0,
        .dso = "",
    };
}

void test_stacks_add(struct arena *arena, struct stack_set *set, const char *path, double base,
                     double new, double error)
{
    text_vector texts = text_split(arena, path, ';');
    uint32_t *frames = ARENA_ARRAY(arena, uint32_t, texts.count);
    for (size_t i = 0; i < texts.count; i++) {
        frames[texts.count - 1 - i] = (uint32_t)set->frames.count;
        VECTOR_PUSH(arena, &set->frames, parse_frame(arena, texts.items[i]));
    }
    double variance = error * error;
    VECTOR_PUSH(arena, &set->stacks,
                (struct stack){frames, (uint32_t)texts.count, base, new, variance, variance});
    set->base_total += base;
    set->new_total += new;
}
