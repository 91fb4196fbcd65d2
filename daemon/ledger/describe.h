/* A job as clients see it. */
#ifndef CV_DAEMON_LEDGER_DESCRIBE_H
#define CV_DAEMON_LEDGER_DESCRIBE_H

#include "daemon/ledger/step.h"

/* It takes under 2.5 MiB: 1 for the terms, 1 for what it erases, and the rest is bounded by counts.
 * The step's time says which grants have expired. */
cv_status cv_describe_docket(cv_step *step, uint64_t serial, Covey__V1__JobInfo **out);

#endif
