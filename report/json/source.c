/* The document of `source`. */
#include "report/json/parts.h"

#include <inttypes.h>
#include <math.h>

static void put_values(json_t *object, const struct source_values *values, bool has_base)
{
    json_put_number(object, "base_flat", has_base ? values->flat.base : NAN);
    json_put_number(object, "new_flat", values->flat.new);
    json_put_number(object, "delta_flat", has_base ? node_sum_change(&values->flat) : NAN);
    json_put_number(object, "base_cum", has_base ? values->cum.base : NAN);
    json_put_number(object, "new_cum", values->cum.new);
    json_put_number(object, "delta_cum", has_base ? node_sum_change(&values->cum) : NAN);
    json_put_bool(object, "significant", values->is_significant);
}

static json_t *line_to_json(const struct source_line *line, const struct source_result *source)
{
    json_t *object = json_object();
    json_put_integer(object, "line", line->number);
    /* As text, because JavaScript would round a kernel's addresses. */
    if (source->is_disassembly)
        json_put(object, "address", json_sprintf("0x%" PRIx64, line->address));
    json_put_text(object, "text", line->text);
    json_put_bool(object, "follows_gap", line->follows_gap);
    put_values(object, &line->values, source->has_base);
    return object;
}

void put_source(json_t *document, const struct source_result *source)
{
    put_measure(document, &source->measure);
    json_put_text(document, "pattern", source->pattern);
    json_put_bool(document, "has_base", source->has_base);
    json_put_bool(document, "disassembly", source->is_disassembly);
    json_put(document, "base",
             source->sides && source->has_base ? side_to_json(&source->sides[0]) : json_null());
    json_put(document, "new",
             source->sides ? side_to_json(&source->sides[source->has_base]) : json_null());
    json_t *functions = json_put(document, "functions", json_array());
    for (size_t i = 0; i < source->functions.count; i++) {
        const struct source_function *function = &source->functions.items[i];
        json_t *object = json_push(functions, json_object());
        json_put_text(object, "name", function->name);
        json_put_text(object, "file", function->file);
        json_put_text(object, "path", function->path);
        put_values(object, &function->values, source->has_base);
        json_t *lines = json_put(object, "lines", json_array());
        for (size_t line = 0; line < function->lines.count; line++)
            json_push(lines, line_to_json(&function->lines.items[line], source));
    }
    json_put_count(json_put(document, "other", json_object()), "count", source->other_count);
    put_messages(document, &source->warnings, &source->notes);
}
