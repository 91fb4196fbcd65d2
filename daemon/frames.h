/* What daemons put on their links. A frame with no head holds a PeerControl message. Any other is
 * a job's data, and its head is the receiver's tag for the attempt and then the job's own head.
 *
 * Sending belongs to the loop's thread. */
#ifndef CV_DAEMON_FRAMES_H
#define CV_DAEMON_FRAMES_H

#include "covey/v1/peer.pb-c.h"
#include "mpc/transport.h"
#include "net/links.h"
#include "proto/message.h"

/* Bytes that the link and the tag add to each of a job's frames. */
enum { CV_DATA_OVERHEAD = CV_LINK_HEADER_SIZE + sizeof(uint32_t) };

/* A PeerControl that holds `pointer` as its `field`. */
#define CV_CONTROL(CASE, field, pointer)                                                          \
    (&(Covey__V1__PeerControl){.base =                                                            \
                                   PROTOBUF_C_MESSAGE_INIT(&covey__v1__peer_control__descriptor), \
                               .kind_case = COVEY__V1__PEER_CONTROL__KIND_##CASE,                 \
                               .field = (pointer)})

/* Without the memory for it the link goes down, so a message is never lost unnoticed. */
void cv_control_send(cv_links *links, unsigned peer, const Covey__V1__PeerControl *control);

/* Reads the untrusted body of a frame with no head, and wipes it, since an offer is secret. */
cv_status cv_control_read(void *body, size_t size, cv_arena *arena, Covey__V1__PeerControl **out);

/* One run of a job. */
typedef struct cv_attempt {
    cv_id job;
    unsigned number;
} cv_attempt;

bool cv_attempt_equal(const cv_attempt *a, const cv_attempt *b);

/* The message borrows the id. */
Covey__V1__PeerAttempt cv_attempt_message(const cv_attempt *attempt);

/* Reads an untrusted message. Refuses NULL. */
cv_status cv_attempt_read(const Covey__V1__PeerAttempt *in, cv_attempt *out);

void cv_data_send(cv_links *links, unsigned peer, uint32_t tag,
                  const uint8_t head[CV_FRAME_HEAD_SIZE], const void *body, size_t body_size);

/* Takes an untrusted head apart. `out_head` points into it. */
cv_status cv_data_read(const uint8_t *head, size_t size, uint32_t *out_tag,
                       const uint8_t **out_head);

#endif
