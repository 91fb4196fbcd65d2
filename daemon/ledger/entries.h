/* What each kind of untrusted entry does, inside its transaction. */
#ifndef CV_DAEMON_LEDGER_ENTRIES_H
#define CV_DAEMON_LEDGER_ENTRIES_H

#include "daemon/ledger/step.h"

/* Makes the failure of a check on an entry's form the sequencer's fault. */
static inline cv_status cv_entry_fault(cv_status status) {
    return status == CV_OK || status == CV_ERR_MEMORY ? status : CV_ERR_PEER;
}

cv_status cv_entry_submission(cv_step *step, const Covey__V1__LedgerSubmission *submission);
cv_status cv_entry_declaration(cv_step *step, const Covey__V1__LedgerDeclaration *declaration);
cv_status cv_entry_start(cv_step *step, const Covey__V1__LedgerAttempt *attempt);
cv_status cv_entry_commit(cv_step *step, const Covey__V1__LedgerAttempt *attempt);
cv_status cv_entry_retry(cv_step *step, const Covey__V1__LedgerAttempt *attempt);
cv_status cv_entry_fail(cv_step *step, const Covey__V1__LedgerAttempt *attempt);
cv_status cv_entry_expiry(cv_step *step, const Covey__V1__LedgerAttempt *attempt);

#endif
