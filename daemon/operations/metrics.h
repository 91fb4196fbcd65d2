/* A daemon's state in Prometheus's text format. Every label is a constant or a party's name, and no
 * number depends on a secret. It belongs to the loop's thread. */
#ifndef CV_DAEMON_OPERATIONS_METRICS_H
#define CV_DAEMON_OPERATIONS_METRICS_H

#include "daemon/site.h"
#include "net/grpc/server.h"

cv_status cv_metrics_write(const cv_site *site, const cv_server *server, cv_bytes *out);

#endif
