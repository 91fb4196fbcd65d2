/* A whole daemon: its port, its links and its jobs, on one event loop. */
#ifndef CV_DAEMON_DAEMON_H
#define CV_DAEMON_DAEMON_H

#include "daemon/config.h"

/* Descriptors from the process that started the daemon, each -1 if there is none. */
typedef struct cv_inherited {
    int listener; /* a listening socket, used in place of the config's address */
    int lifeline; /* a pipe; the daemon stops when its other end is closed */
} cv_inherited;

/* Serves on the calling thread until SIGTERM, SIGINT or the end of the lifeline, then fails the
 * jobs that are left and frees everything. Fails only if it cannot start. */
cv_status cv_daemon_serve(const cv_config *config, cv_inherited inherited);

#endif
