/* Untrusted messages as JSON in ASCII, with the field names of their .proto files. Bytes are
 * hexadecimal, a type is such as "tensor<3xf32>", an enumerator is its last word in lower case, a
 * missing message is null, and a job's terms are spelled out. */
#ifndef CV_CLIENT_CONSENT_JSON_H
#define CV_CLIENT_CONSENT_JSON_H

#include <protobuf-c/protobuf-c.h>

#include "client/consent/page.h"

/* Adds one object, on one line without its end. */
void cv_add_json(cv_page *page, const ProtobufCMessage *message);

/* Adds one item of an array, and cv_end_json_array closes one of `count` items. */
void cv_add_json_item(cv_page *page, size_t index, const ProtobufCMessage *message);
void cv_end_json_array(cv_page *page, size_t count);

#endif
