/* Measures a live link. Only net/links.c includes this.
 *
 * A few pings give the round trip. Then come bursts of filler, each with a ping behind it and
 * twice as large as the last, until one takes 0.2 s longer than a bare ping or has 4 MiB. Only one
 * burst is ever under way, so a job's frame waits for at most one. */
#ifndef CV_NET_PROBE_H
#define CV_NET_PROBE_H

#include "net/frame.h"

/* A zeroed one has measured nothing. */
typedef struct cv_probe {
    cv_link_speed speed;
    uint64_t began, sent; /* on uv_hrtime's clock; a ping carries the second */
    unsigned pings;
    size_t burst;
    unsigned queued_pongs; /* since the stream's backlog was last seen empty */
} cv_probe;

void cv_probe_start(cv_probe *probe, cv_stream *stream);

/* Takes a ping, a pong or filler. */
cv_status cv_probe_take(cv_probe *probe, cv_stream *stream, const cv_frame *frame);

#endif
