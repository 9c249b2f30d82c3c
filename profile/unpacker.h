/* protobuf-c allocates many times its input when it unpacks a whole file. Here it unpacks one inner
 * message at a time, into memory that the next one reuses. */
#pragma once

#include "base/arena.h"

#include <protobuf-c/protobuf-c.h>

/* {0} is ready for use. */
struct unpacker {
    size_t used_bytes;
    struct arena overflow;
    _Alignas(8) uint8_t space[4096];
};

/* The message, valid until the next call, or NULL if it is malformed. */
void *unpacker_unpack(struct unpacker *unpacker, const ProtobufCMessageDescriptor *descriptor,
                      struct bytes encoded);

void unpacker_release(struct unpacker *unpacker);
