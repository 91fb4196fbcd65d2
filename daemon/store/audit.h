/* A daemon's own audit log: records that are only ever added, each hashed with the one before.
 * What takes a database belongs to the loop's thread. */
#ifndef CV_DAEMON_STORE_AUDIT_H
#define CV_DAEMON_STORE_AUDIT_H

#include "covey/v1/service.pb-c.h"
#include "crypto/hash.h"
#include "daemon/store/database.h"

/* Makes the table if need be. */
cv_status cv_audit_prepare(cv_database *database);

typedef struct cv_audit_event {
    const char *actor, *event;
    uint64_t ledger_position; /* 0 for what happened at this party alone */
    cv_digest ledger_hash;
} cv_audit_event;

/* The text is made printable and cut to CV_MESSAGE_SIZE. It must hold nothing secret. */
cv_status cv_audit_add(cv_database *database, const cv_audit_event *event, const char *format, ...)
    CV_PRINTF(3, 4);

/* A restore leaves the first of these events, and the daemon adds the second once it has caught up.
 */
#define CV_EVENT_RESTORED "restored"
#define CV_EVENT_RECOVERED "recovered"

/* Whether the log stands between the two. */
cv_status cv_audit_is_recovering(cv_database *database, bool *out);

/* Fills in the records and `next` of one page. They live in `arena`. */
cv_status cv_audit_read(cv_database *database, uint64_t after, cv_arena *arena,
                        Covey__V1__ReadAuditResponse *out);

/* What a record's `hash` must be. Before the first record, `previous` is zeros. */
cv_digest cv_audit_hash(const cv_digest *previous, const Covey__V1__AuditRecord *record);

#endif
