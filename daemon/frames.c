#include "daemon/frames.h"

#include <stdlib.h>
#include <string.h>

#include "base/cursor.h"
#include "covey/v1/peer.pb-c.h"
#include "crypto/random.h"

enum {
    DATA_HEAD_SIZE = sizeof(uint32_t) + CV_FRAME_HEAD_SIZE,
    MAX_CONTROL_SIZE = CV_MESSAGE_SIZE + CV_NAME_SIZE + 256, /* an abort is the longest */
};

static ProtobufCBinaryData field_of(const void *data, size_t size) {
    return (ProtobufCBinaryData){.len = size, .data = (uint8_t *)data};
}

static Covey__V1__PeerOffer encode_offer(const cv_offer *offer) {
    Covey__V1__PeerOffer out = COVEY__V1__PEER_OFFER__INIT;
    out.digest = field_of(&offer->digest, sizeof offer->digest);
    out.pair_nonce = field_of(&offer->pair_nonce, sizeof offer->pair_nonce);
    out.common_nonce = field_of(&offer->common_nonce, sizeof offer->common_nonce);
    out.window = offer->window;
    out.tag = offer->tag;
    return out;
}

static size_t pack_control(const cv_config *config, const cv_control *control, uint8_t *out) {
    Covey__V1__PeerControl message = COVEY__V1__PEER_CONTROL__INIT;
    Covey__V1__PeerNotice notice = COVEY__V1__PEER_NOTICE__INIT;
    Covey__V1__PeerDone done = COVEY__V1__PEER_DONE__INIT;
    Covey__V1__PeerOffer offer = encode_offer(&control->offer);
    Covey__V1__Failure failure = cv_failure_encode(config, &control->failure);
    message.job_id = field_of(&control->id, sizeof control->id);
    switch (control->kind) {
    case CV_CONTROL_NOTICE:
        message.kind_case = COVEY__V1__PEER_CONTROL__KIND_NOTICE;
        message.notice = &notice;
        break;
    case CV_CONTROL_OFFER:
        message.kind_case = COVEY__V1__PEER_CONTROL__KIND_OFFER;
        message.offer = &offer;
        break;
    case CV_CONTROL_ABORT:
        message.kind_case = COVEY__V1__PEER_CONTROL__KIND_ABORT;
        message.abort = &failure;
        break;
    case CV_CONTROL_DONE:
        message.kind_case = COVEY__V1__PEER_CONTROL__KIND_DONE;
        message.done = &done;
        break;
    }
    return covey__v1__peer_control__pack(&message, out);
}

void cv_control_send(cv_links *links, const cv_config *config, unsigned peer,
                     const cv_control *control) {
    uint8_t body[MAX_CONTROL_SIZE];
    size_t size = pack_control(config, control, body);
    cv_links_send(links, peer, "", 0, body, size);
    cv_wipe(body, size);
}

/* Copies a field of a fixed size, and wipes it. */
static bool take_field(ProtobufCBinaryData field, void *out, size_t size) {
    if (field.len != size)
        return false;
    memcpy(out, field.data, size);
    cv_wipe(field.data, size);
    return true;
}

static cv_status decode_offer(const Covey__V1__PeerOffer *in, cv_offer *out) {
    bool is_whole = take_field(in->pair_nonce, &out->pair_nonce, sizeof out->pair_nonce) &&
                    take_field(in->common_nonce, &out->common_nonce, sizeof out->common_nonce) &&
                    take_field(in->digest, &out->digest, sizeof out->digest);
    CV_REQUIRE(is_whole && in->window > 0, CV_ERR_PEER, "a malformed offer");
    out->window = in->window;
    out->tag = in->tag;
    return CV_OK;
}

static cv_status decode_control(const cv_config *config, const Covey__V1__PeerControl *in,
                                cv_control *out) {
    CV_REQUIRE(take_field(in->job_id, &out->id, sizeof out->id), CV_ERR_PEER, "a malformed job id");
    switch (in->kind_case) {
    case COVEY__V1__PEER_CONTROL__KIND_NOTICE:
        out->kind = CV_CONTROL_NOTICE;
        return CV_OK;
    case COVEY__V1__PEER_CONTROL__KIND_OFFER:
        out->kind = CV_CONTROL_OFFER;
        return decode_offer(in->offer, &out->offer);
    case COVEY__V1__PEER_CONTROL__KIND_ABORT:
        out->kind = CV_CONTROL_ABORT;
        return cv_failure_decode(config, in->abort, &out->failure);
    case COVEY__V1__PEER_CONTROL__KIND_DONE:
        out->kind = CV_CONTROL_DONE;
        return CV_OK;
    default:
        return CV_FAIL(CV_ERR_PEER, "a control message of an unknown kind");
    }
}

cv_status cv_control_read(const cv_config *config, void *body, size_t size, cv_control *out) {
    CV_REQUIRE(size <= MAX_CONTROL_SIZE, CV_ERR_PEER, "a control message of %zu bytes", size);
    Covey__V1__PeerControl *message = covey__v1__peer_control__unpack(NULL, size, body);
    cv_wipe(body, size);
    CV_REQUIRE(message != NULL, CV_ERR_PEER, "a malformed control message");
    cv_status status = decode_control(config, message, out);
    covey__v1__peer_control__free_unpacked(message, NULL);
    return status;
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
