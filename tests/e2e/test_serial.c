/* A random series of jobs from several clients at once gives what running them by their numbers
 * does. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "client/caller.h"
#include "tests/support/plant.h"

enum { CLIENTS = 4, JOBS_EACH = 40, JOBS = CLIENTS * JOBS_EACH, NAMES = 4 };

static const char *const names[NAMES] = {"a", "b", "c", "d"};

/* Does x = x·x + y a public number of times, so that jobs take unequal times and do not commute. */
static const char mix_text[] =
    "func.func @main(%x: tensor<i64>, %y: tensor<i64>, %n: tensor<i64>)\n"
    "    -> (tensor<i64>, tensor<i64>) {\n"
    "  %zero = stablehlo.constant dense<0> : tensor<i64>\n"
    "  %one = stablehlo.constant dense<1> : tensor<i64>\n"
    "  %r:2 = stablehlo.while(%z = %x, %i = %zero) : tensor<i64>, tensor<i64>\n"
    "  cond {\n"
    "    %more = stablehlo.compare LT, %i, %n : (tensor<i64>, tensor<i64>) -> tensor<i1>\n"
    "    stablehlo.return %more : tensor<i1>\n"
    "  } do {\n"
    "    %square = stablehlo.multiply %z, %z : tensor<i64>\n"
    "    %sum = stablehlo.add %square, %y : tensor<i64>\n"
    "    %next = stablehlo.add %i, %one : tensor<i64>\n"
    "    stablehlo.return %sum, %next : tensor<i64>, tensor<i64>\n"
    "  }\n"
    "  %out = stablehlo.add %r#0, %x : tensor<i64>\n"
    "  return %out, %out : tensor<i64>, tensor<i64>\n"
    "}\n";

typedef struct step {
    enum { MIX, PUT, GET, DROP } kind;
    unsigned x, y, target; /* a mix with the target NAMES only reads */
    uint64_t number;       /* what is put, or the turns of a mix */
    covey_tensor *tensor;
    covey_job *job;
    cv_error refusal;
    uint64_t place;
} step;

typedef struct client {
    covey_cluster *cluster;
    step *steps;
    pthread_t thread;
} client;

static void make_job(step *at, const covey_program *mix) {
    assert_covey_ok(covey_tensor_new(COVEY_INT64, 0, NULL, &at->number, &at->tensor));
    if (at->kind == PUT) {
        assert_covey_ok(covey_job_new_put(names[at->x], "secret", at->tensor, &at->job));
    } else if (at->kind == GET) {
        assert_covey_ok(covey_job_new_get(names[at->x], &at->job));
    } else if (at->kind == DROP) {
        assert_covey_ok(covey_job_new_drop(names[at->x], false, &at->job));
    } else {
        assert_covey_ok(covey_job_new(mix, &at->job));
        assert_covey_ok(covey_job_set_stored_input(at->job, 0, names[at->x]));
        assert_covey_ok(covey_job_set_stored_input(at->job, 1, names[at->y]));
        assert_covey_ok(covey_job_set_input(at->job, 2, "public", at->tensor));
        assert_covey_ok(
            covey_job_set_store(at->job, 0, at->target < NAMES ? names[at->target] : NULL));
    }
    covey_job_set_patient(at->job, true);
}

static step random_step(size_t index) {
    unsigned roll = (unsigned)(cv_test_random() % 32);
    step at = {.kind = roll < 21   ? MIX
                       : roll < 27 ? PUT
                       : roll < 31 ? GET
                                   : DROP,
               .x = (unsigned)(cv_test_random() % NAMES),
               .y = (unsigned)(cv_test_random() % NAMES),
               .target = (unsigned)(cv_test_random() % (NAMES + 2))};
    if (index % JOBS_EACH < NAMES)
        at = (step){.kind = PUT, .x = index % JOBS_EACH};
    at.number = at.kind == PUT ? cv_test_random() : cv_test_random() % 100;
    return at;
}

/* It waits for none, so the queue is deep. A submission that met a party that was down is repeated
 * under its id. */
static void *submit_all(void *argument) {
    client *self = argument;
    for (step *at = self->steps; at < self->steps + JOBS_EACH; at++) {
        covey_status status;
        unsigned tries = 0;
        do
            status = covey_job_submit(at->job, self->cluster);
        while (status != COVEY_OK && status != COVEY_ERR_INPUT && ++tries < 30);
        cv_error_keep(&at->refusal, status == COVEY_OK ? CV_OK : CV_ERR_INPUT);
    }
    return NULL;
}

static void settle(step *at, covey_cluster *cluster) {
    if (at->refusal.code != CV_OK) {
        assert_contains(at->refusal.message, "there is no value");
        return;
    }
    assert_covey_ok(covey_job_wait(at->job, cluster, CV_PATIENCE_SECONDS));
    cv_arena arena = {0};
    Covey__V1__JobInfo *info;
    assert_ok(cv_find_job(cluster, covey_job_id(at->job), &arena, &info));
    at->place = info->number;
    cv_arena_free(&arena);
}

static int by_place(const void *a, const void *b) {
    uint64_t x = ((const step *)a)->place, y = ((const step *)b)->place;
    return (x > y) - (x < y);
}

static uint64_t result_of(const step *at, size_t index) {
    uint64_t value;
    memcpy(&value, covey_tensor_elements(covey_job_result(at->job, index)), sizeof value);
    return value;
}

typedef struct model {
    uint64_t values[NAMES];
    bool exists[NAMES];
} model;

static void replay(const step *at, model *now) {
    assert_true(at->kind == PUT || now->exists[at->x]);
    if (at->kind == PUT || at->kind == DROP) {
        now->exists[at->x] = at->kind == PUT;
        now->values[at->x] = at->number;
    } else if (at->kind == GET) {
        assert_int_equal(result_of(at, 0), now->values[at->x]);
    } else {
        assert_true(now->exists[at->y]);
        uint64_t z = now->values[at->x];
        for (uint64_t turn = 0; turn < at->number; turn++)
            z = z * z + now->values[at->y];
        z += now->values[at->x];
        assert_int_equal(result_of(at, 1), z);
        if (at->target < NAMES) {
            now->exists[at->target] = true;
            now->values[at->target] = z;
        }
    }
}

static void expect_serial(step *steps) {
    model now = {0};
    uint64_t numbered = 0;
    qsort(steps, JOBS, sizeof *steps, by_place);
    for (step *at = steps; at < steps + JOBS; at++) {
        if (at->refusal.code == CV_OK) {
            assert_int_equal(at->place, ++numbered);
            replay(at, &now);
        }
        covey_job_free(at->job);
        covey_tensor_free(at->tensor);
    }
    assert_true(numbered >= JOBS / 3);
}

static void run_series(cv_plant *plant, bool with_a_kill) {
    covey_program *mix;
    client clients[CLIENTS];
    step *steps = calloc(JOBS, sizeof *steps);
    assert_non_null(steps);
    assert_covey_ok(covey_program_compile("mix", mix_text, strlen(mix_text), &mix));
    for (size_t i = 0; i < JOBS; i++) {
        char id[16];
        (void)snprintf(id, sizeof id, "job%zu", i);
        steps[i] = random_step(i);
        make_job(&steps[i], mix);
        assert_covey_ok(covey_job_set_id(steps[i].job, id));
    }
    cv_plant_start(plant);
    for (size_t k = 0; k < CLIENTS; k++) {
        clients[k].steps = steps + k * JOBS_EACH;
        assert_covey_ok(
            covey_cluster_connect(plant->trial.cluster_file.text, NULL, &clients[k].cluster));
        assert_int_equal(pthread_create(&clients[k].thread, NULL, submit_all, &clients[k]), 0);
    }
    if (with_a_kill) {
        unsigned party = (unsigned)(cv_test_random() % CV_TRIAL_PARTIES);
        cv_process_await(&plant->trial.daemons[party], "started", 12);
        cv_trial_stop(&plant->trial, party, SIGKILL);
        cv_plant_start(plant);
    }
    for (size_t k = 0; k < CLIENTS; k++)
        assert_int_equal(pthread_join(clients[k].thread, NULL), 0);
    for (size_t i = 0; i < JOBS; i++)
        settle(&steps[i], clients[0].cluster);
    for (size_t k = 0; k < CLIENTS; k++)
        assert_covey_ok(covey_cluster_close(clients[k].cluster));
    expect_serial(steps);
    covey_program_free(mix);
    free(steps);
}

static void concurrent_jobs_equal_their_serial_order(void **state) {
    run_series(*state, false);
}

static void so_they_do_when_a_party_is_killed_among_them(void **state) {
    run_series(*state, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_PLANT_TEST(concurrent_jobs_equal_their_serial_order),
        CV_PLANT_TEST(so_they_do_when_a_party_is_killed_among_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
