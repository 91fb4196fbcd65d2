/* What daemons put on their links. A frame with no head holds a PeerControl message. Any other is
 * a job's data, and its head is the receiver's tag for the job and then the job's own head.
 *
 * Sending belongs to the loop's thread. */
#ifndef CV_DAEMON_FRAMES_H
#define CV_DAEMON_FRAMES_H

#include "daemon/agreement.h"
#include "daemon/roster.h"
#include "net/links.h"

/* Bytes that the link and the tag add to each of a job's frames. */
enum { CV_DATA_OVERHEAD = CV_LINK_HEADER_SIZE + sizeof(uint32_t) };

typedef enum cv_control_kind {
    CV_CONTROL_NOTICE,
    CV_CONTROL_OFFER,
    CV_CONTROL_ABORT,
    CV_CONTROL_DONE,
} cv_control_kind;

/* peer.proto says what each kind means. Whoever holds an offer wipes it. */
typedef struct cv_control {
    cv_control_kind kind;
    cv_job_id id;
    cv_offer offer;     /* of an offer */
    cv_failure failure; /* of an abort */
} cv_control;

void cv_control_send(cv_links *links, const cv_config *config, unsigned peer,
                     const cv_control *control);

/* Reads the untrusted body of a frame with no head, and wipes it. */
cv_status cv_control_read(const cv_config *config, void *body, size_t size, cv_control *out);

void cv_data_send(cv_links *links, unsigned peer, uint32_t tag,
                  const uint8_t head[CV_FRAME_HEAD_SIZE], const void *body, size_t body_size);

/* Takes an untrusted head apart. `out_head` points into it. */
cv_status cv_data_read(const uint8_t *head, size_t size, uint32_t *out_tag,
                       const uint8_t **out_head);

#endif
