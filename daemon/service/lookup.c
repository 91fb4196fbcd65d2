/* How a visit finds the job that its client names. */
#include <string.h>

#include "daemon/service/methods.h"

/* No watcher hears of a submission that comes to nothing. */
enum { RECHECK_SECONDS = 1 };

static cv_status await_job(cv_visit *visit, const cv_id *id) {
    if (cv_submit_is_open(visit->service, id)) {
        cv_visit_allow(visit, RECHECK_SECONDS);
        cv_visit_watch(visit, id);
        return CV_OK;
    }
    cv_status standing = cv_order_require_sequencer(visit->site->order);
    CV_REQUIRE(standing != CV_OK, CV_ERR_INPUT, "there is no job %s; `covey jobs` lists them",
               cv_id_name(id).text);
    if (visit->is_overdue)
        return cv_annotate(standing, "job %s is not known here, but this party may be behind",
                           cv_id_short(id).text);
    if (!visit->watcher.is_watching)
        cv_visit_allow(visit, visit->site->config->timeouts.request);
    cv_visit_watch(visit, NULL);
    return CV_OK;
}

cv_status cv_visit_find_job(cv_visit *visit, ProtobufCBinaryData field, cv_job_record **out) {
    cv_id id;
    CV_TRY(cv_id_read(field, "job id", &id));
    CV_TRY(cv_ledger_find_job(visit->site->ledger, &id, &visit->scratch, out));
    if (*out == NULL)
        return await_job(visit, &id);
    cv_visit_allow(visit, 0);
    cv_visit_watch(visit, &id);
    return CV_OK;
}

bool cv_visit_may_tell(const cv_visit *visit, const cv_job_record *job) {
    return CV_MAX(job->submitted_at, job->changed_at) <= cv_order_position(visit->site->order);
}

cv_status cv_visit_require_recipient(const cv_visit *visit, const cv_job_record *job) {
    const Covey__V1__JobRequest *request = job->terms->manifest->request;
    for (size_t i = 0; i < request->n_recipients; i++)
        if (strcmp(request->recipients[i], visit->client.name) == 0)
            return CV_OK;
    return CV_FAIL(CV_ERR_DENIED,
                   "%s is not a recipient of job %s; its results go only to those that --to named",
                   visit->client.name, cv_id_short(&job->id).text);
}
