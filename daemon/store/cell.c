/* The cells of daemon/store/database.h. */
#include <string.h>

#include "daemon/store/database.h"
#include "proto/message.h"

cv_cell cv_number_cell(uint64_t number) {
    return (cv_cell){CV_CELL_NUMBER, .number = (int64_t)CV_MIN(number, INT64_MAX), .text = ""};
}

cv_cell cv_text_cell(const char *text) {
    if (text == NULL)
        return (cv_cell){CV_CELL_NULL, .text = ""};
    return (cv_cell){CV_CELL_TEXT, .text = text, .size = strlen(text)};
}

/* SQLite would take a NULL pointer for NULL, and not for no bytes. */
cv_cell cv_bytes_cell(ProtobufCBinaryData bytes) {
    const char *text = bytes.len > 0 ? (const char *)bytes.data : "";
    return (cv_cell){CV_CELL_BYTES, .text = text, .size = bytes.len};
}

cv_cell cv_id_cell(const cv_id *id) {
    return cv_bytes_cell(cv_id_field(id));
}

ProtobufCBinaryData cv_cell_bytes(cv_cell cell) {
    return cv_field_of(cell.text, cell.size);
}

cv_id cv_cell_id(cv_cell cell) {
    cv_id id = {0};
    if (cell.kind == CV_CELL_BYTES && cell.size == CV_ID_SIZE)
        memcpy(id.bytes, cell.text, CV_ID_SIZE);
    return id;
}
