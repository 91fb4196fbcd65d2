/* Reads untrusted bytes without running past their end. Numbers are little-endian. */
#ifndef CV_BASE_CURSOR_H
#define CV_BASE_CURSOR_H

#include "base/status.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words travel as they lie in memory");

typedef struct cv_cursor {
    const uint8_t *next;
    size_t left;
} cv_cursor;

/* Each fails with CV_ERR_INPUT, and moves nothing, if too few bytes are left. */

/* Points `out` at the next `size` bytes. */
cv_status cv_read_span(cv_cursor *in, size_t size, const uint8_t **out);
cv_status cv_read_copy(cv_cursor *in, void *out, size_t size);
cv_status cv_read_u8(cv_cursor *in, uint8_t *out);
cv_status cv_read_u16(cv_cursor *in, uint16_t *out);
cv_status cv_read_u32(cv_cursor *in, uint32_t *out);
cv_status cv_read_u64(cv_cursor *in, uint64_t *out);

#endif
