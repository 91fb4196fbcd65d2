/* From pending to queued. A job gets its number once nobody's consent is missing and the job before
 * it in its bundle has one. Every version in its terms must then be the head of its name. */
#ifndef CV_DAEMON_LEDGER_ORDERING_H
#define CV_DAEMON_LEDGER_ORDERING_H

#include "daemon/ledger/backing.h"
#include "daemon/ledger/claims.h"

typedef struct cv_prospect {
    cv_claims claims;
    cv_backing backing;
    bool is_ready;
} cv_prospect;

/* Where a pending job stands, or a rule's refusal of it. Writes nothing. */
cv_status cv_ordering_weigh(cv_step *step, const cv_docket *job, cv_prospect *out);

/* Records that, and numbers the job if it is ready. */
cv_status cv_ordering_act(cv_step *step, cv_docket *job, const cv_prospect *prospect);

/* Looks at each job that is due, oldest first, until none is. */
cv_status cv_ordering_settle(cv_step *step);

#endif
