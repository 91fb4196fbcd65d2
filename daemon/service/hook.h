/* Runs the config's hook for each new job that awaits this organisation's consent. All of it
 * belongs to the loop's thread. */
#ifndef CV_DAEMON_SERVICE_HOOK_H
#define CV_DAEMON_SERVICE_HOOK_H

#include "daemon/site.h"

typedef struct cv_hook cv_hook;

/* Needs the site's order, which it watches. */
cv_status cv_hook_start(cv_site *site, cv_hook **out);

/* Before the order. Ends the commands that still run. Accepts NULL. */
void cv_hook_close(cv_hook *hook);

#endif
