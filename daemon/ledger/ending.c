#include "daemon/ledger/ending.h"

#include "daemon/ledger/catalogue.h"
#include "daemon/ledger/form.h"
#include "daemon/ledger/queue.h"

static cv_status finish(cv_step *step, uint64_t job, cv_cell submitter, Covey__V1__JobState state,
                        cv_cell failure, cv_cell origin) {
    CV_TRY(CV_RUN(step,
                  "UPDATE jobs SET state = ?, waits = NULL, ended = ?, changed = ?, failure = ?,"
                  " origin = ? WHERE serial = ?",
                  cv_text_cell(cv_docket_state_name(state)), cv_number_cell(step->now.time),
                  cv_number_cell(step->now.position), failure, origin, cv_number_cell(job)));
    CV_TRY(CV_RUN(step, "UPDATE submitters SET jobs = jobs - 1 WHERE name = ?", submitter));
    CV_TRY(CV_RUN(step, "DELETE FROM submitters WHERE name = ? AND jobs = 0", submitter));
    return cv_queue_leave(step, job, state == CV_JOB(DONE));
}

cv_status cv_ending_done(cv_step *step, const cv_docket *job) {
    cv_cell none = {.kind = CV_CELL_NULL};
    return finish(step, job->serial, cv_text_cell(job->manifest->submitter), CV_JOB(DONE), none,
                  none);
}

/* `row` has a job's serial, id and submitter. */
static cv_status fail_one(cv_step *step, const cv_cell *row, const Covey__V1__Failure *cause,
                          ProtobufCBinaryData encoded, const cv_id *origin) {
    uint64_t job = (uint64_t)row[0].number;
    cv_id id = cv_cell_id(row[1]);
    CV_TRY(cv_catalogue_void_promises(step, job));
    CV_TRY(CV_RUN(step, "DELETE FROM erases WHERE job = ?", row[0]));
    CV_TRY(finish(step, job, row[2], CV_JOB(FAILED), cv_bytes_cell(encoded), cv_id_cell(origin)));
    const char *actor = cause->party[0] != 0 ? cause->party : NULL;
    if (cv_id_equal(&id, origin))
        return cv_step_audit(step, actor, "failed", "job %s failed: %s", cv_id_short(&id).text,
                             cause->message);
    return cv_step_audit(step, actor, "failed", "job %s depends on job %s, which failed: %s",
                         cv_id_short(&id).text, cv_id_short(origin).text, cause->message);
}

cv_status cv_ending_fail(cv_step *step, const cv_docket *job, const Covey__V1__Failure *cause,
                         const cv_id *origin) {
    ProtobufCBinaryData encoded;
    cv_rows lost;
    CV_TRY(cv_message_pack(&cause->base, step->arena, &encoded));
    CV_TRY(CV_ROWS(step, &lost,
                   "WITH RECURSIVE lost (job) AS (SELECT ? UNION"
                   "  SELECT later FROM lost CROSS JOIN dependants ON earlier = job)"
                   " SELECT serial, id, submitter FROM lost CROSS JOIN jobs ON serial = job"
                   " ORDER BY job",
                   cv_number_cell(job->serial)));
    for (size_t i = 0; i < lost.count; i++)
        CV_TRY(fail_one(step, lost.at[i], cause, encoded, origin));
    return CV_OK;
}

static Covey__V1__Failure__Code code_of(cv_status status) {
    switch (status) {
    case CV_ERR_INPUT:
        return CV_FAILURE_CODE(INPUT);
    case CV_ERR_LIMIT:
        return CV_FAILURE_CODE(LIMIT);
    case CV_ERR_STALE:
        return CV_FAILURE_CODE(STALE);
    case CV_ERR_CANCELLED:
        return CV_FAILURE_CODE(CANCELLED);
    default:
        return CV_FAILURE_CODE(DENIED);
    }
}

cv_status cv_ending_refuse(cv_step *step, const cv_docket *job, cv_status code) {
    Covey__V1__Failure cause = COVEY__V1__FAILURE__INIT;
    cause.code = code_of(code);
    CV_TRY(cv_step_print(step, &cause.message, "%s", cv_message()));
    return cv_ending_fail(step, job, &cause, &job->id);
}
