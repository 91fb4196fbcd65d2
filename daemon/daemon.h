/* A whole daemon: its port, its links and its jobs, on one event loop. */
#ifndef CV_DAEMON_DAEMON_H
#define CV_DAEMON_DAEMON_H

#include "daemon/config.h"

/* Serves on the calling thread until SIGTERM or SIGINT, or until the other end of the pipe
 * `lifeline` is closed (-1 for none). Then it leaves its jobs to be run again, and frees
 * everything. Fails only if it cannot start. */
cv_status cv_daemon_serve(const cv_config *config, int lifeline);

#endif
