/* The socket in a daemon's data folder through which its own machine asks how it is. It needs no
 * port and no client's key; the folder's mode says who may ask. */
#ifndef CV_DAEMON_OPERATIONS_PROBE_H
#define CV_DAEMON_OPERATIONS_PROBE_H

#include "daemon/config.h"

/* For the daemon that has the folder open: a bound socket, in place of any that was left behind. */
cv_status cv_probe_bind(const char *folder, int *out_socket);
void cv_probe_remove(const char *folder);

/* coveyd --health: succeeds if the daemon with this config runs and can take a job. Otherwise it is
 * CV_ERR_IO with the cause, or CV_ERR_INPUT if the config has no data folder. Blocks for some
 * seconds at most. */
cv_status cv_probe_health(const cv_config *config);

#endif
