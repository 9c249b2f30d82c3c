/* The outermost framing of protobuf, one field at a time; unpacker.h decodes what the fields hold.
 * These functions run for every record, so they are inline. They move `input` past what they read.
 */
#pragma once

#include "base/common.h"

#include <protobuf-c/protobuf-c.h>

struct wire_field {
    uint64_t number;
    ProtobufCWireType type;
    uint64_t value;       /* of a varint */
    struct bytes content; /* of a length-prefixed field */
};

enum wire_status { WIRE_OK, WIRE_TRUNCATED, WIRE_MALFORMED };

enum { LONGEST_VARINT_BYTES = 10 };

static inline enum wire_status wire_take_varint(struct bytes *input, uint64_t *out)
{
    uint64_t value = 0;
    for (size_t i = 0; i < LONGEST_VARINT_BYTES; i++) {
        if (i == input->size)
            return WIRE_TRUNCATED;
        value |= (uint64_t)(input->data[i] & 0x7f) << (7 * i);
        if (input->data[i] < 0x80) {
            input->data += i + 1;
            input->size -= i + 1;
            *out = value;
            return WIRE_OK;
        }
    }
    return WIRE_MALFORMED;
}

static inline enum wire_status wire_take_content(struct bytes *input, uint64_t size,
                                                 struct wire_field *field)
{
    if (size > input->size)
        return WIRE_TRUNCATED;
    field->content = (struct bytes){input->data, size};
    input->data += size;
    input->size -= size;
    return WIRE_OK;
}

static inline enum wire_status wire_take_field(struct bytes *input, struct wire_field *out)
{
    uint64_t tag = 0;
    enum wire_status status = wire_take_varint(input, &tag);
    *out = (struct wire_field){.number = tag >> 3, .type = (ProtobufCWireType)(tag & 7)};
    if (status != WIRE_OK)
        return status;
    if (!out->number)
        return WIRE_MALFORMED;
    switch (out->type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        return wire_take_varint(input, &out->value);
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        status = wire_take_varint(input, &out->value);
        return status == WIRE_OK ? wire_take_content(input, out->value, out) : status;
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        return wire_take_content(input, sizeof(uint64_t), out);
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        return wire_take_content(input, sizeof(uint32_t), out);
    default:
        return WIRE_MALFORMED;
    }
}
