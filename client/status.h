/* Between covey's own statuses and the few that include/covey.h promises. Any thread may call. */
#ifndef CV_CLIENT_STATUS_H
#define CV_CLIENT_STATUS_H

#include "base/status.h"
#include "covey.h"

covey_status cv_status_export(cv_status status);

/* The same for a function of client/caller.h, whose CV_ERR_IO is no fault of this machine. */
covey_status cv_status_export_remote(cv_status status);

/* A status that exports as `status`, so that CV_TRY can take the public functions. An unfinished
 * wait becomes a failure of the job. */
cv_status cv_status_import(covey_status status);

#endif
