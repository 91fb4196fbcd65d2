#include "client/alone.h"

#include <string.h>

#include "crypto/random.h"

typedef struct lone_run {
    cv_parcel *parcel;
    cv_error failure;
} lone_run;

static void on_log(void *owner, const char *line) {
    const cv_parcel *parcel = ((lone_run *)owner)->parcel;
    parcel->log(parcel->log_context, "plain", line);
}

static void on_ended(void *owner, const cv_error *error) {
    if (error != NULL)
        ((lone_run *)owner)->failure = *error;
}

static cv_status execute(lone_run *run, cv_job *job, uv_loop_t *loop, cv_job_stats *out) {
    const cv_parcel *parcel = run->parcel;
    for (size_t k = 0; k < parcel->program->argument_count; k++)
        if (parcel->inputs[k].size[0] > 0)
            memcpy(cv_job_input(job, k), parcel->inputs[k].data[0], parcel->inputs[k].size[0]);
    cv_job_agreement agreement = {0};
    cv_random(&agreement.common_key, sizeof agreement.common_key);
    CV_TRY(cv_job_start(job, &agreement));
    uv_run(loop, UV_RUN_DEFAULT);
    CV_TRY(cv_error_raise(&run->failure));
    for (size_t k = 0; k < parcel->program->result_count; k++)
        if (parcel->results[k].size[0] > 0)
            memcpy(parcel->results[k].data[0], cv_job_take(job, k).data, parcel->results[k].size[0]);
    *out = cv_job_measure(job);
    return CV_OK;
}

static cv_status run_on(lone_run *run, uv_loop_t *loop, cv_scheduler *scheduler,
                        cv_job_stats *out) {
    const char *names[CV_MAX_PARTIES];
    for (unsigned party = 0; party < run->parcel->cluster->party_count; party++)
        names[party] = run->parcel->cluster->parties[party].name;
    cv_job_setup setup = {
        .graph = run->parcel->graph,
        .options = run->parcel->options,
        .parties = 1,
        .party_names = names,
        .scheduler = scheduler,
        .log = on_log,
        .ended = on_ended,
        .owner = run,
    };
    cv_job *job;
    CV_TRY(cv_job_new(&setup, &job));
    cv_status status = execute(run, job, loop, out);
    cv_job_free(job);
    return status;
}

cv_status cv_run_alone(cv_parcel *parcel, cv_job_stats *out) {
    uv_loop_t loop;
    cv_scheduler *scheduler;
    CV_REQUIRE(uv_loop_init(&loop) == 0, CV_ERR_IO, "cannot make an event loop");
    cv_status status = cv_scheduler_new(&loop, uv_available_parallelism(), &scheduler);
    if (status == CV_OK) {
        status = run_on(&(lone_run){.parcel = parcel}, &loop, scheduler, out);
        cv_scheduler_close(scheduler);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    (void)uv_loop_close(&loop);
    return status;
}
