#include "base/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cv_status cv_bytes_extend(cv_bytes *bytes, size_t size, uint8_t **out) {
    CV_REQUIRE(size < SIZE_MAX / 4 - bytes->size, CV_ERR_MEMORY, "out of memory");
    size_t needed = bytes->size + size + 1;
    if (bytes->data == NULL || needed > bytes->capacity) {
        size_t capacity = CV_MAX(needed, 2 * bytes->capacity);
        uint8_t *data = realloc(bytes->data, capacity);
        CV_REQUIRE_MEMORY(data);
        bytes->data = data;
        bytes->capacity = capacity;
    }
    *out = bytes->data + bytes->size;
    bytes->size += size;
    bytes->data[bytes->size] = 0;
    return CV_OK;
}

cv_status cv_bytes_append(cv_bytes *bytes, const void *data, size_t size) {
    uint8_t *end;
    CV_TRY(cv_bytes_extend(bytes, size, &end));
    if (size > 0)
        memcpy(end, data, size);
    return CV_OK;
}

cv_status cv_bytes_printf(cv_bytes *bytes, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    CV_REQUIRE(length >= 0, CV_ERR_MEMORY, "out of memory");
    cv_status status = cv_bytes_append(bytes, text, (size_t)length);
    free(text);
    return status;
}

void cv_bytes_free(cv_bytes *bytes) {
    free(bytes->data);
    *bytes = (cv_bytes){0};
}
