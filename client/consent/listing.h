/* Stored values and jobs as tables, and as a drawing. */
#ifndef CV_CLIENT_CONSENT_LISTING_H
#define CV_CLIENT_CONSENT_LISTING_H

#include "client/consent/page.h"
#include "client/consent/proposal.h"
#include "covey/v1/service.pb-c.h"

/* Each has its `version`. */
typedef struct cv_catalogue {
    Covey__V1__ValueInfo **at;
    size_t count;
} cv_catalogue;

void cv_add_values(cv_page *page, cv_catalogue values);
void cv_add_value(cv_page *page, const Covey__V1__ValueInfo *value);

/* Names each value that `party` says it cannot use. */
void cv_add_value_troubles(cv_page *page, const char *party, cv_catalogue values);

void cv_add_jobs(cv_page *page, cv_proposals jobs);

/* In Graphviz's language, with an arrow from each job to those that wait for it. */
void cv_add_job_drawing(cv_page *page, cv_proposals jobs);

/* Lines that say what a job waits for, or why it failed. There may be none. */
const char *cv_say_progress(cv_page *page, int indent, const cv_proposal *job);

/* The pending jobs of one bundle, first to last. */
typedef struct cv_agenda {
    cv_proposals *at;
    size_t count;
} cv_agenda;

/* Sorts pending jobs into bundles, and keeps those in which a job awaits `organisation` or, if that
 * is NULL, those of `submitter`. Jobs that follow the same one make a bundle each. */
cv_status cv_agenda_make(cv_proposals pending, const char *organisation, const char *submitter,
                         cv_arena *arena, cv_agenda *out);

void cv_add_agenda(cv_page *page, cv_agenda agenda);

#endif
