/* Why a job failed and at which party, and how that travels. Any thread may call. */
#ifndef CV_DAEMON_FAILURE_H
#define CV_DAEMON_FAILURE_H

#include "base/text.h"
#include "covey/v1/job.pb-c.h"
#include "daemon/config.h"

/* The message is printable. */
typedef struct cv_failure {
    unsigned party;
    cv_error error;
} cv_failure;

/* `status` with the thread's message, as it arose at this party. */
cv_failure cv_failure_here(const cv_config *config, cv_status status);

/* The result points into both arguments. */
Covey__V1__Failure cv_failure_encode(const cv_config *config, const cv_failure *failure);

/* Reads a peer's untrusted message. */
cv_status cv_failure_decode(const cv_config *config, const Covey__V1__Failure *in, cv_failure *out);

#endif
