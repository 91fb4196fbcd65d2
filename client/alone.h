/* Runs a parcel under the plain protocol, in the calling thread, with no daemon. */
#ifndef CV_CLIENT_ALONE_H
#define CV_CLIENT_ALONE_H

#include "client/parcel.h"
#include "client/report.h"
#include "client/standing.h"

/* `out` starts zeroed, and the caller frees it even on failure. */
cv_status cv_run_alone(const cv_parcel *parcel, const cv_audience *audience, cv_report *out);

#endif
