/* SIGHUP: reads the config and the cluster file again. It belongs to the loop's thread. */
#ifndef CV_DAEMON_OPERATIONS_RELOAD_H
#define CV_DAEMON_OPERATIONS_RELOAD_H

#include "daemon/site.h"
#include "net/listener.h"

/* Changes who is admitted, the approvers, the hook and the log level in `config`, which is the
 * site's, and sends away whoever is no longer listed. It does all of that or none, and logs which.
 * Blocks to read the files. */
void cv_reload(cv_site *site, cv_config *config, cv_listener *listener);

#endif
