#include "graph/lanes_message.h"

cv_status cv_lanes_check_request(const Covey__V1__JobRequest *request) {
    bool has_lanes = request->lanes > 0 || request->n_laned > 0;
    CV_REQUIRE(!has_lanes || request->kind == COVEY__V1__JOB_REQUEST__KIND__KIND_COMPUTE,
               CV_ERR_INPUT, "only a job that runs a program has lanes");
    return cv_lanes_check(cv_lanes_of(request), request->n_inputs);
}
