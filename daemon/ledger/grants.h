/* Standing consent: which jobs a grant covers, and how many uses it has left. */
#ifndef CV_DAEMON_LEDGER_GRANTS_H
#define CV_DAEMON_LEDGER_GRANTS_H

#include "daemon/ledger/docket.h"

typedef struct cv_grant_row {
    uint64_t position; /* of its statement */
    cv_id id;
    const char *organisation, *signer; /* the sequencer's word */
    uint64_t spent;
    bool is_revoked;
    Covey__V1__Grant *message;
} cv_grant_row;

typedef struct cv_grant_rows {
    cv_grant_row *at;
    size_t count;
} cv_grant_rows;

/* What cv_grants_select expects of a query. */
#define CV_GRANT_COLUMNS "position, id, organisation, signer, spent, is_revoked, message"
cv_status cv_grants_select(cv_step *step, cv_sql sql, cv_grant_rows *out);

/* A rule refuses an unknown id. */
cv_status cv_grants_require(cv_step *step, const cv_id *id, cv_grant_row *out);

/* NULL if the job is of exactly the form that the grant covers. Otherwise what the grant is for
 * instead, such as "other options". */
const char *cv_grants_mismatch(const Covey__V1__Grant *grant, const cv_docket *job);

/* The uses that a job spends: one, or one for each lane. */
uint64_t cv_grants_price(const cv_docket *job);

/* Why the grant cannot give so many `uses`, which may be 0, such as "revoked". NULL if it can. */
const char *cv_grants_lapse(const cv_grant_row *grant, uint64_t now, uint64_t uses);

/* The organisation's newest grant that covers the job and has not lapsed, or NULL. */
cv_status cv_grants_find_for(cv_step *step, const cv_docket *job, const char *organisation,
                             cv_grant_row **out);

/* Its rules refuse a grant that could serve no job. */
cv_status cv_grants_check(cv_step *step, const Covey__V1__Grant *grant, const char *organisation);

/* Each makes the pending jobs that it bears on due. */
cv_status cv_grants_add(cv_step *step, const cv_id *id, const cv_person *signer,
                        const Covey__V1__Grant *grant);
cv_status cv_grants_revoke(cv_step *step, const cv_grant_row *grant);
cv_status cv_grants_spend(cv_step *step, const cv_id *id, const cv_docket *job);

#endif
