/* covey_job: what a caller has chosen so far, and what its latest run gave. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/alone.h"
#include "client/cluster.h"
#include "client/npy.h"
#include "client/status.h"
#include "client/submit.h"

/* What a job owns of one input. */
typedef struct input_copy {
    char visibility[CV_NAME_SIZE];
    covey_tensor *rounded; /* if float32 stood for bfloat16 */
} input_copy;

struct covey_job {
    const covey_program *program;
    cv_given_input *inputs;
    input_copy *copies;
    char protocol[CV_NAME_SIZE];
    cv_job_options options;
    covey_log *log;
    void *log_context;
    covey_tensor **results;
    cv_job_stats stats;
    cv_arena arena;
};

covey_status covey_job_new(const covey_program *program, covey_job **out) {
    cv_arena arena = {0};
    covey_job *job = cv_arena_alloc(&arena, 1, sizeof *job);
    void *inputs = cv_arena_alloc(&arena, program->argument_count, sizeof(cv_given_input));
    void *copies = cv_arena_alloc(&arena, program->argument_count, sizeof(input_copy));
    void *results = cv_arena_alloc(&arena, program->result_count, sizeof(covey_tensor *));
    if (job == NULL || inputs == NULL || copies == NULL || results == NULL) {
        cv_arena_free(&arena);
        return cv_status_export(CV_FAIL(CV_ERR_MEMORY, "out of memory"));
    }
    *job = (covey_job){
        .program = program, .inputs = inputs, .copies = copies, .results = results, .arena = arena};
    *out = job;
    return COVEY_OK;
}

static cv_status check_type(const cv_type *wanted, const cv_type *found) {
    CV_REQUIRE(cv_shape_equal(wanted, found), CV_ERR_INPUT,
               "the shape is wrong: the program takes %s, and this is %s; check the order of the "
               "inputs, or lower the program again for this shape",
               cv_type_name(wanted).text, cv_type_name(found).text);
    bool is_stand_in = wanted->dtype == CV_BF16 && found->dtype == CV_F32;
    CV_REQUIRE(wanted->dtype == found->dtype || is_stand_in, CV_ERR_INPUT,
               "the element type is wrong: the program takes %s, and this is %s; convert it with "
               ".astype(numpy.%s)",
               cv_type_name(wanted).text, cv_type_name(found).text,
               cv_npy_dtype_name(wanted->dtype));
    return CV_OK;
}

static cv_status set_input(covey_job *job, size_t index, const char *visibility,
                           const covey_tensor *tensor) {
    size_t count = job->program->argument_count;
    CV_REQUIRE(index < count, CV_ERR_INPUT, "the program takes %zu, counted from 0", count);
    CV_REQUIRE(strlen(visibility) < CV_NAME_SIZE, CV_ERR_INPUT,
               "'%s' is not secret, public or the name of a party", visibility);
    const cv_type *wanted = &job->program->arguments[index].inner;
    CV_TRY(check_type(wanted, &tensor->type.inner));
    covey_tensor *rounded = NULL;
    if (wanted->dtype != tensor->type.inner.dtype)
        CV_TRY(cv_converted_tensor(tensor, wanted->dtype, &rounded));

    input_copy *copy = &job->copies[index];
    covey_tensor_free(copy->rounded);
    copy->rounded = rounded;
    memcpy(copy->visibility, visibility, strlen(visibility) + 1);
    job->inputs[index] =
        (cv_given_input){copy->visibility, rounded != NULL ? rounded : tensor, tensor->path};
    return CV_OK;
}

covey_status covey_job_set_input(covey_job *job, size_t index, const char *visibility,
                                 const covey_tensor *tensor) {
    cv_status status = set_input(job, index, visibility, tensor);
    return cv_status_export(cv_argument_annotate(status, index, tensor->path));
}

covey_status covey_job_set_protocol(covey_job *job, const char *name) {
    if (name != NULL && strlen(name) >= sizeof job->protocol)
        return cv_status_export(CV_FAIL(CV_ERR_INPUT, "'%s' is not the name of a protocol", name));
    job->options.protocol = name != NULL ? memcpy(job->protocol, name, strlen(name) + 1) : NULL;
    return COVEY_OK;
}

void covey_job_set_ring_bits(covey_job *job, unsigned bits) {
    job->options.ring_bits = bits;
}

void covey_job_set_fraction_bits(covey_job *job, unsigned bits) {
    job->options.fraction_bits = bits;
}

void covey_job_set_concurrency(covey_job *job, unsigned ops_in_flight) {
    job->options.concurrency = ops_in_flight;
}

void covey_job_set_sequential(covey_job *job, bool in_order) {
    job->options.sequential = in_order;
}

void covey_job_set_type_check(covey_job *job, bool check_every_result) {
    job->options.type_check = check_every_result;
}

void covey_job_set_op_log(covey_job *job, covey_log *log, void *context) {
    job->options.log_ops = log != NULL;
    job->log = log;
    job->log_context = context;
}

static void forget_results(covey_job *job) {
    for (size_t k = 0; k < job->program->result_count; k++) {
        covey_tensor_free(job->results[k]);
        job->results[k] = NULL;
    }
    job->stats = (cv_job_stats){0};
}

static cv_status run(covey_job *job, covey_cluster *cluster, cv_parcel *parcel) {
    for (size_t k = 0; k < job->program->argument_count; k++)
        CV_REQUIRE(job->inputs[k].tensor != NULL, CV_ERR_INPUT, "argument %zu has no input", k);
    CV_TRY(cv_parcel_prepare(parcel, job->inputs));
    forget_results(job); /* only now, since one of them may have been an input */
    if (parcel->parties > 1 && cluster->throwaway != NULL)
        CV_TRY(cv_throwaway_start(cluster->throwaway));
    CV_TRY(parcel->parties > 1 ? cv_submit(parcel, &cluster->identity, &job->stats)
                               : cv_run_alone(parcel, &job->stats));
    for (size_t k = 0; k < job->program->result_count; k++)
        CV_TRY(cv_parcel_result(parcel, k, &job->results[k]));
    return CV_OK;
}

covey_status covey_job_run(covey_job *job, covey_cluster *cluster) {
    cv_parcel parcel = {.program = job->program,
                        .cluster = &cluster->members,
                        .options = job->options,
                        .log = job->log,
                        .log_context = job->log_context};
    cv_status status = run(job, cluster, &parcel);
    cv_parcel_free(&parcel);
    if (status != CV_OK)
        forget_results(job);
    return cv_status_export(status);
}

const covey_tensor *covey_job_result(const covey_job *job, size_t index) {
    return index < job->program->result_count ? job->results[index] : NULL;
}

double covey_job_seconds(const covey_job *job) {
    return job->stats.seconds;
}

uint64_t covey_job_rounds(const covey_job *job) {
    return job->stats.rounds;
}

uint64_t covey_job_bytes(const covey_job *job) {
    return job->stats.bytes;
}

void covey_job_free(covey_job *job) {
    if (job == NULL)
        return;
    forget_results(job);
    for (size_t k = 0; k < job->program->argument_count; k++)
        covey_tensor_free(job->copies[k].rounded);
    cv_arena arena = job->arena; /* it holds the job itself */
    cv_arena_free(&arena);
}
