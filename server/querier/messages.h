/* Any protobuf-c message from and to protobuf's two encodings, binary and JSON. Messages live in an
 * arena, and are never freed one by one. */
#pragma once

#include "base/arena.h"
#include "base/json.h"

#include <protobuf-c/protobuf-c.h>

/* With every field at its default. */
void *message_new(struct arena *arena, const ProtobufCMessageDescriptor *descriptor);

/* These fail with ERROR_USAGE. Unknown fields are skipped, and counted in `n_unknown_fields`. JSON
 * may spell a field as the definition does or in camel case, and a number as text. */
MUST_USE struct error *message_unpack(struct arena *arena,
                                      const ProtobufCMessageDescriptor *descriptor,
                                      struct bytes encoded, ProtobufCMessage **out);
MUST_USE struct error *message_from_json(struct arena *arena,
                                         const ProtobufCMessageDescriptor *descriptor,
                                         json_t *object, ProtobufCMessage **out);

void message_pack(const ProtobufCMessage *message, struct buffer *out);

/* In camel case, with 64-bit numbers as text. The only bytes that answers hold are the strings of a
 * pprof profile, so bytes are written as text. */
json_t *message_to_json(const ProtobufCMessage *message);

/* A copy for a string field. Go's clients refuse a whole answer for one invalid byte. */
char *message_text(struct arena *arena, const char *text);
