/* Keeps one party's Wait call open, through that party's restarts. Not thread-safe. */
#ifndef CV_CLIENT_LOOKOUT_H
#define CV_CLIENT_LOOKOUT_H

#include "client/lines.h"
#include "client/receipt.h"

/* Set the first two and the receipt, and zero the rest. Times are those of cv_lines_now. */
typedef struct cv_lookout {
    cv_lines *lines;
    cv_blame *blame; /* where a failure goes; a loss is none */
    cv_receipt receipt;

    bool is_early; /* the job may not have been entered yet */
    bool is_over;  /* it has failed, or the receipt is complete */
    cv_call *call, *probe;
    uint64_t call_at, probe_at; /* when each is due; an open call was made then */
    unsigned broken_fetches;

    /* While the party is out of reach, or says that another is out of its reach. */
    uint64_t lost_at, cut_at; /* or 0 */
    char loss[CV_MESSAGE_SIZE];
} cv_lookout;

/* Makes the calls that are due, and returns when the next will be. Each event wakes the lines. */
uint64_t cv_lookout_tend(cv_lookout *lookout, uint64_t now);

/* Ends its calls and clears the receipt. Tending it starts it again. */
void cv_lookout_stop(cv_lookout *lookout);

#endif
