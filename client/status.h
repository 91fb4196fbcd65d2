/* Between covey's own statuses and the few that include/covey.h promises. Any thread may call. */
#ifndef CV_CLIENT_STATUS_H
#define CV_CLIENT_STATUS_H

#include "base/status.h"
#include "covey.h"

covey_status cv_status_export(cv_status status);

/* A status that exports as `status`, so that CV_TRY can take the public functions. */
cv_status cv_status_import(covey_status status);

#endif
