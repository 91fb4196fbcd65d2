/* A growing run of bytes or text. A zeroed one is empty. Not thread-safe. */
#ifndef CV_BASE_BYTES_H
#define CV_BASE_BYTES_H

#include "base/status.h"

/* Once `data` is set, a NUL follows the last byte, so text can be used as a C string. */
typedef struct cv_bytes {
    uint8_t *data;
    size_t size, capacity;
} cv_bytes;

/* Makes `size` more bytes part of the run, uninitialised, and points `out` at them. */
cv_status cv_bytes_extend(cv_bytes *bytes, size_t size, uint8_t **out);

cv_status cv_bytes_append(cv_bytes *bytes, const void *data, size_t size);
cv_status cv_bytes_printf(cv_bytes *bytes, const char *format, ...) CV_PRINTF(2, 3);

/* Leaves the run empty. */
void cv_bytes_free(cv_bytes *bytes);

#endif
