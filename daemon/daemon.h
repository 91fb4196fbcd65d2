/* A whole daemon: its port, its links and its jobs, on one event loop. */
#ifndef CV_DAEMON_DAEMON_H
#define CV_DAEMON_DAEMON_H

#include "daemon/config.h"

/* Serves on the calling thread until SIGTERM has drained it, or until SIGINT or the closing of the
 * other end of the pipe `lifeline` (-1 for none). Then it cuts off the jobs that are left and frees
 * everything. SIGHUP changes `config`. Fails only if it cannot start. */
cv_status cv_daemon_serve(cv_config *config, int lifeline);

#endif
