/* Questions to one party about its ledger, over as many pages as the answers take. They block.
 * Not thread-safe. */
#ifndef CV_CLIENT_CONSENT_INQUIRY_H
#define CV_CLIENT_CONSENT_INQUIRY_H

#include "client/caller.h"
#include "client/consent/exhibit.h"
#include "client/consent/listing.h"

/* The most jobs of a bundle that are read. An approval of them all still fits one statement. */
enum { CV_LONGEST_BUNDLE = 1100 };

typedef struct cv_inquiry {
    covey_cluster *cluster;
    unsigned party;
    const Covey__V1__DescribeResponse *daemon; /* has its `ledger` */
    cv_arena arena;                            /* holds every answer */
    cv_page notes;                             /* warnings about how far the answers hold */
    bool has_warned;                           /* that the ledger may be behind */
} cv_inquiry;

/* Turns to the party called `party`, or if that is NULL to the home party. With `may_fall_back`
 * another stands in for a home party that is out of reach. Borrows the cluster. The caller closes
 * the inquiry even on failure. */
cv_status cv_inquiry_open(covey_cluster *cluster, const char *party, bool may_fall_back,
                          cv_inquiry *out);
void cv_inquiry_close(cv_inquiry *inquiry);

const char *cv_inquiry_party_name(const cv_inquiry *inquiry, unsigned party);

/* Notes that another party's answer is missing. */
void cv_inquiry_note_absence(cv_inquiry *inquiry, unsigned party, const char *consequence,
                             const char *reason);

/* Asks any party for all values, or with a `name` for that one. */
cv_status cv_inquire_values(cv_inquiry *inquiry, unsigned party, const char *name,
                            cv_catalogue *out);

/* Fails with CV_ERR_INPUT if there is none. */
cv_status cv_inquire_value(cv_inquiry *inquiry, const char *name, Covey__V1__ValueInfo **out);

/* Asks the other parties too, and notes each of the values that any cannot use. The `trouble` of
 * each in `own` becomes a line for each such party, and lasts until the notes are printed. */
void cv_inquire_value_troubles(cv_inquiry *inquiry, const char *name, cv_catalogue own);

cv_status cv_inquire_jobs(cv_inquiry *inquiry, Covey__V1__ListJobsRequest request,
                          cv_proposals *out);

/* Each finds the one whose id starts with what a person typed. Without one, `out` is NULL. */
cv_status cv_inquire_job(cv_inquiry *inquiry, const char *text, const cv_proposal **out);
cv_status cv_inquire_grant(cv_inquiry *inquiry, const char *text, Covey__V1__GrantInfo **out);

/* The same as cv_inquire_job, but fails with CV_ERR_INPUT if there is none. */
cv_status cv_inquire_known_job(cv_inquiry *inquiry, const char *text, const cv_proposal **out);

/* The jobs of a bundle from its first up to `last`, and no later one. */
cv_status cv_inquire_bundle(cv_inquiry *inquiry, const cv_proposal *last, cv_proposals *out);

/* Each has its `grant`. */
typedef struct cv_grant_list {
    Covey__V1__GrantInfo **at;
    size_t count;
} cv_grant_list;

cv_status cv_inquire_grants(cv_inquiry *inquiry, cv_grant_list *out);

/* Fetches and checks what the job runs. If the party will not hand that over, the exhibit says why.
 * The caller frees the exhibit even on failure. */
cv_status cv_inquire_exhibit(cv_inquiry *inquiry, const cv_proposal *job, cv_exhibit *out);

/* Hands over each record of any party's audit log, which lasts for the call to `take`. */
cv_status cv_inquire_audit(cv_inquiry *inquiry, unsigned party,
                           cv_status (*take)(void *context, const Covey__V1__AuditRecord *record),
                           void *context);

#endif
