/* Of the failures that several parties report, the one that explains most. Not thread-safe. */
#ifndef CV_CLIENT_BLAME_H
#define CV_CLIENT_BLAME_H

#include "covey/v1/job.pb-c.h"
#include "net/cluster.h"

/* How much a failure says about why a job failed, least first. */
typedef enum cv_weight {
    CV_WEIGHT_NONE,
    CV_WEIGHT_RELAYED_CANCEL,
    CV_WEIGHT_CANCEL, /* often only the echo of a failure elsewhere */
    CV_WEIGHT_RELAYED_PEER,
    CV_WEIGHT_PEER, /* a party misses or blames another, which may know better */
    CV_WEIGHT_RELAYED_CAUSE,
    CV_WEIGHT_CAUSE, /* a party's own failure, or what the client saw itself */
} cv_weight;

/* A zeroed one has heard of no failure. */
typedef struct cv_blame {
    cv_error cause;
    cv_weight weight;
    uint64_t settled_at; /* when to stop waiting for a better cause, on the caller's clock */
} cv_blame;

/* Keeps the thread's failure if it outweighs those before. Does nothing with CV_OK. */
void cv_blame_note(cv_blame *blame, cv_status status, cv_weight weight, uint64_t now);

bool cv_blame_is_settled(const cv_blame *blame, uint64_t now);

/* The failure that `speaker` reports. No party's word is passed off as another's. */
cv_status cv_failure_hear(const cv_member *speaker, const Covey__V1__Failure *failure,
                          cv_weight *out_weight);

/* The failure of a party that sent `what`, such as "a malformed message". */
cv_status cv_protocol_broken(const cv_member *party, const char *what);

#endif
