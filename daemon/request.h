/* What a client asks for in one Run call, checked piece by piece as it comes. All of it is
 * untrusted. One thread uses a request at a time. */
#ifndef CV_DAEMON_REQUEST_H
#define CV_DAEMON_REQUEST_H

#include "base/bytes.h"
#include "covey/v1/service.pb-c.h"
#include "daemon/config.h"

/* Starts zeroed but for `config` and `client`, which it borrows. */
typedef struct cv_request {
    const cv_config *config;
    const cv_member *client;

    cv_job_options options;
    cv_visibility *visibilities;
    size_t input_count;

    size_t graph_size;
    cv_bytes encoded_graph;
    cv_graph *graph;

    size_t input;          /* the one now arriving, or input_count after the last */
    size_t filled, hashed; /* bytes of it */
    cv_hash hash;          /* of all that every party must be sent alike */
} cv_request;

void cv_request_free(cv_request *request);

/* The steps, in their order. After a failure only cv_request_free may be called. */

cv_status cv_request_read_header(cv_request *request, const Covey__V1__RunHeader *header);

cv_status cv_request_add_graph(cv_request *request, ProtobufCBinaryData chunk);
bool cv_request_has_graph(const cv_request *request);

/* Decodes and verifies the graph, and refuses a job that this daemon cannot or will not run. It
 * takes long for a large graph. */
cv_status cv_request_check(cv_request *request);

/* Copies a chunk into the job's input. Call it only while inputs are missing. */
cv_status cv_request_add_input(cv_request *request, cv_job *job,
                               const Covey__V1__TensorChunk *chunk);
bool cv_request_has_inputs(const cv_request *request);

/* Of the cluster, client, graph, options, visibilities and public inputs. Call it once. */
cv_digest cv_request_digest(cv_request *request);

#endif
