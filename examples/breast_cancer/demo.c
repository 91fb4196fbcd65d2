/* Three daemons train a logistic regression on data that none of them sees whole. This one process
 * plays all three owners, and the analyst who gets the model. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "covey.h"
#include "examples/breast_cancer/patients.h"

enum { COLUMNS_EACH = COLUMNS / 2, INPUTS = 5 };

static const int32_t steps = 100;
static const float rate = 1.0F;
static const double tolerance = 0.01; /* between a parameter on shares and in the clear */

/* Owns what it points to. */
typedef struct training {
    covey_program *program;
    covey_job *job;
    covey_tensor *inputs[INPUTS];
    size_t input_count;
    covey_cluster *cluster;
} training;

static bool succeeded(covey_status status) {
    if (status != COVEY_OK)
        (void)fprintf(stderr, "demo: %s\n", covey_message());
    return status == COVEY_OK;
}

/* Gives the program its next argument, which has the first `rank` sizes of a party's columns. */
static bool add_input(training *run, const char *visibility, covey_dtype dtype, size_t rank,
                      const void *elements) {
    static const int64_t dims[] = {TRAINING, COLUMNS_EACH};
    size_t index = run->input_count++;
    return succeeded(covey_tensor_new(dtype, rank, dims, elements, &run->inputs[index])) &&
           succeeded(covey_job_set_input(run->job, index, visibility, run->inputs[index]));
}

static bool add_columns(training *run, const char *owner, const patients *data, int first) {
    float columns[TRAINING][COLUMNS_EACH];
    for (int row = 0; row < TRAINING; row++)
        memcpy(columns[row], &data->features[row][first], sizeof columns[row]);
    return add_input(run, owner, COVEY_FLOAT32, 2, columns);
}

static bool train_on_shares(training *run, const char *coveyd, const char *program,
                            const patients *data) {
    return succeeded(covey_program_load(program, &run->program)) &&
           succeeded(covey_job_new(run->program, &run->job)) && add_columns(run, "p0", data, 0) &&
           add_columns(run, "p1", data, COLUMNS_EACH) &&
           add_input(run, "p2", COVEY_FLOAT32, 1, data->labels) &&
           add_input(run, "public", COVEY_INT32, 0, &steps) &&
           add_input(run, "public", COVEY_FLOAT32, 0, &rate) &&
           succeeded(covey_cluster_throwaway(coveyd, &run->cluster)) &&
           succeeded(covey_job_run(run->job, run->cluster));
}

static bool copy_result(const covey_job *job, size_t index, size_t count, double *out) {
    const covey_tensor *result = covey_job_result(job, index);
    if (result == NULL || covey_type_dtype(covey_tensor_type(result)) != COVEY_FLOAT32 ||
        covey_type_count(covey_tensor_type(result)) != count) {
        (void)fprintf(stderr, "demo: result %zu is not %zu of float32\n", index, count);
        return false;
    }
    const float *elements = covey_tensor_elements(result);
    for (size_t k = 0; k < count; k++)
        out[k] = elements[k];
    return true;
}

static void print_accuracy(const char *how, const model *trained, const patients *data) {
    int correct = model_score(trained, data);
    (void)printf("  accuracy %-17s %.1f%% (%d of %d held-out patients)\n", how,
                 100.0 * correct / HELD_OUT, correct, HELD_OUT);
}

static bool report(const covey_job *job, const patients *data) {
    model shared;
    if (!copy_result(job, 0, COLUMNS, shared.weights) || !copy_result(job, 1, 1, &shared.bias))
        return false;
    model clear = model_train(data, steps, rate);
    double distance = model_distance(&shared, &clear);
    print_accuracy("on secret shares", &shared, data);
    print_accuracy("in the clear", &clear, data);
    (void)printf("  the models differ by       %.5f at most\n"
                 "  seconds                    %.3f\n"
                 "  rounds                     %" PRIu64 "\n"
                 "  bytes                      %" PRIu64 "\n",
                 distance, covey_job_seconds(job), covey_job_rounds(job), covey_job_bytes(job));
    if (distance > tolerance)
        (void)fprintf(stderr, "demo: the models differ by more than %g\n", tolerance);
    return distance <= tolerance;
}

static bool finish(training *run) {
    bool stopped = succeeded(covey_cluster_close(run->cluster));
    covey_job_free(run->job);
    for (size_t k = 0; k < INPUTS; k++)
        covey_tensor_free(run->inputs[k]);
    covey_program_free(run->program);
    return stopped;
}

int main(int argc, char **argv) {
    static patients data;
    if (argc != 4) {
        (void)fprintf(stderr, "Usage: %s COVEYD TRAIN.mlir WDBC.csv\n", argv[0]);
        return 2;
    }
    if (!patients_read(argv[3], &data))
        return 2;
    for (int column = 0; column < COLUMNS; column++)
        patients_standardise(&data, column);
    (void)printf("Logistic regression on %d breast cancer patients, %d steps, by three daemons.\n"
                 "p0 holds %d columns, p1 the other %d, and p2 the diagnoses.\n\n",
                 TRAINING, steps, COLUMNS_EACH, COLUMNS_EACH);
    (void)fflush(stdout);
    training run = {0};
    bool agreed = train_on_shares(&run, argv[1], argv[2], &data) && report(run.job, &data);
    return finish(&run) && agreed ? 0 : 1;
}
