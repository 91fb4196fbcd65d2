/* The gRPC service covey.v1.Daemon. */
#ifndef CV_DAEMON_SERVICE_H
#define CV_DAEMON_SERVICE_H

#include "daemon/run.h"
#include "net/grpc/server.h"

/* Makes a server whose Run calls become runs of `site`. */
cv_status cv_service_start(cv_tls *tls, cv_site *site, cv_server **out);

#endif
