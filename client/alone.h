/* Runs a parcel under the plain protocol, in the calling thread, with no daemon. */
#ifndef CV_CLIENT_ALONE_H
#define CV_CLIENT_ALONE_H

#include "client/parcel.h"
#include "executor/job.h"

/* Fills the pieces of the parcel's results. */
cv_status cv_run_alone(cv_parcel *parcel, cv_job_stats *out);

#endif
