/* One run of the config's hook, for one job. All of it belongs to the loop's thread.
 *
 * No shell sees the command, and what a client wrote reaches it only in its environment. It has no
 * input, shares only the daemon's standard error, and is killed, with its process group, once it
 * has taken timeouts.idle. */
#ifndef CV_DAEMON_SERVICE_HERALD_H
#define CV_DAEMON_SERVICE_HERALD_H

#include "daemon/site.h"

typedef struct cv_herald cv_herald;

/* `ended` is called once, with the thread's message on failure, and the herald is then gone. */
cv_status cv_herald_start(const cv_site *site, const cv_job_record *job,
                          void (*ended)(void *context, cv_status status), void *context,
                          cv_herald **out);

/* Kills the command. No callback follows. Accepts NULL. */
void cv_herald_abandon(cv_herald *herald);

#endif
