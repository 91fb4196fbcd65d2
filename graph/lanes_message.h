/* The lanes of a job, as its request states them. */
#ifndef CV_GRAPH_LANES_MESSAGE_H
#define CV_GRAPH_LANES_MESSAGE_H

#include "covey/v1/job.pb-c.h"
#include "graph/lanes.h"

/* They borrow from the request, and have not been checked. */
static inline cv_lanes cv_lanes_of(const Covey__V1__JobRequest *request) {
    return (cv_lanes){request->lanes, request->laned, request->n_laned};
}

/* Checks them against the request's kind and its number of inputs. */
cv_status cv_lanes_check_request(const Covey__V1__JobRequest *request);

#endif
