/* The Doctor service, which `covey doctor` calls. All of it belongs to the loop's thread. */
#ifndef CV_DAEMON_OPERATIONS_DIAGNOSIS_H
#define CV_DAEMON_OPERATIONS_DIAGNOSIS_H

#include "base/arena.h"
#include "covey/v1/doctor.pb-c.h"
#include "net/listener.h"

#define CV_DIAGNOSE_PATH "/covey.v1.Doctor/Diagnose"

typedef struct cv_diagnosis cv_diagnosis;

/* The message lives in `arena`. */
typedef cv_status cv_describe_ledger(void *context, cv_arena *arena, Covey__V1__LedgerState **out);

cv_status cv_diagnosis_start(cv_tls *tls, cv_links *links, cv_listener *listener,
                             cv_describe_ledger *describe, void *context, cv_diagnosis **out);

/* After the listener, and before the links. Accepts NULL. */
void cv_diagnosis_close(cv_diagnosis *diagnosis);

#endif
