/* The checks of a submission that need neither its graph nor the ledger. It reads the clients of
 * the config, so it belongs to the loop's thread. */
#ifndef CV_DAEMON_SERVICE_HEADER_H
#define CV_DAEMON_SERVICE_HEADER_H

#include "daemon/ledger/ledger.h"

enum { CV_MAX_PURPOSE_SIZE = 1024, CV_MAX_HOLD_SECONDS = 366 * 24 * 60 * 60 };

/* Refuses an untrusted header, which has a request, if it is malformed or not the client's to send.
 * Fills in the request's options and recipients, from `arena`. */
cv_status cv_header_settle(const cv_config *config, const cv_person *client,
                           Covey__V1__SubmitHeader *header, cv_arena *arena);

#endif
