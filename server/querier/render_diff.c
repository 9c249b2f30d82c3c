#include "server/querier/render_diff.h"

#include "base/clock.h"
#include "base/text.h"
#include "server/querier/messages.h"
#include "server/querier/methods.h"

/* Seconds, milliseconds or finer since 1970, told apart by their size; or "now-1h". */
static struct error *read_time(const struct querier_call *call, const char *text, int64_t *out_ms)
{
    static const int64_t least_ms = 100000000000;
    if (!*text || text[strspn(text, "0123456789")]) {
        TRY(time_parse(text, call->now_unix_ns, out_ms));
        *out_ms /= MILLISECOND_NS;
        return NULL;
    }
    *out_ms = strtoll(text, NULL, 10);
    *out_ms *= *out_ms < least_ms ? 1000 : 1;
    while (*out_ms >= 1000 * least_ms)
        *out_ms /= 1000;
    return NULL;
}

static struct error *read_side(const struct querier_call *call, const http_fields *parameters,
                               const char *side, Querier__V1__StacksQuery **out)
{
    struct arena *arena = call->arena;
    const char *text = http_find(parameters, arena_printf(arena, "%sQuery", side)),
               *from = http_find(parameters, arena_printf(arena, "%sFrom", side)),
               *until = http_find(parameters, arena_printf(arena, "%sUntil", side)),
               *max_nodes = http_find(parameters, "max-nodes");
    max_nodes = max_nodes ? max_nodes : http_find(parameters, "maxNodes");
    if (!text || !from || !until)
        return error_new(ERROR_USAGE, "give %sQuery, %sFrom and %sUntil", side, side, side);
    Querier__V1__StacksQuery *query = *out =
        message_new(arena, &querier__v1__stacks_query__descriptor);
    size_t id_length = strcspn(text, "{");
    query->profile_typeid = arena_text_part(arena, text, id_length);
    query->label_selector = arena_text(arena, text + id_length);
    query->max_nodes = max_nodes ? strtoll(max_nodes, NULL, 10) : 0;
    TRY_WRAP(read_time(call, from, &query->start), "%sFrom", side);
    TRY_WRAP(read_time(call, until, &query->end), "%sUntil", side);
    return NULL;
}

static void put_metadata(json_t *metadata, const struct profile_type *type)
{
    bool is_time = text_equal(type->sample_unit, "nanoseconds");
    bool counts_objects = text_equal(type->sample_unit, "count");
    json_put_text(metadata, "format", "double");
    json_put_text(metadata, "name", type->sample_type);
    json_put_text(metadata, "spyName", "");
    json_put_text(metadata, "units",
                  is_time          ? "samples"
                  : counts_objects ? "objects"
                                   : type->sample_unit);
    json_put_integer(metadata, "sampleRate", is_time ? SECOND_NS : 100);
}

struct error *render_diff(const struct querier_call *call, const http_fields *parameters,
                          struct buffer *out)
{
    Querier__V1__DiffQuery query = QUERIER__V1__DIFF_QUERY__INIT;
    Querier__V1__Diff answer = QUERIER__V1__DIFF__INIT;
    struct profile_type type;
    TRY(read_side(call, parameters, "left", &query.left));
    TRY(read_side(call, parameters, "right", &query.right));
    TRY(querier_diff(call, &query, &answer));
    TRY(profile_type_parse(call->arena, query.left->profile_typeid, &type));
    const Querier__V1__FlameGraphDiff *graph = answer.flamegraph;
    SCOPED(json_release) json_t *document = json_object();
    json_put_integer(document, "version", 1);
    json_t *flamebearer = json_put(document, "flamebearer", json_object());
    json_t *names = json_put(flamebearer, "names", json_array());
    for (size_t i = 0; i < graph->n_names; i++)
        json_push(names, json_from_text(graph->names[i]));
    json_t *levels = json_put(flamebearer, "levels", json_array());
    for (size_t i = 0; i < graph->n_levels; i++) {
        json_t *level = json_push(levels, json_array());
        for (size_t j = 0; j < graph->levels[i]->n_values; j++)
            json_push(level, json_integer(graph->levels[i]->values[j]));
    }
    json_put_integer(flamebearer, "numTicks", graph->total);
    json_put_integer(flamebearer, "maxSelf", graph->max_self);
    put_metadata(json_put(document, "metadata", json_object()), &type);
    json_put_integer(document, "leftTicks", graph->leftticks);
    json_put_integer(document, "rightTicks", graph->rightticks);
    json_write(document, false, out);
    return NULL;
}
