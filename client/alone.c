#include "client/alone.h"

#include <string.h>

#include "crypto/random.h"
#include "executor/exchange.h"

typedef struct lone_run {
    const cv_parcel *parcel;
    const cv_audience *audience;
    cv_report *report;
    cv_error failure;
} lone_run;

static void on_log(void *owner, const char *line) {
    const cv_audience *audience = ((lone_run *)owner)->audience;
    audience->log(audience->log_context, "plain", line);
}

static void on_ended(void *owner, const cv_error *error) {
    if (error != NULL)
        ((lone_run *)owner)->failure = *error;
}

static cv_status take_result(const lone_run *run, const cv_job *job, size_t index) {
    const cv_job_options *options = &run->parcel->options;
    const cv_value *result = run->parcel->graph->main->results.at[index];
    cv_piece piece = {0};
    CV_TRY(cv_piece_new(cv_result_size(options, result, 0), &piece));
    if (piece.size > 0)
        cv_piece_fill(&piece, cv_job_take(job, index).data, piece.size);
    const uint8_t *pieces[] = {piece.data};
    cv_status status = cv_report_combine(run->report, index, options, result, 1, pieces);
    cv_piece_free(&piece);
    return status;
}

static cv_status execute(lone_run *run, cv_job *job, uv_loop_t *loop) {
    const cv_parcel *parcel = run->parcel;
    for (size_t k = 0; k < parcel->draft->input_count; k++)
        if (parcel->pieces[0][k].size > 0)
            memcpy(cv_job_input(job, k), parcel->pieces[0][k].data, parcel->pieces[0][k].size);
    cv_job_agreement agreement = {0};
    cv_random(&agreement.common_key, sizeof agreement.common_key);
    CV_TRY(cv_job_start(job, &agreement));
    uv_run(loop, UV_RUN_DEFAULT);
    CV_TRY(cv_error_raise(&run->failure));
    for (size_t k = 0; k < run->report->result_count; k++)
        CV_TRY(take_result(run, job, k));
    run->report->stats = cv_job_measure(job);
    return CV_OK;
}

static cv_status run_on(lone_run *run, uv_loop_t *loop, cv_scheduler *scheduler) {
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
    cv_status status = execute(run, job, loop);
    cv_job_free(job);
    return status;
}

cv_status cv_run_alone(const cv_parcel *parcel, const cv_audience *audience, cv_report *out) {
    CV_TRY(cv_report_expect(out, parcel->draft));
    uv_loop_t loop;
    cv_scheduler *scheduler;
    CV_REQUIRE(uv_loop_init(&loop) == 0, CV_ERR_IO, "cannot make an event loop");
    cv_status status = cv_scheduler_new(&loop, uv_available_parallelism(), &scheduler);
    if (status == CV_OK) {
        status = run_on(&(lone_run){.parcel = parcel, .audience = audience, .report = out}, &loop,
                        scheduler);
        cv_scheduler_close(scheduler);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    (void)uv_loop_close(&loop);
    return status;
}
