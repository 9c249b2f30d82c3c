#include "server/querier/messages.h"

#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

void *message_new(struct arena *arena, const ProtobufCMessageDescriptor *descriptor)
{
    void *message = arena_allocate(arena, 1, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

char *message_text(struct arena *arena, const char *text)
{
    SCOPED(buffer_release) struct buffer valid = {0};
    text_add_valid(&valid, text);
    return arena_text(arena, buffer_text(&valid));
}

static void *allocate_in_arena(void *arena, size_t size)
{
    return arena_allocate(arena, 1, size);
}

static void leave_in_arena(void *arena, void *allocation)
{
    (void)arena, (void)allocation;
}

struct error *message_unpack(struct arena *arena, const ProtobufCMessageDescriptor *descriptor,
                             struct bytes encoded, ProtobufCMessage **out)
{
    ProtobufCAllocator allocator = {allocate_in_arena, leave_in_arena, arena};
    *out = protobuf_c_message_unpack(descriptor, &allocator, encoded.size, encoded.data);
    return *out ? NULL
                : error_new(ERROR_USAGE, "the body is not this method's request in protobuf");
}

void message_pack(const ProtobufCMessage *message, struct buffer *out)
{
    char *room = buffer_reserve(out, protobuf_c_message_get_packed_size(message));
    buffer_advance(out, protobuf_c_message_pack(message, (uint8_t *)room));
}

static struct short_text camel_case(const char *name)
{
    struct short_text camel = {""};
    for (size_t length = 0; *name && length + 1 < sizeof camel.text; name++)
        camel.text[length++] = (char)(*name == '_' ? toupper((unsigned char)*++name) : *name);
    return camel;
}

static size_t item_bytes(const ProtobufCFieldDescriptor *field)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return sizeof(int64_t);
    default:
        return sizeof(int32_t);
    }
}

static bool read_double(const json_t *value, double *out)
{
    const char *text = json_string_value(value);
    char *end = NULL;
    *out = text ? strtod(text, &end) : json_number_value(value);
    return text ? *text && !*end : json_is_number(value);
}

/* Browsers compute times as fractions, which are cut. */
static bool read_integer(const json_t *value, int64_t *out)
{
    double number;
    if (!read_double(value, &number) || !(fabs(number) <= 0x1p63))
        return false;
    *out = number < 0x1p63 ? (int64_t)number : INT64_MAX;
    return true;
}

static bool read_enum(const ProtobufCEnumDescriptor *descriptor, const json_t *value, int32_t *out)
{
    const ProtobufCEnumValue *known =
        json_is_string(value)
            ? protobuf_c_enum_descriptor_get_value_by_name(descriptor, json_string_value(value))
        : json_is_integer(value)
            ? protobuf_c_enum_descriptor_get_value(descriptor, (int)json_integer_value(value))
            : NULL;
    *out = known ? known->value : 0;
    return known != NULL;
}

/* Of the types that requests have. */
static struct error *item_from_json(struct arena *arena, const ProtobufCFieldDescriptor *field,
                                    json_t *value, void *item)
{
    int64_t number = 0;
    bool fits = false;
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return message_from_json(arena, field->descriptor, value, (ProtobufCMessage **)item);
    case PROTOBUF_C_TYPE_STRING:
        *(char **)item = arena_text(arena, json_string_value(value));
        fits = json_is_string(value);
        break;
    case PROTOBUF_C_TYPE_BOOL:
        *(protobuf_c_boolean *)item = json_is_true(value);
        fits = json_is_boolean(value);
        break;
    case PROTOBUF_C_TYPE_UINT32:
        fits = read_integer(value, &number) && number >= 0 && number <= UINT32_MAX;
        *(uint32_t *)item = (uint32_t)number;
        break;
    case PROTOBUF_C_TYPE_INT64:
        fits = read_integer(value, item);
        break;
    case PROTOBUF_C_TYPE_DOUBLE:
        fits = read_double(value, item);
        break;
    case PROTOBUF_C_TYPE_ENUM:
        fits = read_enum(field->descriptor, value, item);
        break;
    default:
        break;
    }
    return fits ? NULL : error_new(ERROR_USAGE, "it has a value of the wrong type");
}

static struct error *field_from_json(struct arena *arena, const ProtobufCFieldDescriptor *field,
                                     json_t *value, char *message)
{
    if (field->label != PROTOBUF_C_LABEL_REPEATED)
        return item_from_json(arena, field, value, message + field->offset);
    if (!json_is_array(value))
        return error_new(ERROR_USAGE, "it must be an array");
    size_t count = json_array_size(value);
    char *items = arena_allocate(arena, count, item_bytes(field));
    for (size_t i = 0; i < count; i++)
        TRY(item_from_json(arena, field, json_array_get(value, i), items + i * item_bytes(field)));
    memcpy(message + field->offset, (const void *)&items, sizeof items);
    memcpy(message + field->quantifier_offset, &count, sizeof count);
    return NULL;
}

struct error *message_from_json(struct arena *arena, const ProtobufCMessageDescriptor *descriptor,
                                json_t *object, ProtobufCMessage **out)
{
    if (!json_is_object(object))
        return error_new(ERROR_USAGE, "an object is expected");
    ProtobufCMessage *message = *out = message_new(arena, descriptor);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        const ProtobufCFieldDescriptor *field = NULL;
        for (size_t i = 0; i < descriptor->n_fields; i++)
            if (text_equal(key, descriptor->fields[i].name) ||
                text_equal(key, camel_case(descriptor->fields[i].name).text))
                field = &descriptor->fields[i];
        if (json_is_null(json_object_iter_value(at)))
            continue;
        if (field)
            TRY_WRAP(field_from_json(arena, field, json_object_iter_value(at), (char *)message),
                     "%s", key);
        else
            message->n_unknown_fields++;
    }
    message->unknown_fields =
        ARENA_ARRAY(arena, ProtobufCMessageUnknownField, message->n_unknown_fields);
    return NULL;
}

/* Of the types that answers have; NULL for an absent message. */
static json_t *item_to_json(const ProtobufCFieldDescriptor *field, const void *item)
{
    const ProtobufCBinaryData *bytes = item;
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return *(void *const *)item ? message_to_json(*(ProtobufCMessage *const *)item) : NULL;
    case PROTOBUF_C_TYPE_STRING:
        return json_from_text(*(const char *const *)item);
    case PROTOBUF_C_TYPE_BYTES:
        return json_stringn(bytes->len ? (const char *)bytes->data : "", bytes->len);
    case PROTOBUF_C_TYPE_BOOL:
        return json_boolean(*(const protobuf_c_boolean *)item);
    case PROTOBUF_C_TYPE_DOUBLE:
        return json_from_number(*(const double *)item);
    case PROTOBUF_C_TYPE_INT64:
        return json_sprintf("%" PRId64, *(const int64_t *)item);
    case PROTOBUF_C_TYPE_UINT64:
        return json_sprintf("%" PRIu64, *(const uint64_t *)item);
    default:
        return NULL;
    }
}

json_t *message_to_json(const ProtobufCMessage *message)
{
    json_t *object = json_object();
    for (size_t i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        const char *place = (const char *)message + field->offset, *items;
        struct short_text key = camel_case(field->name);
        if (field->label != PROTOBUF_C_LABEL_REPEATED) {
            json_t *value = item_to_json(field, place);
            if (value)
                json_put(object, key.text, value);
            continue;
        }
        size_t count;
        memcpy(&count, (const char *)message + field->quantifier_offset, sizeof count);
        memcpy((void *)&items, place, sizeof items);
        json_t *array = json_put(object, key.text, json_array());
        for (size_t j = 0; j < count; j++)
            json_push(array, item_to_json(field, items + j * item_bytes(field)));
    }
    return object;
}
