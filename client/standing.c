#include "client/standing.h"

#include <stdio.h>
#include <string.h>

#include "client/lines.h"
#include "proto/message.h"

enum { MOST_LISTED = 8, LONGEST_NAME = 128, LONGEST_REMARK = 256 };

_Static_assert((int)COVEY_STATE_PENDING == (int)COVEY__V1__JOB_STATE__JOB_STATE_PENDING &&
                   (int)COVEY_STATE_FAILED == (int)COVEY__V1__JOB_STATE__JOB_STATE_FAILED,
               "the states have the numbers of job.proto");

static void say(cv_standing *standing, const char *format, ...) CV_PRINTF(2, 3);

static void say(cv_standing *standing, const char *format, ...) {
    size_t length = strlen(standing->obstacle);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(standing->obstacle + length, sizeof standing->obstacle - length, format,
                    arguments);
    va_end(arguments);
}

/* Says what comes before item `index` of a list, and whether that item is to be named. */
static bool go_on(cv_standing *standing, size_t index, size_t count) {
    if (index == MOST_LISTED && index < count)
        say(standing, " and %zu more", count - index);
    else if (index > 0 && index < count)
        say(standing, "%s", index + 1 == count ? " and " : ", ");
    return index < CV_MIN(count, MOST_LISTED);
}

static void say_consents(cv_standing *out, const Covey__V1__JobInfo *job) {
    say(out, "awaits the consent of ");
    for (size_t k = 0; go_on(out, k, job->n_awaits); k++)
        say(out, "%.*s", CV_NAME_SIZE, cv_line_of(job->awaits[k]).text);
    for (size_t k = 0; k < CV_MIN(job->n_near_misses, MOST_LISTED); k++)
        say(out, " (%.*s)", LONGEST_REMARK, cv_line_of(job->near_misses[k]).text);
}

static void say_dependencies(cv_standing *out, const Covey__V1__JobInfo *job) {
    say(out, "waits for ");
    for (size_t k = 0; go_on(out, k, job->n_waits_for); k++) {
        const Covey__V1__Dependency *earlier = job->waits_for[k];
        cv_id id;
        bool has_id = cv_id_read(earlier->job_id, "job id", &id) == CV_OK;
        say(out, "job %s", has_id ? cv_id_short(&id).text : "?");
        if (earlier->name[0] != 0)
            say(out, " (which uses @%.*s)", LONGEST_NAME, cv_line_of(earlier->name).text);
    }
}

static void say_cut_off(cv_standing *out, const Covey__V1__Failure *failure) {
    say(out, "was cut off and is run again (%.*s%s%s)", CV_NAME_SIZE,
        cv_line_of(failure->party).text, failure->party[0] != 0 ? ": " : "",
        cv_line_of(failure->message).text);
}

static void describe(const cv_id *id, const Covey__V1__JobInfo *job, cv_standing *out) {
    bool is_pending = out->state == COVEY_STATE_PENDING;
    bool is_queued = out->state == COVEY_STATE_QUEUED;
    out->is_next = is_queued && job->n_waits_for == 0;
    if (!is_pending && (!is_queued || (out->is_next && job->failure == NULL)))
        return;
    say(out, "job %s ", cv_id_short(id).text);
    if (is_pending && job->n_awaits > 0)
        say_consents(out, job);
    else if (is_pending)
        say(out, "awaits consent to an earlier job of its bundle");
    else if (!out->is_next)
        say_dependencies(out, job);
    else
        say_cut_off(out, job->failure);
}

cv_status cv_standing_read(const cv_member *speaker, const cv_id *id, const Covey__V1__JobInfo *job,
                           cv_standing *out, cv_weight *out_weight) {
    *out_weight = CV_WEIGHT_CAUSE;
    if (!cv_field_equal(job->job_id, cv_id_field(id)))
        return cv_protocol_broken(speaker, "news of another job");
    int state = (int)job->state;
    if (state < COVEY_STATE_PENDING || state > COVEY_STATE_FAILED)
        return cv_protocol_broken(speaker, "a state that no job has");
    *out = (cv_standing){.state = (covey_state)state};
    describe(id, job, out);
    if (out->state != COVEY_STATE_FAILED)
        return CV_OK;
    if (job->failure == NULL)
        return cv_protocol_broken(speaker, "a failure without a cause");
    cv_status status = cv_failure_hear(speaker, job->failure, out_weight);
    if (job->failure->party[0] != 0)
        return status;
    return CV_FAIL(status, "job %s has failed, %s", cv_id_short(id).text, cv_message());
}

bool cv_standing_has_succeeded(const cv_standing *standing) {
    return standing->state == COVEY_STATE_DONE || standing->state == COVEY_STATE_HOLDING;
}

void cv_standing_tell(const cv_standing *standing, const cv_audience *audience) {
    if (audience->progress != NULL)
        audience->progress(audience->progress_context, standing->state,
                           standing->obstacle[0] != 0 ? standing->obstacle : NULL);
}
