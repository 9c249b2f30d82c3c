/* The documents of `diff`, `check` and `top`. */
#include "report/json/parts.h"

static json_t *rows_to_json(const struct diff_result *diff)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < diff->rows.count; i++) {
        const struct diff_row *row = &diff->rows.items[i];
        json_t *object = json_push(rows, diff_row_to_json(row));
        if (!diff->compute)
            continue;
        json_put_number(object, "baseline_percent", row->baseline_percent);
        json_t *computed = json_put(object, "computed", json_array());
        for (size_t side = 1; side < diff->side_count; side++)
            json_push(computed, json_from_number(row->computed[side - 1]));
    }
    return rows;
}

static json_t *renames_to_json(const struct diff_result *diff)
{
    json_t *renames = json_array();
    for (size_t i = 0; i < diff->renames.count; i++) {
        json_t *object = json_push(renames, json_object());
        json_put_text(object, "from", diff->renames.items[i].from);
        json_put_text(object, "to", diff->renames.items[i].to);
        json_put_text(object, "rule", diff->renames.items[i].rule);
    }
    return renames;
}

static json_t *findings_to_json(const struct diff_result *diff)
{
    json_t *groups = json_object();
    for (enum finding_state state = FINDING_NEW; state <= FINDING_PERSISTENT; state++)
        json_put(groups, finding_state_name(state), json_array());
    for (size_t i = 0; i < diff->findings.count; i++) {
        const struct finding *finding = &diff->findings.items[i];
        json_t *group = json_object_get(groups, finding_state_name(finding->state));
        json_t *object = json_push(group, json_object());
        json_put_text(object, "id", finding->id);
        json_put_text(object, "severity", severity_name(finding->severity));
        json_put_text(object, "subject", finding->subject);
        json_put_text(object, "summary", finding->summary);
        json_put_text(object, "advice", finding->advice);
    }
    return groups;
}

static json_t *context_to_json(const struct diff_result *diff)
{
    json_t *figures = json_array();
    for (size_t i = 0; i < diff->context.count; i++) {
        const struct context_figure *figure = &diff->context.items[i];
        json_t *object = json_push(figures, json_object());
        json_put_text(object, "id", figure->id);
        json_put_text(object, "label", figure->label);
        json_put_text(object, "unit", figure->unit);
        json_put_number(object, "base", figure->base);
        json_put_number(object, "new", figure->new);
    }
    return figures;
}

static void put_sides(json_t *document, const struct diff_result *diff)
{
    json_put(document, "base", side_to_json(&diff->sides[0]));
    json_put(document, "new", side_to_json(&diff->sides[1]));
    json_t *more = json_put(document, "more", json_array());
    for (size_t i = 2; i < diff->side_count; i++)
        json_push(more, side_to_json(&diff->sides[i]));
}

static void put_causes(json_t *document, const struct diff_result *diff)
{
    json_t *causes = json_put(document, "causes", json_array());
    for (size_t i = 0; i < diff->causes.count; i++)
        json_put_text(json_push(causes, estimate_to_json(&diff->causes.items[i].estimate)), "name",
                      diff->causes.items[i].name);
    json_t *moves = json_put(document, "moves", json_array());
    for (size_t i = 0; i < diff->moves.count; i++) {
        json_t *object = json_push(moves, json_object());
        json_put_text(object, "from", diff->moves.items[i].from);
        json_put_text(object, "to", diff->moves.items[i].to);
        json_put_text(object, "caller", diff->moves.items[i].caller);
        json_put_number(object, "amount", diff->moves.items[i].amount);
    }
}

static json_t *memory_to_json(const struct memory_parts *sides)
{
    if (!sides)
        return json_null();
    json_t *object = json_object();
    json_put(object, "base", memory_parts_to_json(&sides[0]));
    json_put(object, "new", memory_parts_to_json(&sides[1]));
    return object;
}

void put_diff(json_t *document, const struct diff_result *diff)
{
    json_put_text(document, "verdict", verdict_name(diff->verdict));
    put_confidence(document, diff->is_confident);
    json_put_text(document, "verdict_source", diff->gauge ? "gauge" : "profile");
    json_put_bool(document, "noise_model", diff->has_noise_model);
    json_put(document, "gate", gate_to_json(diff->gate));
    put_measure(document, &diff->measure);
    put_sides(document, diff);
    json_put(document, "total", estimate_to_json(&diff->total));
    json_put(document, "gauge", estimate_to_json(diff->gauge));

    json_put(document, "deciding", deciding_to_json(&diff->deciding));
    json_put(document, "traffic", traffic_to_json(diff->traffic));
    json_put_number(document, "traffic_ratio", diff->traffic ? diff->traffic->ratio : 1);
    json_put_count(document, "learned_from", diff->learned_release_count);
    json_put(document, "memory", memory_to_json(diff->memory));
    put_causes(document, diff);
    json_t *detection = json_put(document, "detection", json_object());
    json_put_text(detection, "largest_row_name", diff->largest_row_name);
    json_put_number(detection, "largest_row", diff->largest_row_detectable);
    json_put_number(detection, "new_row", diff->new_row_detectable);
    json_put_text(document, "advice", diff->advice);

    json_put_text(document, "compute", diff->compute ? compute_name(diff->compute) : NULL);
    json_put(document, "rows", rows_to_json(diff));
    json_t *other = json_put(document, "other", json_object());
    json_put_count(other, "count", diff->other_count);
    json_put_count(other, "significant", diff->other_significant_count);
    json_put_number(other, "delta", diff->other_delta);

    json_put(document, "renames", renames_to_json(diff));
    json_put(document, "findings", findings_to_json(diff));
    json_put(document, "context", context_to_json(diff));
    put_messages(document, &diff->warnings, &diff->notes);
}

void put_top(json_t *document, const struct top_result *top)
{
    put_measure(document, &top->measure);
    json_put(document, "side", side_to_json(&top->side));
    json_put_number(document, "total", top->side.total);
    json_t *rows = json_put(document, "rows", json_array());
    for (size_t i = 0; i < top->rows.count; i++) {
        json_t *row = json_push(rows, json_object());
        put_location(row, &top->rows.items[i].location);
        json_put_number(row, "flat", top->rows.items[i].flat);
        json_put_number(row, "cum", top->rows.items[i].cum);
    }
    json_t *other = json_put(document, "other", json_object());
    json_put_count(other, "count", top->other_count);
    json_put_number(other, "flat", top->other_flat);
    put_messages(document, &top->warnings, &top->notes);
    if (top->saved)
        json_put_text(document, "saved", top->saved);
}
