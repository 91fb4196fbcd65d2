/* A job as a daemon describes it, read so far that its parts may be followed without checks. Any
 * thread may call. */
#ifndef CV_CLIENT_CONSENT_PROPOSAL_H
#define CV_CLIENT_CONSENT_PROPOSAL_H

#include "covey/v1/job.pb-c.h"
#include "proto/message.h"

#define CV_STATE_IS(job, name) ((job)->info->state == COVEY__V1__JOB_STATE__JOB_STATE_##name)
#define CV_KIND_IS(job, name) ((job)->request->kind == COVEY__V1__JOB_REQUEST__KIND__KIND_##name)

/* No pointer is NULL. All but `info` are read from info->terms, the bytes that an owner signs. */
typedef struct cv_proposal {
    cv_id id;
    const Covey__V1__JobInfo *info;
    const Covey__V1__Terms *terms;
    const Covey__V1__Manifest *manifest;
    const Covey__V1__JobRequest *request;

    /* For each input, the version that it reads. NULL for one that the client sends, and perhaps in
     * a job that has failed. */
    const Covey__V1__Version **versions;
} cv_proposal;

typedef struct cv_proposals {
    cv_proposal *at;
    size_t count;
} cv_proposals;

/* Borrows `info`. Refuses terms that are about another job or do not hang together, and terms with
 * any byte that their fields do not show. */
cv_status cv_proposal_read(const Covey__V1__JobInfo *info, cv_arena *arena, cv_proposal *out);

bool cv_proposal_has_ended(const cv_proposal *job);
bool cv_proposal_awaits(const cv_proposal *job, const char *organisation);
bool cv_proposal_has_consent_of(const cv_proposal *job, const char *organisation);

/* The name under which a result stays, or NULL if it is released. */
const char *cv_proposal_store(const cv_proposal *job, size_t result);

/* Who owns what the job stores: the owners of all that it reads, and the submitter's organisation
 * if it adds data that is not public, or if that leaves nobody. */
cv_status cv_proposal_heirs(const cv_proposal *job, cv_arena *arena, char ***out,
                            size_t *out_count);

/* The one of `jobs` with this id, or NULL. */
const cv_proposal *cv_proposals_find(cv_proposals jobs, ProtobufCBinaryData id);

#endif
