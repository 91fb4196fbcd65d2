/* What the links bring: data for running jobs, control messages, and the loss of a party. */
#ifndef CV_DAEMON_PEERS_H
#define CV_DAEMON_PEERS_H

#include "daemon/run.h"

/* Sets the site's links, and hands their events to its runs. */
cv_status cv_peers_start(cv_tls *tls, cv_site *site);

#endif
