/* push.v1.PusherService/Push as a unary Connect call: series of labels, each with its profiles.
 * Both decoders allocate many times their input for a request of countless tiny items, so each is
 * held to a budget that a request within the limits never reaches. */
#include "server/push/push.h"

#include "base/base64.h"
#include "base/text.h"
#include "proto/push.pb-c.h"

#define PROTO_OVERHEAD_BYTES ((size_t)(16 * MIB))

enum { MAX_JSON_ITEM_COUNT = 4 * MAX_PUSH_PROFILE_COUNT * MAX_PUSH_LABEL_COUNT };

static struct error *too_many_items(void)
{
    return error_new(ERROR_TOO_LARGE,
                     "the request is past the limit of %d profiles with %d labels each",
                     MAX_PUSH_PROFILE_COUNT, MAX_PUSH_LABEL_COUNT);
}

/* `__delta__="false"` means "do not subtract": the sender has. Alloy's three profiles of counters
 * are always deltas, but it sets no such label on those that it scrapes from godeltaprof. */
static bool has_delta_counters(const struct http_call *call, const http_fields *labels)
{
    const char *stated = push_label(labels, "__delta__"), *name = push_label(labels, "__name__");
    const char *agent = http_find(&call->headers, "User-Agent");
    if (stated)
        return text_equal(stated, "false");
    return agent &&
           (text_starts_with(agent, "Alloy/") ||
            text_starts_with(agent, "Alloy OTel Extension/")) &&
           (text_equal(name, "memory") || text_equal(name, "mutex") || text_equal(name, "block"));
}

/* Everything but the body. */
static struct error *series_describe(const struct http_call *call, const http_fields *labels,
                                     struct push *out)
{
    const char *name = push_label(labels, "__name__");
    *out = (struct push){
        .kind = name && text_ends_with(name, "block") ? "block" : NULL,
        .has_delta_counters = has_delta_counters(call, labels),
    };
    return push_identify(call->arena, labels, NULL, call->sender, &out->origin);
}

static struct error *sample_add(struct arena *arena, const struct push *push, push_list *out)
{
    if (out->count == MAX_PUSH_PROFILE_COUNT)
        return too_many_items();
    VECTOR_PUSH(arena, out, *push);
    return NULL;
}

struct budget {
    struct arena *arena;
    size_t left_bytes;
    bool is_spent;
};

static void *budget_allocate(void *context, size_t size)
{
    struct budget *budget = context;
    budget->is_spent |= size > budget->left_bytes;
    if (budget->is_spent)
        return NULL;
    budget->left_bytes -= size;
    return arena_allocate(budget->arena, 1, size);
}

static void budget_free(void *context, void *allocation)
{
    (void)context;
    (void)allocation;
}

static struct error *proto_series_add(const struct http_call *call, const Push__Series *series,
                                      push_list *out)
{
    http_fields labels = {0};
    struct push push;
    for (size_t i = 0; i < series->n_labels; i++)
        VECTOR_PUSH(call->arena, &labels,
                    (struct http_field){series->labels[i]->name, series->labels[i]->value});
    TRY(series_describe(call, &labels, &push));
    for (size_t i = 0; i < series->n_samples; i++) {
        const ProtobufCBinaryData *profile = &series->samples[i]->raw_profile;
        push.body = (struct bytes){profile->data, profile->len};
        TRY(sample_add(call->arena, &push, out));
    }
    return NULL;
}

struct error *push_parse_connect_proto(const struct http_call *call, push_list *out)
{
    struct budget budget = {call->arena, call->body.size + PROTO_OVERHEAD_BYTES};
    ProtobufCAllocator allocator = {budget_allocate, budget_free, &budget};
    const Push__Request *request =
        push__request__unpack(&allocator, call->body.size, call->body.data);
    if (budget.is_spent)
        return too_many_items();
    if (!request)
        return error_new(ERROR_USAGE, "the body is not a PushRequest in protobuf");
    for (size_t i = 0; i < request->n_series; i++)
        TRY_WRAP(proto_series_add(call, request->series[i], out), "series %zu", i + 1);
    return NULL;
}

/* In protobuf's JSON a field that is absent or null is empty. */
static struct error *member_get(const json_t *object, const char *name, json_type type,
                                const json_t **out)
{
    *out = json_object_get(object, name);
    if (!json_is_object(object))
        return error_new(ERROR_USAGE, "an object with '%s' is expected", name);
    if (*out && !json_is_null(*out) && json_typeof(*out) != type)
        return error_new(ERROR_USAGE, "'%s' must be %s", name,
                         type == JSON_ARRAY ? "an array" : "a string");
    return NULL;
}

static struct error *member_text(const json_t *object, const char *name, const char **out)
{
    const json_t *member;
    TRY(member_get(object, name, JSON_STRING, &member));
    *out = json_is_string(member) ? json_string_value(member) : "";
    return NULL;
}

static struct error *json_labels_read(struct arena *arena, const json_t *series, http_fields *out)
{
    const json_t *labels;
    TRY(member_get(series, "labels", JSON_ARRAY, &labels));
    for (size_t i = 0; i < json_array_size(labels); i++) {
        const char *name, *value;
        TRY(member_text(json_array_get(labels, i), "name", &name));
        TRY(member_text(json_array_get(labels, i), "value", &value));
        VECTOR_PUSH(arena, out,
                    (struct http_field){arena_text(arena, name), arena_text(arena, value)});
    }
    return NULL;
}

static struct error *json_series_add(const struct http_call *call, const json_t *series,
                                     push_list *out)
{
    http_fields labels = {0};
    struct push push;
    const json_t *samples;
    TRY(json_labels_read(call->arena, series, &labels));
    TRY(series_describe(call, &labels, &push));
    TRY(member_get(series, "samples", JSON_ARRAY, &samples));
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *sample = json_array_get(samples, i);
        const char *name = json_object_get(sample, "raw_profile") ? "raw_profile" : "rawProfile";
        const char *encoded;
        TRY(member_text(sample, name, &encoded));
        if (!base64_decode(call->arena, encoded, &push.body))
            return error_new(ERROR_USAGE, "'%s' is not base64", name);
        TRY(sample_add(call->arena, &push, out));
    }
    return NULL;
}

struct error *push_parse_connect_json(const struct http_call *call, push_list *out)
{
    SCOPED(json_release) json_t *request = NULL;
    const json_t *series;
    size_t item_count = 0;
    for (size_t i = 0; i < call->body.size; i++)
        item_count +=
            call->body.data[i] == ',' || call->body.data[i] == '{' || call->body.data[i] == '[';
    if (item_count > MAX_JSON_ITEM_COUNT)
        return too_many_items();
    TRY(json_parse(call->body, &request));
    TRY(member_get(request, "series", JSON_ARRAY, &series));
    for (size_t i = 0; i < json_array_size(series); i++)
        TRY_WRAP(json_series_add(call, json_array_get(series, i), out), "series %zu", i + 1);
    return NULL;
}
