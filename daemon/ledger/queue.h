/* Who waits for whom. Each name has a line of the ordered jobs that use it, by their numbers. A use
 * is blocked until it is the first, or it and all before it only read or hold. A job may start once
 * none of its uses is blocked and the job before it in its bundle is done. */
#ifndef CV_DAEMON_LEDGER_QUEUE_H
#define CV_DAEMON_LEDGER_QUEUE_H

#include "daemon/ledger/docket.h"

typedef enum cv_use_action {
    CV_USE_READ,
    CV_USE_HOLD,
    CV_USE_STORE,
    CV_USE_ERASE,
    CV_USE_SWEEP, /* erases a descendant if it finds one, though the head is none */
} cv_use_action;

/* For a pending job. `bound` is the serial of the version in its terms, or 0. A second use of one
 * name replaces the action. */
cv_status cv_queue_add_use(cv_step *step, uint64_t job, const char *name, cv_use_action action,
                           uint64_t bound);

/* `later` fails if `earlier`, which has not ended, does. In a bundle it also waits for it. */
cv_status cv_queue_add_dependant(cv_step *step, uint64_t earlier, uint64_t later, bool is_bundle);

/* Gives a pending job the next number. */
cv_status cv_queue_enter(cv_step *step, cv_docket *job);

/* Takes a job that has ended out of the graph. */
cv_status cv_queue_leave(cv_step *step, uint64_t job, bool is_done);

/* Each makes pending jobs due, to be looked at again before the entry ends: one job, or those that
 * would write a name or are bound to one version of it. */
cv_status cv_queue_wake(cv_step *step, uint64_t job);
cv_status cv_queue_wake_writers(cv_step *step, const char *name);
cv_status cv_queue_wake_bound(cv_step *step, const char *name, uint64_t version);

#endif
