#include "profile/unpacker.h"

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
