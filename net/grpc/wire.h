/* How gRPC spells verdicts and deadlines in headers. Any thread may call. */
#ifndef CV_NET_GRPC_WIRE_H
#define CV_NET_GRPC_WIRE_H

#include "base/bytes.h"
#include "base/cursor.h"

typedef enum cv_grpc_code {
    CV_GRPC_OK,
    CV_GRPC_CANCELLED,
    CV_GRPC_UNKNOWN,
    CV_GRPC_INVALID_ARGUMENT,
    CV_GRPC_DEADLINE_EXCEEDED,
    CV_GRPC_NOT_FOUND,
    CV_GRPC_ALREADY_EXISTS,
    CV_GRPC_PERMISSION_DENIED,
    CV_GRPC_RESOURCE_EXHAUSTED,
    CV_GRPC_FAILED_PRECONDITION,
    CV_GRPC_ABORTED,
    CV_GRPC_OUT_OF_RANGE,
    CV_GRPC_UNIMPLEMENTED,
    CV_GRPC_INTERNAL,
    CV_GRPC_UNAVAILABLE,
    CV_GRPC_DATA_LOSS,
    CV_GRPC_UNAUTHENTICATED,
} cv_grpc_code;

/* A status comes back as it went, but that CV_ERR_MEMORY comes back as CV_ERR_LIMIT. So would
 * CV_ERR_PRIVATE as CV_ERR_RANGE, but that ends a job and never a call. */
cv_grpc_code cv_grpc_code_of(cv_status status);
cv_status cv_grpc_status_of(cv_grpc_code code);

/* Reads grpc-status. What is no code is CV_GRPC_UNKNOWN. */
cv_grpc_code cv_grpc_read_code(cv_cursor value);

/* Reads grpc-timeout, rounded up to at least 1 ms. */
cv_status cv_grpc_read_timeout(cv_cursor value, uint64_t *out_ms);

/* These append grpc-message, percent-encoded and decoded, and cut long text short. Decoding
 * turns control characters other than newline and tab into '?'. */
cv_status cv_grpc_encode_text(const char *text, cv_bytes *out);
cv_status cv_grpc_decode_text(cv_cursor value, cv_bytes *out);

#endif
