/* The jobs that a daemon holds, by id and by tag, and those that it held last. Not thread-safe.
 *
 * A tag names a slot and that slot's present use, so a data frame finds its job at once and a late
 * one finds none. */
#ifndef CV_DAEMON_ROSTER_H
#define CV_DAEMON_ROSTER_H

#include "daemon/failure.h"

enum { CV_JOB_ID_SIZE = 16, CV_REMEMBERED_JOBS = 4096 };

typedef struct cv_job_id {
    uint8_t bytes[CV_JOB_ID_SIZE];
} cv_job_id;

typedef struct cv_run cv_run;
typedef struct cv_roster cv_roster;

/* With `slots` from 1 to CV_MAX_JOBS. */
cv_status cv_roster_new(unsigned slots, cv_roster **out);

/* Accepts NULL. */
void cv_roster_free(cv_roster *roster);

/* Whether a job that is held or remembered has this id. */
bool cv_roster_knows(const cv_roster *roster, const cv_job_id *id);

/* Gives a job a slot, or fails with CV_ERR_LIMIT. A tag is never 0. */
cv_status cv_roster_admit(cv_roster *roster, const cv_job_id *id, cv_run *run, uint32_t *out_tag);

/* Frees the slot of an admitted job. */
void cv_roster_release(cv_roster *roster, uint32_t tag);

/* Each gives NULL if there is no such job. */
cv_run *cv_roster_find(const cv_roster *roster, const cv_job_id *id);
cv_run *cv_roster_find_tag(const cv_roster *roster, uint32_t tag);

/* Remembers that a job is over, and what a peer that comes to it late is to be told. The oldest
 * is forgotten. */
void cv_roster_remember(cv_roster *roster, const cv_job_id *id, const cv_failure *verdict);

/* Gives a remembered verdict, but once to each peer, so that asking cannot fill a link. */
bool cv_roster_take_verdict(cv_roster *roster, const cv_job_id *id, unsigned peer, cv_failure *out);

#endif
