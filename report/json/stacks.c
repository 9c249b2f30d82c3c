/* Whole stacks, with all that report/web/significance.js needs to judge any sum of them. */
#include "report/json/parts.h"

static json_t *pair_to_json(double base, double new)
{
    json_t *pair = json_array();
    json_push(pair, json_from_number(base));
    json_push(pair, json_from_number(new));
    return pair;
}

static json_t *model_to_json(const struct stack_set *stacks)
{
    const struct noise_model *model = &stacks->model;
    json_t *object = json_object();
    json_put_bool(object, "on", model->is_on);
    json_put_bool(object, "has_verdict", !stacks->has_no_verdict);
    json_put_number(object, "spread", model->spread);
    json_put_number(object, "deploy_spread", model->deploy_spread);
    json_put_number(object, "quantum", model->quantum);
    json_put(object, "processes",
             pair_to_json((double)model->base_count, (double)model->new_count));
    json_put(object, "groups",
             pair_to_json((double)stacks->group_counts[0], (double)stacks->group_counts[1]));
    json_put(object, "few", pair_to_json(model->base_few_share, model->new_few_share));
    json_put(object, "traffic", pair_to_json(model->traffic.least, model->traffic.most));
    json_put_number(object, "traffic_error", model->traffic.error);
    return object;
}

static void put_evidence(json_t *set, const struct stack_set *stacks)
{
    json_put(set, "model", model_to_json(stacks));
    json_put_bool(set, "total_significant", !stacks->is_total_within_noise);
    json_t *changed = json_put(set, "changed_names", json_array());
    for (size_t i = 0; i < stacks->frames.count; i++)
        if (!stacks->frames.items[i].is_within_noise)
            json_push(changed, json_integer((json_int_t)i));
    json_t *rows = json_put(set, "evidence", json_array());
    for (const struct stack *stack = stacks->stacks.items;
         stack < stacks->stacks.items + stacks->stacks.count; stack++) {
        json_t *row = json_push(rows, pair_to_json(stack->base_noise, stack->new_noise));
        for (size_t i = 0; i < stacks->group_counts[0] + stacks->group_counts[1]; i++)
            json_push(row, json_from_number(stack->groups[i]));
    }
}

void put_stacks(json_t *object, const struct stack_set *stacks)
{
    json_t *set = json_put(object, "stacks", json_object());
    json_put_bool(set, "has_base", stacks->has_base);
    json_put_number(set, "base_total", stacks->base_total);
    json_put_number(set, "new_total", stacks->new_total);
    json_put_number(set, "critical_z", stacks->critical_z);
    json_put_number(set, "floor", stacks->min_change);
    json_t *names = json_put(set, "names", json_array());
    json_t *files = json_put(set, "files", json_array());
    for (size_t i = 0; i < stacks->frames.count; i++) {
        json_push(names, json_from_text(stacks->frames.items[i].name));
        json_push(files, json_from_text(stacks->frames.items[i].file));
    }
    json_t *rows = json_put(set, "stacks", json_array());
    for (size_t i = 0; i < stacks->stacks.count; i++) {
        const struct stack *stack = &stacks->stacks.items[i];
        json_t *row = json_push(rows, json_array());
        json_push(row, json_from_number(stack->base));
        json_push(row, json_from_number(stack->new));
        json_push(row, json_from_number(stack->variance));
        for (uint32_t depth = stack->depth; depth-- > 0;)
            json_push(row, json_integer(stack->frames[depth]));
    }
    if (stacks->has_base)
        put_evidence(set, stacks);
}
