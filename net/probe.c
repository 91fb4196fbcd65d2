#include "net/probe.h"

#include <string.h>

enum {
    BARE_PINGS = 5,
    MAX_BURST = 4 << 20,
    LONG_ENOUGH_US = 200000,
    PERIOD_US = 10000000,
    MAX_QUEUED_PONGS = 4096,
};

static uint64_t microseconds_since(uint64_t then) {
    return CV_MAX((uv_hrtime() - then) / 1000, 1);
}

static void send_burst(cv_probe *probe, cv_stream *stream) {
    static const uint8_t filler[CV_FILLER_SIZE];
    probe->sent = uv_hrtime();
    probe->pings++;
    for (size_t size = 0; size < probe->burst; size += sizeof filler)
        cv_frame_write(stream, CV_TAG_FILLER, NULL, filler, sizeof filler);
    cv_frame_write(stream, CV_TAG_PING, NULL, &probe->sent, sizeof probe->sent);
    cv_stream_flush(stream);
}

void cv_probe_start(cv_probe *probe, cv_stream *stream) {
    if (probe->speed.is_measuring ||
        (probe->began != 0 && microseconds_since(probe->began) < PERIOD_US))
        return;
    *probe = (cv_probe){
        .speed.is_measuring = true, .began = uv_hrtime(), .queued_pongs = probe->queued_pongs};
    send_burst(probe, stream);
}

static void take_pong(cv_probe *probe, cv_stream *stream) {
    cv_link_speed *speed = &probe->speed;
    uint64_t took = microseconds_since(probe->sent);
    if (probe->burst == 0) {
        speed->round_trip_us = probe->pings == 1 ? took : CV_MIN(speed->round_trip_us, took);
        probe->burst = probe->pings == BARE_PINGS ? CV_FILLER_SIZE : 0;
    } else {
        uint64_t extra = took > speed->round_trip_us ? took - speed->round_trip_us : took;
        speed->bytes_a_second = probe->burst * UINT64_C(1000000) / extra;
        speed->is_measuring = extra < LONG_ENOUGH_US && probe->burst < MAX_BURST;
        probe->burst *= 2;
    }
    if (speed->is_measuring)
        send_burst(probe, stream);
}

cv_status cv_probe_take(cv_probe *probe, cv_stream *stream, const cv_frame *frame) {
    if (frame->tag == CV_TAG_FILLER)
        return CV_OK;
    CV_REQUIRE(frame->body_size == sizeof probe->sent, CV_ERR_PEER, "its ping has the wrong size");
    if (frame->tag == CV_TAG_PONG) {
        CV_REQUIRE(probe->speed.is_measuring &&
                       memcmp(frame->body, &probe->sent, sizeof probe->sent) == 0,
                   CV_ERR_PEER, "it answered a ping that we did not send");
        take_pong(probe, stream);
        return CV_OK;
    }
    probe->queued_pongs = cv_stream_backlog(stream) > 0 ? probe->queued_pongs + 1 : 0;
    CV_REQUIRE(probe->queued_pongs < MAX_QUEUED_PONGS, CV_ERR_PEER,
               "it does not read the answers to its pings");
    cv_frame_write(stream, CV_TAG_PONG, NULL, frame->body, frame->body_size);
    cv_stream_flush(stream);
    return CV_OK;
}
