/* What a daemon sends its client in one Run call. Belongs to the loop's thread. */
#ifndef CV_DAEMON_REPLY_H
#define CV_DAEMON_REPLY_H

#include "daemon/failure.h"
#include "daemon/request.h"
#include "net/grpc/call.h"

/* Starts zeroed but for `call` and `request`, which it borrows. */
typedef struct cv_reply {
    cv_call *call; /* NULL once the call is over */
    const cv_request *request;
    uint64_t missed_lines;
    size_t result, sent; /* the result now leaving, and bytes of it */
} cv_reply;

/* For a request that has passed its check. */
cv_status cv_reply_accept(cv_reply *reply);

/* Sends a line, or counts it as missed if the client is behind. */
void cv_reply_log(cv_reply *reply, const char *line);

/* Sends results while the client keeps up. After the last it sends the stats and ends the call. */
cv_status cv_reply_results(cv_reply *reply, const cv_job *job);

/* Ends the call, unless it is over. */
void cv_reply_fail(cv_reply *reply, const cv_failure *failure);

#endif
