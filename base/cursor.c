#include "base/cursor.h"

#include <string.h>

cv_status cv_read_span(cv_cursor *in, size_t size, const uint8_t **out) {
    CV_REQUIRE(size <= in->left, CV_ERR_INPUT, "cut short: %zu more bytes expected, %zu found",
               size, in->left);
    *out = in->next;
    if (size > 0)
        in->next += size;
    in->left -= size;
    return CV_OK;
}

cv_status cv_read_copy(cv_cursor *in, void *out, size_t size) {
    const uint8_t *span;
    CV_TRY(cv_read_span(in, size, &span));
    if (size > 0)
        memcpy(out, span, size);
    return CV_OK;
}

cv_status cv_read_u8(cv_cursor *in, uint8_t *out) {
    return cv_read_copy(in, out, sizeof *out);
}

cv_status cv_read_u16(cv_cursor *in, uint16_t *out) {
    return cv_read_copy(in, out, sizeof *out);
}

cv_status cv_read_u32(cv_cursor *in, uint32_t *out) {
    return cv_read_copy(in, out, sizeof *out);
}

cv_status cv_read_u64(cv_cursor *in, uint64_t *out) {
    return cv_read_copy(in, out, sizeof *out);
}
