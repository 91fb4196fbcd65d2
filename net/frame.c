#include "net/frame.h"

#include <string.h>

#include "base/buffer.h"

enum { MAX_CONTROL_BODY = 256 };

static size_t head_size(uint8_t tag) {
    return tag <= CV_LINK_MAX_HEAD ? tag : 0;
}

/* Fills the part that starts `start` bytes into the frame. Returns true once it is whole. */
static bool fill(cv_frame *frame, cv_stream *stream, size_t start, uint8_t *part, size_t size) {
    while (frame->filled < start + size) {
        size_t done = frame->filled - start;
        size_t got = cv_stream_read(stream, part + done, size - done);
        if (got == 0)
            return false;
        frame->filled += got;
    }
    return true;
}

static cv_status take_header(cv_frame *frame) {
    cv_cursor in = {frame->header, sizeof frame->header};
    CV_TRY(cv_read_u8(&in, &frame->tag));
    CV_TRY(cv_read_u32(&in, &frame->body_size));
    bool is_control = frame->tag >= CV_TAG_HELLO && frame->tag <= CV_TAG_FILLER;
    CV_REQUIRE(is_control || frame->tag <= CV_LINK_MAX_HEAD, CV_ERR_PEER,
               "it sent a frame with the unknown tag %u", frame->tag);
    unsigned limit = is_control ? MAX_CONTROL_BODY : CV_MAX_FRAME_BODY;
    if (frame->tag == CV_TAG_FILLER)
        limit = CV_FILLER_SIZE;
    CV_REQUIRE(frame->body_size <= limit, CV_ERR_PEER,
               "it sent a frame of %u bytes, above the limit of %u", frame->body_size, limit);
    frame->body = cv_buffer_new(frame->body_size);
    CV_REQUIRE_MEMORY(frame->body);
    return CV_OK;
}

bool cv_frame_read(cv_frame *frame, cv_stream *stream) {
    if (!fill(frame, stream, 0, frame->header, CV_LINK_HEADER_SIZE))
        return false;
    if (frame->body == NULL)
        cv_stream_fail(stream, take_header(frame));
    size_t head = head_size(frame->tag);
    return frame->body != NULL && fill(frame, stream, CV_LINK_HEADER_SIZE, frame->head, head) &&
           fill(frame, stream, CV_LINK_HEADER_SIZE + head, frame->body, frame->body_size);
}

void cv_frame_write(cv_stream *stream, uint8_t tag, const void *head, const void *body,
                    size_t body_size) {
    uint8_t header[CV_LINK_HEADER_SIZE] = {tag};
    memcpy(header + 1, &(uint32_t){(uint32_t)body_size}, sizeof(uint32_t));
    cv_stream_write(stream, header, sizeof header);
    cv_stream_write(stream, head, head_size(tag));
    cv_stream_write(stream, body, body_size);
}
