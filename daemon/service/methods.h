/* The methods of covey.v1.Daemon, for the table in service.c. */
#ifndef CV_DAEMON_SERVICE_METHODS_H
#define CV_DAEMON_SERVICE_METHODS_H

#include "daemon/service/visit.h"

/* X(name in service.proto, stem of its kind), for each method that is a visit. */
#define CV_VISITS(X)           \
    X(Submit, submit)          \
    X(Wait, wait)              \
    X(Discard, discard)        \
    X(Declare, declare)        \
    X(ListValues, list_values) \
    X(ListJobs, list_jobs)     \
    X(ListGrants, list_grants) \
    X(ReadAudit, read_audit)   \
    X(Inspect, inspect)

#define CV_DECLARE_VISIT(name, stem) extern const cv_visit_kind cv_##stem##_visit;
CV_VISITS(CV_DECLARE_VISIT)

/* Whether a Submit call for this job is under way. */
bool cv_submit_is_open(const cv_service *service, const cv_id *job);

/* Whether the job of a Wait call has started, so that its end or its results are near. */
bool cv_wait_is_due(const cv_visit *visit);

/* A cv_method's `unary`. It waits for nothing, so it answers even while the disk is slow. */
cv_status cv_service_describe(void *service, const char *client, const uint8_t *request,
                              size_t size, cv_bytes *reply);

#endif
