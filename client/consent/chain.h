/* The checking of a party's audit log, record by record. Not thread-safe. */
#ifndef CV_CLIENT_CONSENT_CHAIN_H
#define CV_CLIENT_CONSENT_CHAIN_H

#include "client/consent/page.h"
#include "covey/v1/service.pb-c.h"
#include "crypto/hash.h"

/* Starts zeroed but for `expected`. */
typedef struct cv_chain {
    const cv_digest *expected; /* a head that was written down, or NULL */
    uint64_t expected_at;      /* the record that has it, or 0 */

    uint64_t length; /* of the part that holds */
    cv_digest head;  /* of that part */
    bool is_broken;  /* at the record after it */
    cv_bytes marks;  /* the ledger entries that its records name, by position */
} cv_chain;

/* Takes the log's next untrusted record. Fails only for want of memory. */
cv_status cv_chain_add(cv_chain *chain, const Covey__V1__AuditRecord *record);

/* Fails with CV_ERR_DAMAGED if the chain is broken or lacks the expected head. */
cv_status cv_chain_verify(const cv_chain *chain);

/* Counts the ledger entries that both logs name. Fails with CV_ERR_DAMAGED at the first for which
 * they have different hashes. */
cv_status cv_chain_compare(const cv_chain *a, const cv_chain *b, uint64_t *out_common);

void cv_chain_free(cv_chain *chain);

void cv_add_audit_record(cv_page *page, const Covey__V1__AuditRecord *record);

#endif
