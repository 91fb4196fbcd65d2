/* Sends spans of a sealed file to a client: unsealed on a worker a batch at a time, and no faster
 * than the client reads. It belongs to the loop's thread. */
#ifndef CV_DAEMON_SERVICE_DOWNLOAD_H
#define CV_DAEMON_SERVICE_DOWNLOAD_H

#include "daemon/service/spans.h"
#include "daemon/service/visit.h"

/* A visit that downloads starts with this. Its kind sets the first four fields. */
typedef struct cv_download {
    cv_visit visit;
    const cv_holding *holding; /* in the visit's arena */
    cv_spans spans;
    bool is_upload; /* the file starts with the size of the first span, which is a graph */
    cv_status (*send)(cv_visit *visit, size_t span, ProtobufCBinaryData bytes);

    cv_unsealer *unsealer;
    cv_place read, sent;
    size_t end; /* the span after the last that is chosen */
    uint8_t *batch;
    size_t batch_size;
    bool is_started, is_stalled;
} cv_download;

/* For the kind's `advance`. Finishes the call after the last byte. */
cv_status cv_download_advance(cv_download *download);

/* For the kind's `release`. */
void cv_download_release(cv_visit *visit);

#endif
