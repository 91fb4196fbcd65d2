/* Protobuf messages in arenas, and the fields that many of them share. Any thread may call. */
#ifndef CV_PROTO_MESSAGE_H
#define CV_PROTO_MESSAGE_H

#include <protobuf-c/protobuf-c.h>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/id.h"

/* Reads untrusted bytes. `out` is the address of a pointer to the descriptor's type. */
cv_status cv_message_unpack(const ProtobufCMessageDescriptor *descriptor, const void *data,
                            size_t size, cv_arena *arena, void *out);

/* The same, but refuses a field that this version does not know, at any depth: to pass over one
 * would be to act on something else than what was asked or signed. */
cv_status cv_message_unpack_exactly(const ProtobufCMessageDescriptor *descriptor, const void *data,
                                    size_t size, cv_arena *arena, void *out);

/* A message with every field at its default. `out` is as above. */
cv_status cv_message_new(const ProtobufCMessageDescriptor *descriptor, cv_arena *arena, void *out);

/* Equal messages give equal bytes. */
cv_status cv_message_pack(const ProtobufCMessage *message, cv_arena *arena,
                          ProtobufCBinaryData *out);
cv_status cv_message_append(const ProtobufCMessage *message, cv_bytes *out);

/* A bytes field that borrows `data`. */
static inline ProtobufCBinaryData cv_field_of(const void *data, size_t size) {
    return (ProtobufCBinaryData){.len = size, .data = (uint8_t *)data};
}

static inline ProtobufCBinaryData cv_id_field(const cv_id *id) {
    return cv_field_of(id->bytes, CV_ID_SIZE);
}

bool cv_field_equal(ProtobufCBinaryData a, ProtobufCBinaryData b);

/* Refuses a field of another size. `what` is such as "job id". */
cv_status cv_id_read(ProtobufCBinaryData field, const char *what, cv_id *out);

#endif
