#include "base/text.h"

#include <string.h>

/* The length of the printable character at `text`, or 0. */
static size_t printable_length(const uint8_t *text) {
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return (text[0] >= ' ' && text[0] < 0x7f) || text[0] == '\n';
    size_t length = 2 + (size_t)(text[0] >= 0xe0) + (size_t)(text[0] >= 0xf0);
    uint32_t point = text[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = point >= 0xd800 && point <= 0xdfff;
    return point >= least[length] && point <= 0x10ffff && !is_surrogate ? length : 0;
}

void cv_copy_printable(char out[CV_MESSAGE_SIZE], const char *text) {
    size_t size = strnlen(text, CV_MESSAGE_SIZE - 1);
    memcpy(out, text, size);
    out[size] = 0;
    for (size_t at = 0; at < size;) {
        size_t length = printable_length((const uint8_t *)out + at);
        if (length == 0)
            out[at++] = '?';
        at += length;
    }
}
