#include <ctype.h>
#include <string.h>

#include "net/relay.h"

void cv_note_send(cv_stream *stream, uint8_t kind, const void *body, size_t size) {
    uint8_t bytes[1 + CV_NOTE_BODY_SIZE] = {kind};
    memcpy(bytes + 1, body, CV_MIN(size, CV_NOTE_BODY_SIZE));
    cv_stream_write(stream, bytes, sizeof bytes);
    cv_stream_flush(stream);
}

bool cv_note_read(cv_note *note, cv_stream *stream) {
    if (note->filled == sizeof note->bytes) {
        if (cv_stream_read(stream, &(uint8_t){0}, 1) > 0)
            cv_stream_fail(stream, CV_FAIL(CV_ERR_PEER, "it sent more than one note"));
        return false;
    }
    for (size_t got = 1; got > 0 && note->filled < sizeof note->bytes; note->filled += got)
        got = cv_stream_read(stream, note->bytes + note->filled, sizeof note->bytes - note->filled);
    return note->filled == sizeof note->bytes;
}

void cv_note_text(const cv_note *note, char out[CV_NOTE_BODY_SIZE + 1]) {
    size_t length = strnlen((const char *)note->bytes + 1, CV_NOTE_BODY_SIZE);
    for (size_t i = 0; i < length; i++)
        out[i] = isprint(note->bytes[1 + i]) ? (char)note->bytes[1 + i] : '?';
    out[length] = '\0';
}
