/* Where monitors ask how a daemon is: /metrics and /healthz on the config's `metrics` address, if
 * it has one, and on the socket in its data folder. All of it belongs to the loop's thread. */
#ifndef CV_DAEMON_OPERATIONS_MONITOR_H
#define CV_DAEMON_OPERATIONS_MONITOR_H

#include "daemon/site.h"
#include "net/grpc/server.h"

typedef struct cv_monitor cv_monitor;

/* Needs the site's order. Close `*out` even on failure. */
cv_status cv_monitor_start(const cv_site *site, const cv_server *server, cv_monitor **out);

/* Before the server and the order. Accepts NULL. */
void cv_monitor_close(cv_monitor *monitor);

#endif
