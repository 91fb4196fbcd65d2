/* How a job that has not ended does so. */
#ifndef CV_DAEMON_LEDGER_ENDING_H
#define CV_DAEMON_LEDGER_ENDING_H

#include "daemon/ledger/docket.h"

cv_status cv_ending_done(cv_step *step, const cv_docket *job);

/* Fails it, and with it every job that reads what it promised or follows it in a bundle, and so on.
 * `origin` is the job where the printable `cause` arose. */
cv_status cv_ending_fail(cv_step *step, const cv_docket *job, const Covey__V1__Failure *cause,
                         const cv_id *origin);

/* The same, for a cause that follows from the ledger alone: `code` with the thread's message. */
cv_status cv_ending_refuse(cv_step *step, const cv_docket *job, cv_status code);

#endif
