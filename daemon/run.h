/* One job at this party, from its client's call to its last result. The client's events come from
 * service.c and the peers' from peers.c. All of it belongs to the loop's thread.
 *
 * A run frees itself some time after it is over, but never within the call that ended it. */
#ifndef CV_DAEMON_RUN_H
#define CV_DAEMON_RUN_H

#include <sys/queue.h>

#include "daemon/frames.h"
#include "daemon/reply.h"

/* What the runs of one daemon share. It outlives them. */
typedef struct cv_site {
    const cv_config *config;
    const char *party_names[CV_MAX_PARTIES];
    uv_loop_t *loop;
    cv_scheduler *scheduler;
    cv_links *links;
    cv_roster *roster;
    LIST_HEAD(, cv_run) runs;
} cv_site;

/* What a run waits for, in order. */
typedef enum cv_stage {
    CV_STAGE_HEADER,
    CV_STAGE_GRAPH,
    CV_STAGE_CHECK, /* a worker has the request */
    CV_STAGE_LINKS,
    CV_STAGE_INPUTS,
    CV_STAGE_OFFERS,
    CV_STAGE_EXECUTION,
    CV_STAGE_RESULTS, /* every party has confirmed, so the peers no longer matter */
} cv_stage;

struct cv_run {
    cv_site *site;
    LIST_ENTRY(cv_run) siblings;
    cv_stage stage;
    bool is_over;     /* the client and the peers have had their last word from it */
    bool is_busy;     /* its check or its job has yet to come back */
    uv_timer_t timer; /* limits the wait of its stage */

    bool has_id;
    cv_job_id id;
    char name[17]; /* the start of the id, for the log */
    uint32_t tag;  /* 0 while it has no slot */

    cv_request request;
    cv_reply reply;
    bool client_has_finished;
    cv_deferred after_check;
    cv_error check_error;

    bool peer_has_job[CV_MAX_PARTIES];
    bool peer_is_done[CV_MAX_PARTIES];
    cv_agreement agreement;
    cv_job *job; /* from CV_STAGE_INPUTS on */
};

cv_status cv_run_new(cv_site *site, const cv_member *client, cv_call *call, cv_run **out);

/* Gives a run its id and a slot. A failure for a used id does not touch the job that has it. */
cv_status cv_run_admit(cv_run *run, const cv_job_id *id);

/* Enters a stage, or gives the present one its whole time again. */
void cv_run_enter(cv_run *run, cv_stage stage);

/* Ends a run here, at the client and at every peer, unless it is over. */
void cv_run_abort(cv_run *run, const cv_failure *cause);

/* Call it with the outcome of each event. A failure aborts the run, as one that arose here.
 * Otherwise the run moves through as many stages as it has the means for. */
void cv_run_proceed(cv_run *run, cv_status status);

/* Sends one peer this party's notice, and its offer if it has made one. */
void cv_run_introduce(cv_run *run, unsigned peer);

/* Whether peers' messages and lost links still bear on it. */
bool cv_run_needs_peers(const cv_run *run);

#endif
