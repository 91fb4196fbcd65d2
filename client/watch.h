/* Follows a job at all parties until it ends, and fetches its results, in the calling thread.
 * Every function needs the cluster's lines to be entered. */
#ifndef CV_CLIENT_WATCH_H
#define CV_CLIENT_WATCH_H

#include "client/cluster.h"
#include "client/report.h"
#include "client/standing.h"

typedef struct cv_watch cv_watch;

/* What it points to outlives the watch. */
typedef struct cv_watch_setup {
    covey_cluster *cluster;
    const char *client; /* this one's name */
    cv_id id;
    const cv_audience *audience;
    bool is_patient; /* it waits for a lost party as long as for the job */

    /* If this client wrote the job, or NULL. Knowing a program's results saves a round trip. */
    const cv_draft *draft;

    cv_report *report; /* starts empty, and is the caller's to free even on failure */
} cv_watch_setup;

cv_status cv_watch_new(const cv_watch_setup *setup, cv_watch **out);

/* Starts to watch a job that is about to be entered. */
void cv_watch_open(cv_watch *watch);

/* Fills the report, or fails with the one cause that explains most. Negative `seconds` set no
 * limit. `out_goes_on` says that it was only the waiting that failed. */
cv_status cv_watch_run(cv_watch *watch, double seconds, bool *out_goes_on);

covey_state cv_watch_state(const cv_watch *watch);

/* Accepts NULL. */
void cv_watch_free(cv_watch *watch);

#endif
