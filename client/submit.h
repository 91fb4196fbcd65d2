/* Hands a parcel to all parties at once, in the calling thread. */
#ifndef CV_CLIENT_SUBMIT_H
#define CV_CLIENT_SUBMIT_H

#include "client/parcel.h"
#include "client/watch.h"

/* What is known of a submission, whether it succeeded or not. */
typedef struct cv_submitted {
    bool may_exist; /* a party has entered the job, or all were told to */
    cv_standing standing;
} cv_submitted;

/* Returns once the parties have entered the job, or fails with the one cause that explains most.
 * No input leaves until every party has accepted the job, and none is told to enter it until all
 * have staged it. At that moment it opens `watch`, unless that is NULL. The lines are entered. */
cv_status cv_submit(cv_lines *lines, const cv_parcel *parcel, cv_watch *watch, cv_submitted *out);

#endif
