/* Runs a parcel at all parties at once, on an event loop of its own in the calling thread. */
#ifndef CV_CLIENT_SUBMIT_H
#define CV_CLIENT_SUBMIT_H

#include "client/parcel.h"
#include "executor/job.h"

/* Fills the pieces of the parcel's results, or fails with the one cause that explains most. No
 * input leaves until every party has accepted the job. The seconds and rounds in `out` are the
 * parties' greatest, the bytes their sum. */
cv_status cv_submit(cv_parcel *parcel, const cv_identity *identity, cv_job_stats *out);

#endif
