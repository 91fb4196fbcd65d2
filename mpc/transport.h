/* All that the protocols and the executor know of the network. */
#ifndef CV_MPC_TRANSPORT_H
#define CV_MPC_TRANSPORT_H

#include "base/status.h"

enum { CV_FRAME_HEAD_SIZE = 21 };

/* Carries one job's frames to each peer, privately, whole and in order. */
typedef struct cv_transport {
    /* Takes a copy of the frame and returns at once. It neither fails nor calls back: a link that
     * breaks is reported later, by cancelling the job. The body has at most CV_MAX_FRAME_BODY
     * bytes. What is outstanding is bounded by the job's own flow control. */
    void (*send)(void *self, unsigned peer, const uint8_t head[CV_FRAME_HEAD_SIZE],
                 const void *body, size_t body_size);
    void *self;
    size_t frame_overhead; /* bytes that it adds to each frame, for the job's count */
} cv_transport;

#endif
