/* Protobuf, one top-level field at a time. protobuf-c allocates many times its input when it
 * unpacks a whole message. Here only the outermost framing is walked by hand, and protobuf-c
 * unpacks each inner message into memory that the next one reuses. */
#pragma once

#include "base/arena.h"

#include <protobuf-c/protobuf-c.h>

struct wire_field {
    uint64_t number;
    ProtobufCWireType type;
    uint64_t value;       /* of a varint */
    struct bytes content; /* of a length-prefixed field */
};

enum wire_status { WIRE_OK, WIRE_TRUNCATED, WIRE_MALFORMED };

/* These move `input` past what they read. */
enum wire_status wire_take_varint(struct bytes *input, uint64_t *out);
enum wire_status wire_take_field(struct bytes *input, struct wire_field *out);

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
