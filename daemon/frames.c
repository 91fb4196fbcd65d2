#include "daemon/frames.h"

#include <stdlib.h>
#include <string.h>

#include "base/cursor.h"
#include "crypto/random.h"

enum {
    DATA_HEAD_SIZE = sizeof(uint32_t) + CV_FRAME_HEAD_SIZE,
    MAX_CONTROL_SIZE = 1 << 20, /* a batch of ledger entries is the longest */
};

void cv_control_send(cv_links *links, unsigned peer, const Covey__V1__PeerControl *control) {
    uint8_t *body = malloc(covey__v1__peer_control__get_packed_size(control));
    if (body == NULL) {
        cv_links_drop(links, peer, "this daemon ran out of memory");
        return;
    }
    size_t size = covey__v1__peer_control__pack(control, body);
    cv_links_send(links, peer, "", 0, body, size);
    cv_wipe(body, size);
    free(body);
}

cv_status cv_control_read(void *body, size_t size, cv_arena *arena, Covey__V1__PeerControl **out) {
    CV_REQUIRE(size <= MAX_CONTROL_SIZE, CV_ERR_PEER, "a control message of %zu bytes", size);
    cv_status status =
        cv_message_unpack(&covey__v1__peer_control__descriptor, body, size, arena, out);
    cv_wipe(body, size);
    return status;
}

bool cv_attempt_equal(const cv_attempt *a, const cv_attempt *b) {
    return a->number == b->number && cv_id_equal(&a->job, &b->job);
}

Covey__V1__PeerAttempt cv_attempt_message(const cv_attempt *attempt) {
    Covey__V1__PeerAttempt out = COVEY__V1__PEER_ATTEMPT__INIT;
    out.job_id = cv_id_field(&attempt->job);
    out.number = attempt->number;
    return out;
}

cv_status cv_attempt_read(const Covey__V1__PeerAttempt *in, cv_attempt *out) {
    CV_REQUIRE(in != NULL, CV_ERR_PEER, "a message names no job");
    out->number = in->number;
    return cv_id_read(in->job_id, "job id", &out->job);
}

void cv_data_send(cv_links *links, unsigned peer, uint32_t tag,
                  const uint8_t head[CV_FRAME_HEAD_SIZE], const void *body, size_t body_size) {
    uint8_t tagged[DATA_HEAD_SIZE];
    memcpy(tagged, &tag, sizeof tag);
    memcpy(tagged + sizeof tag, head, CV_FRAME_HEAD_SIZE);
    cv_links_send(links, peer, tagged, sizeof tagged, body, body_size);
}

cv_status cv_data_read(const uint8_t *head, size_t size, uint32_t *out_tag,
                       const uint8_t **out_head) {
    CV_REQUIRE(size == DATA_HEAD_SIZE, CV_ERR_PEER, "a frame with a head of %zu bytes", size);
    cv_cursor in = {head, size};
    CV_TRY(cv_read_u32(&in, out_tag));
    return cv_read_span(&in, CV_FRAME_HEAD_SIZE, out_head);
}
