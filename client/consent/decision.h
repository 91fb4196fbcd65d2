/* Approving and denying jobs, for the caller's organisation. Not thread-safe. */
#ifndef CV_CLIENT_CONSENT_DECISION_H
#define CV_CLIENT_CONSENT_DECISION_H

#include "client/consent/inquiry.h"

/* The approval of a bundle's last job if `organisation` has a say in it, and of each earlier one
 * that awaits it. That may be none. It lives in `arena`. Refuses terms of another ledger. */
cv_status cv_approval_make(cv_proposals bundle, const char *organisation,
                           ProtobufCBinaryData ledger_id, cv_arena *arena,
                           Covey__V1__Approval **out);

/* Refuses a caller that does not speak for its organisation. `deed` is such as "approve". */
cv_status cv_require_approver(const cv_inquiry *inquiry, const char *deed);

/* Fails with CV_ERR_PEER unless every party that answers has the same terms for the job. */
cv_status cv_check_terms_everywhere(cv_inquiry *inquiry, const cv_proposal *job);

/* Checks, without signing, that there is something to approve in a bundle or that it has been, and
 * that every party that answers has the same terms. */
cv_status cv_approval_prepare(cv_inquiry *inquiry, cv_proposals bundle, Covey__V1__Approval **out);

/* Signs and enters a prepared approval, and says what it covered and who is still awaited. */
cv_status cv_approve(cv_inquiry *inquiry, cv_proposals bundle, Covey__V1__Approval *approval,
                     cv_page *page);

/* Denies the bundle's last job and each earlier one that awaits the organisation. */
cv_status cv_deny(cv_inquiry *inquiry, cv_proposals bundle, const char *reason, cv_page *page);

#endif
