/* Whether a daemon can take a job now, and the gRPC service that says so (grpc.health.v1.Health).
 * All of it belongs to the loop's thread. */
#ifndef CV_DAEMON_OPERATIONS_HEALTH_H
#define CV_DAEMON_OPERATIONS_HEALTH_H

#include "daemon/site.h"
#include "net/grpc/server.h"

#define CV_HEALTH_CHECK_PATH "/grpc.health.v1.Health/Check"
#define CV_HEALTH_WATCH_PATH "/grpc.health.v1.Health/Watch"

/* Fails, with the cause, if this party drains or any peer is not ready. */
cv_status cv_health_require(const cv_site *site);

typedef struct cv_health cv_health;

/* Needs the site's order, which it watches. */
cv_status cv_health_start(cv_site *site, cv_health **out);

/* Ends its calls. Before the server and the order. Accepts NULL. */
void cv_health_close(cv_health *health);

/* The `open` of the two methods, and the events of both. */
cv_status cv_health_open_check(cv_health *health, cv_call *call, void **out_context);
cv_status cv_health_open_watch(cv_health *health, cv_call *call, void **out_context);
cv_call_events cv_health_events(void);

#endif
