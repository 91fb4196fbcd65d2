#include "base/id.h"

#include <string.h>

bool cv_id_equal(const cv_id *a, const cv_id *b) {
    return memcmp(a->bytes, b->bytes, CV_ID_SIZE) == 0;
}

cv_id_text cv_id_name(const cv_id *id) {
    static const char digits[] = "0123456789abcdef";
    cv_id_text out = {0};
    for (size_t i = 0; i < CV_ID_SIZE; i++) {
        out.text[2 * i] = digits[id->bytes[i] >> 4];
        out.text[2 * i + 1] = digits[id->bytes[i] & 15];
    }
    return out;
}

cv_id_text cv_id_short(const cv_id *id) {
    cv_id_text out = cv_id_name(id);
    out.text[CV_SHORT_ID_DIGITS] = 0;
    return out;
}
