/* covey-small-jobs CLUSTER_FILE THREADS SECONDS: prints how many jobs a second a cluster completes.
 * Each thread runs one job after another: it delivers two fresh secret vectors, has them
 * multiplied, and fetches and checks the product. */
#include <covey.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "base/status.h"

enum { LENGTH = 16, MAX_THREADS = 128, WARM_UP_JOBS = 3 };

#define TRY_COVEY(call) CV_REQUIRE((call) == COVEY_OK, CV_ERR_INTERNAL, "%s", covey_message())

static const char text[] =
    "module { func.func public @main(%a: tensor<16xi64>, %b: tensor<16xi64>) -> tensor<16xi64> {\n"
    "  %0 = stablehlo.multiply %a, %b : tensor<16xi64>\n"
    "  return %0 : tensor<16xi64>\n"
    "} }\n";

typedef struct load {
    const char *cluster_path;
    covey_program *program;
    uint64_t nanoseconds;
    pthread_barrier_t are_warm;
} load;

typedef struct client {
    load *all;
    pthread_t thread;
    covey_cluster *cluster;
    covey_job *job;
    covey_tensor *inputs[2];
    int64_t serial;
    uint64_t completed, began, ended;
    cv_error error;
} client;

static cv_status set_input(client *self, size_t index, const int64_t elements[LENGTH]) {
    covey_tensor *tensor;
    TRY_COVEY(covey_tensor_new(COVEY_INT64, 1, (int64_t[]){LENGTH}, elements, &tensor));
    covey_status status = covey_job_set_input(self->job, index, "secret", tensor);
    covey_tensor_free(self->inputs[index]);
    self->inputs[index] = tensor;
    TRY_COVEY(status);
    return CV_OK;
}

static cv_status run_job(client *self) {
    int64_t a[LENGTH], b[LENGTH], product[LENGTH];
    for (int64_t i = 0; i < LENGTH; i++) {
        a[i] = ++self->serial;
        b[i] = 3 - i;
        product[i] = a[i] * b[i];
    }
    CV_TRY(set_input(self, 0, a));
    CV_TRY(set_input(self, 1, b));
    TRY_COVEY(covey_job_run(self->job, self->cluster));
    const void *got = covey_tensor_elements(covey_job_result(self->job, 0));
    CV_REQUIRE(memcmp(got, product, sizeof product) == 0, CV_ERR_INTERNAL, "wrong result");
    return CV_OK;
}

static cv_status warm_up(client *self) {
    TRY_COVEY(covey_cluster_connect(self->all->cluster_path, NULL, &self->cluster));
    TRY_COVEY(covey_job_new(self->all->program, &self->job));
    for (size_t i = 0; i < WARM_UP_JOBS; i++)
        CV_TRY(run_job(self));
    return CV_OK;
}

static void *work(void *argument) {
    client *self = argument;
    cv_error_keep(&self->error, warm_up(self));
    (void)pthread_barrier_wait(&self->all->are_warm);
    self->began = self->ended = uv_hrtime();
    while (self->error.code == CV_OK && self->ended - self->began < self->all->nanoseconds) {
        cv_error_keep(&self->error, run_job(self));
        self->completed++;
        self->ended = uv_hrtime();
    }
    covey_job_free(self->job);
    covey_tensor_free(self->inputs[0]);
    covey_tensor_free(self->inputs[1]);
    (void)covey_cluster_close(self->cluster);
    return NULL;
}

static cv_status report(const client *clients, size_t count) {
    uint64_t completed = 0, began = UINT64_MAX, ended = 0;
    for (size_t i = 0; i < count; i++) {
        CV_TRY(cv_error_raise(&clients[i].error));
        completed += clients[i].completed;
        began = CV_MIN(began, clients[i].began);
        ended = CV_MAX(ended, clients[i].ended);
    }
    printf("%.1f\n", (double)completed * 1e9 / (double)(ended - began));
    return CV_OK;
}

static cv_status measure(int argc, char **argv) {
    static load all;
    static client clients[MAX_THREADS];
    size_t count = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;
    double seconds = argc == 4 ? strtod(argv[3], NULL) : 0;
    CV_REQUIRE(count >= 1 && count <= MAX_THREADS && seconds >= 0.001 && seconds <= 3600,
               CV_ERR_INPUT, "give a cluster file, 1 to %d threads, and up to 3600 seconds",
               MAX_THREADS);
    all = (load){.cluster_path = argv[1], .nanoseconds = (uint64_t)(seconds * 1e9)};
    TRY_COVEY(covey_program_compile("product", text, sizeof text - 1, &all.program));
    CV_REQUIRE(pthread_barrier_init(&all.are_warm, NULL, (unsigned)count) == 0, CV_ERR_MEMORY,
               "cannot make a barrier");
    for (size_t i = 0; i < count; i++) {
        clients[i].all = &all;
        CV_REQUIRE(pthread_create(&clients[i].thread, NULL, work, &clients[i]) == 0, CV_ERR_MEMORY,
                   "cannot start a thread");
    }
    for (size_t i = 0; i < count; i++)
        (void)pthread_join(clients[i].thread, NULL);
    covey_program_free(all.program);
    return report(clients, count);
}

int main(int argc, char **argv) {
    if (measure(argc, argv) == CV_OK)
        return 0;
    (void)fprintf(stderr, "covey-small-jobs: %s\n", cv_message());
    return 1;
}
