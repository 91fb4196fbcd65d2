/* The frames of a peer link. For threads see net/tls.h.
 *
 *   frame = tag:u8 body-size:u32 head body
 *
 * A tag of up to CV_LINK_MAX_HEAD is the size of the head. The others are the link's own frames,
 * which have no head. */
#ifndef CV_NET_FRAME_H
#define CV_NET_FRAME_H

#include "net/links.h"
#include "net/stream.h"

enum {
    CV_TAG_HELLO = 0x80,
    CV_TAG_CHOSEN,
    CV_TAG_ALIVE,
    CV_TAG_CALL_BACK,
    CV_TAG_PING,
    CV_TAG_PONG,
    CV_TAG_FILLER,
};

enum { CV_FILLER_SIZE = 16 << 10 };

/* A frame that is being read. A zeroed one has nothing yet. The owner frees `body`. */
typedef struct cv_frame {
    uint8_t header[CV_LINK_HEADER_SIZE], head[CV_LINK_MAX_HEAD];
    uint8_t tag;
    uint32_t body_size;
    uint8_t *body; /* a cv_buffer, once the header is read */
    size_t filled; /* of header, head and body together */
} cv_frame;

/* Reads on, and returns true once the frame is whole. A bad header fails the stream. */
bool cv_frame_read(cv_frame *frame, cv_stream *stream);

void cv_frame_write(cv_stream *stream, uint8_t tag, const void *head, const void *body,
                    size_t body_size);

#endif
