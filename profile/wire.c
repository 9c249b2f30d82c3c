#include "profile/wire.h"

enum { LONGEST_VARINT_BYTES = 10 };

enum wire_status wire_take_varint(struct bytes *input, uint64_t *out)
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

static enum wire_status take_content(struct bytes *input, uint64_t size, struct wire_field *field)
{
    if (size > input->size)
        return WIRE_TRUNCATED;
    field->content = (struct bytes){input->data, size};
    input->data += size;
    input->size -= size;
    return WIRE_OK;
}

enum wire_status wire_take_field(struct bytes *input, struct wire_field *out)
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
        return status == WIRE_OK ? take_content(input, out->value, out) : status;
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        return take_content(input, sizeof(uint64_t), out);
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        return take_content(input, sizeof(uint32_t), out);
    default:
        return WIRE_MALFORMED;
    }
}

static void *unpacker_allocate(void *context, size_t size)
{
    struct unpacker *unpacker = context;
    if (size > sizeof unpacker->space - unpacker->used_bytes)
        return arena_allocate(&unpacker->overflow, size, 1);
    void *allocation = unpacker->space + unpacker->used_bytes;
    unpacker->used_bytes += (size + 7) & ~(size_t)7;
    return allocation;
}

static void unpacker_keep(void *context, void *allocation)
{
    (void)context;
    (void)allocation;
}

void *unpacker_unpack(struct unpacker *unpacker, const ProtobufCMessageDescriptor *descriptor,
                      struct bytes encoded)
{
    unpacker_release(unpacker);
    ProtobufCAllocator allocator = {unpacker_allocate, unpacker_keep, unpacker};
    return protobuf_c_message_unpack(descriptor, &allocator, encoded.size, encoded.data);
}

void unpacker_release(struct unpacker *unpacker)
{
    unpacker->used_bytes = 0;
    if (unpacker->overflow.blocks)
        arena_release(&unpacker->overflow);
}
