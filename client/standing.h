/* Where a job stands, from a party's untrusted JobInfo, and who is told of it. Not thread-safe. */
#ifndef CV_CLIENT_STANDING_H
#define CV_CLIENT_STANDING_H

#include "base/id.h"
#include "client/blame.h"
#include "covey.h"

/* Each callback may be NULL. */
typedef struct cv_audience {
    covey_log *log;
    void *log_context;
    covey_progress *progress;
    void *progress_context;
    covey_advance *advance;
    void *advance_context;
    bool wants_profile;
} cv_audience;

/* A plain value. A zeroed one knows nothing. */
typedef struct cv_standing {
    covey_state state;
    bool is_next; /* it is queued, and waits for no other job */

    /* Such as "job 3f0c... awaits the consent of p1", or empty. */
    char obstacle[CV_MESSAGE_SIZE];
} cv_standing;

/* Fails, and sets `out_weight`, if the job has failed or the message is not about job `id`. */
cv_status cv_standing_read(const cv_member *speaker, const cv_id *id, const Covey__V1__JobInfo *job,
                           cv_standing *out, cv_weight *out_weight);

/* Whether it is done, or a hold in force. */
bool cv_standing_has_succeeded(const cv_standing *standing);

void cv_standing_tell(const cv_standing *standing, const cv_audience *audience);

#endif
