#include "net/grpc/wire.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* In either direction the first row that matches counts. */
static const struct {
    cv_status status;
    cv_grpc_code code;
} verdicts[] = {
    {CV_OK, CV_GRPC_OK},
    {CV_ERR_INPUT, CV_GRPC_INVALID_ARGUMENT},
    {CV_ERR_UNSUPPORTED, CV_GRPC_UNIMPLEMENTED},
    {CV_ERR_LIMIT, CV_GRPC_RESOURCE_EXHAUSTED},
    {CV_ERR_MEMORY, CV_GRPC_RESOURCE_EXHAUSTED},
    {CV_ERR_IO, CV_GRPC_UNAVAILABLE},
    {CV_ERR_DENIED, CV_GRPC_PERMISSION_DENIED},
    {CV_ERR_DENIED, CV_GRPC_UNAUTHENTICATED},
    {CV_ERR_PEER, CV_GRPC_ABORTED},
    {CV_ERR_RANGE, CV_GRPC_OUT_OF_RANGE},
    {CV_ERR_PRIVATE, CV_GRPC_OUT_OF_RANGE},
    {CV_ERR_STALE, CV_GRPC_FAILED_PRECONDITION},
    {CV_ERR_DAMAGED, CV_GRPC_DATA_LOSS},
    {CV_ERR_CANCELLED, CV_GRPC_CANCELLED},
    {CV_ERR_CANCELLED, CV_GRPC_DEADLINE_EXCEEDED},
};

cv_grpc_code cv_grpc_code_of(cv_status status) {
    for (size_t i = 0; i < CV_COUNT(verdicts); i++)
        if (verdicts[i].status == status)
            return verdicts[i].code;
    return CV_GRPC_INTERNAL;
}

cv_status cv_grpc_status_of(cv_grpc_code code) {
    for (size_t i = 0; i < CV_COUNT(verdicts); i++)
        if (verdicts[i].code == code)
            return verdicts[i].status;
    return CV_ERR_INTERNAL;
}

/* digits = 1*8 DIGIT */
static bool read_digits(const uint8_t *digits, size_t count, uint64_t *out) {
    *out = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 8 || !isdigit(digits[i]))
            return false;
        *out = *out * 10 + (uint64_t)(digits[i] - '0');
    }
    return count > 0;
}

cv_grpc_code cv_grpc_read_code(cv_cursor value) {
    uint64_t code;
    bool is_code = read_digits(value.next, value.left, &code) && code <= CV_GRPC_UNAUTHENTICATED;
    return is_code ? (cv_grpc_code)code : CV_GRPC_UNKNOWN;
}

/* timeout = digits ( "H" | "M" | "S" | "m" | "u" | "n" ) */
cv_status cv_grpc_read_timeout(cv_cursor value, uint64_t *out_ms) {
    static const struct {
        uint8_t letter;
        uint64_t times, over;
    } units[] = {{'H', 3600000, 1}, {'M', 60000, 1}, {'S', 1000, 1},
                 {'m', 1, 1},       {'u', 1, 1000},  {'n', 1, 1000000}};
    uint64_t count;
    bool has_digits = value.left > 0 && read_digits(value.next, value.left - 1, &count);
    for (size_t i = 0; has_digits && i < CV_COUNT(units); i++) {
        if (units[i].letter == value.next[value.left - 1]) {
            *out_ms = CV_MAX((count * units[i].times + units[i].over - 1) / units[i].over, 1);
            return CV_OK;
        }
    }
    return CV_FAIL(CV_ERR_INPUT, "grpc-timeout is not up to 8 digits and a unit");
}

cv_status cv_grpc_encode_text(const char *text, cv_bytes *out) {
    size_t length = strnlen(text, CV_MESSAGE_SIZE - 1);
    for (size_t i = 0; i < length; i++) {
        uint8_t byte = (uint8_t)text[i];
        /* HTTP/2 forbids a space at either end of a value. */
        bool is_inner_space = byte == ' ' && i > 0 && i + 1 < length;
        if (is_inner_space || (byte > ' ' && byte <= '~' && byte != '%'))
            CV_TRY(cv_bytes_append(out, &byte, 1));
        else
            CV_TRY(cv_bytes_printf(out, "%%%02X", byte));
    }
    return CV_OK;
}

cv_status cv_grpc_decode_text(cv_cursor value, cv_bytes *out) {
    while (value.left > 0 && out->size < CV_MESSAGE_SIZE - 1) {
        uint8_t byte;
        CV_TRY(cv_read_u8(&value, &byte));
        if (byte == '%' && value.left >= 2 && isxdigit(value.next[0]) && isxdigit(value.next[1])) {
            char digits[3] = "";
            CV_TRY(cv_read_copy(&value, digits, 2));
            byte = (uint8_t)strtoul(digits, NULL, 16);
        }
        if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7f)
            byte = '?';
        CV_TRY(cv_bytes_append(out, &byte, 1));
    }
    return CV_OK;
}
