#include "daemon/ledger/ordering.h"

#include <inttypes.h>

#include "daemon/ledger/ending.h"
#include "daemon/ledger/queue.h"

static cv_status require_heads(cv_step *step, const cv_docket *job) {
    for (size_t i = 0; i < job->terms->n_reads; i++) {
        const Covey__V1__Version *bound = job->terms->reads[i];
        cv_version_row head;
        CV_TRY(cv_catalogue_head(step, bound->name, &head));
        if (head.message == NULL || !cv_field_equal(head.message->job_id, bound->job_id))
            return cv_claims_stale(step, bound);
    }
    return CV_OK;
}

cv_status cv_ordering_weigh(cv_step *step, const cv_docket *job, cv_prospect *out) {
    uint64_t follows_pending = 0;
    CV_TRY(cv_claims_on_heads(step, job, &out->claims));
    CV_TRY(cv_backing_find(step, job, &out->claims.needed, &out->backing));
    if (job->follows > 0)
        CV_TRY(CV_NUMBER(step, &follows_pending, "SELECT number = 0 FROM jobs WHERE serial = ?",
                         cv_number_cell(job->follows)));
    out->is_ready = follows_pending == 0 && cv_backing_first_missing(&out->backing) == NULL;
    return out->is_ready ? require_heads(step, job) : CV_OK;
}

/* A drop joins the line of each name that has a descendant, stored or promised. */
static cv_status take_names(cv_step *step, const cv_docket *job, const cv_version_rows *erases) {
    for (size_t i = 0; i < erases->count; i++) {
        const char *name = erases->at[i].message->name;
        cv_version_row head;
        CV_TRY(cv_catalogue_head(step, name, &head));
        bool erases_head = head.serial == erases->at[i].serial;
        CV_TRY(cv_queue_add_use(step, job->serial, name, erases_head ? CV_USE_ERASE : CV_USE_SWEEP,
                                0));
        CV_TRY(cv_queue_wake_writers(step, name));
    }
    return CV_OK;
}

/* Whom a pending writer needs depends on the head's owners alone. */
static cv_status wake_rivals(cv_step *step, const cv_docket *job) {
    for (size_t i = 0; i < job->request->n_stores; i++) {
        const char *name = job->request->stores[i];
        cv_version_row old, next;
        if (name[0] == 0)
            continue;
        CV_TRY(cv_catalogue_head(step, name, &old));
        CV_TRY(cv_catalogue_find(step, name, job->request->job_id, &next));
        if (old.message == NULL || next.message == NULL ||
            !cv_names_equal(old.message->owners, old.message->n_owners, next.message->owners,
                            next.message->n_owners))
            CV_TRY(cv_queue_wake_writers(step, name));
    }
    return CV_OK;
}

cv_status cv_ordering_act(cv_step *step, cv_docket *job, const cv_prospect *prospect) {
    CV_TRY(cv_backing_record(step, job, &prospect->backing));
    if (!prospect->is_ready)
        return CV_OK;
    CV_TRY(cv_claims_record(step, job, &prospect->claims));
    CV_TRY(job->request->kind == CV_KIND_OF_JOB(DROP)
               ? take_names(step, job, &prospect->claims.erases)
               : wake_rivals(step, job));
    CV_TRY(cv_queue_enter(step, job));
    return cv_step_audit(step, NULL, "ordered",
                         "job %s has all the consent that it needs, and is number %" PRIu64,
                         cv_id_short(&job->id).text, job->number);
}

static cv_status reconsider(cv_step *step, uint64_t serial) {
    cv_docket job;
    cv_prospect prospect;
    CV_TRY(cv_docket_read(step, serial, &job));
    if (job.state != CV_JOB(PENDING))
        return CV_OK;
    cv_status status = cv_ordering_weigh(step, &job, &prospect);
    if (cv_step_take_refusal(step))
        return cv_ending_refuse(step, &job, status);
    CV_TRY(status);
    return cv_ordering_act(step, &job, &prospect);
}

/* A job makes others due only as it leaves the pending state, so this ends. */
cv_status cv_ordering_settle(cv_step *step) {
    for (;;) {
        uint64_t serial;
        CV_TRY(cv_sql_number(step->database, CV_PLAIN_SQL("SELECT min(job) FROM due"), &serial));
        if (serial == 0)
            return CV_OK;
        CV_TRY(CV_RUN(step, "DELETE FROM due WHERE job = ?", cv_number_cell(serial)));
        cv_arena arena = {0};
        cv_step inner = *step;
        inner.arena = &arena;
        cv_status status = reconsider(&inner, serial);
        cv_arena_free(&arena);
        CV_TRY(status);
    }
}
