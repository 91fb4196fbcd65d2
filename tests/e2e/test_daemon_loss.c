/* A party or a client that goes away in mid-job. */
#include <signal.h>
#include <stdio.h>

#include "base/file.h"
#include "tests/support/rig.h"
#include "tests/support/test.h"

enum { PROMISED_MS = 5000 };

/* Writes a .npy file of one element, and makes the `covey run` word for it. */
static cv_path write_input(cv_rig *rig, const char *visibility, const char *type, const char *shape,
                           int64_t value) {
    char file[128 + sizeof value] = "\x93NUMPY\x01\x00\x76";
    char header[128];
    (void)snprintf(header, sizeof header, "{'descr': '<%s', 'fortran_order': False, 'shape': %s}",
                   type, shape);
    (void)snprintf(file + 10, 119, "%-117.117s\n", header);
    memcpy(file + 128, &value, sizeof value);
    cv_path path = cv_path_in(&rig->trial.folder, visibility), word;
    assert_ok(cv_file_write(path.text, file, 128 + (size_t)(type[1] - '0'), 0600));
    assert_true(snprintf(word.text, PATH_MAX, "%s:%s", visibility, path.text) < PATH_MAX);
    return word;
}

/* Returns once every daemon executes a job of `covey run` that would take hours. */
static void start_endless_command(cv_rig *rig, cv_process *command) {
    cv_bytes text = cv_rig_program(1);
    cv_path program = cv_folder_write(&rig->trial.folder, "turns.mlir", (const char *)text.data);
    cv_bytes_free(&text);
    cv_path x = write_input(rig, "secret", "i8", "(1,)", 3);
    cv_path y = write_input(rig, "p1", "i8", "(1,)", 4);
    cv_path turns = write_input(rig, "public", "i4", "()", CV_FOREVER);
    cv_process_start(command, CV_WORDS(CV_COVEY, "run", program.text, x.text, y.text, turns.text,
                                       "--cluster", rig->trial.cluster_file.text));
    CV_EACH_PARTY(party) {
        cv_rig_await_log(rig, party, "started", 1);
    }
}

static void bring_back(cv_rig *rig, unsigned lost, int signal_number) {
    if (signal_number == SIGSTOP) {
        cv_process_signal(&rig->trial.daemons[lost], SIGCONT);
        cv_rig_await_log(rig, lost, "failed", 1);
    } else {
        assert_int_equal(cv_process_wait(&rig->trial.daemons[lost]),
                         signal_number == SIGKILL ? 128 + SIGKILL : 0);
        cv_trial_start(&rig->trial, lost);
    }
    cv_rig_become(rig, rig->trial.identity_file.text);
}

static void lose_party(cv_rig *rig, unsigned lost, int signal_number) {
    char name[8], words[64];
    (void)snprintf(name, sizeof name, "p%u", lost);
    (void)snprintf(words, sizeof words, "lost party %s", name);
    cv_process command = {0};
    start_endless_command(rig, &command);
    uint64_t start = uv_hrtime();
    cv_process_signal(&rig->trial.daemons[lost], signal_number);
    assert_int_equal(cv_process_wait(&command), 1);
    assert_contains(cv_process_errors(&command), name);
    CV_EACH_PARTY(party) {
        if (party != lost)
            cv_rig_await_log(rig, party, words, 1);
    }
    assert_in_range((uv_hrtime() - start) / 1000000, 0, PROMISED_MS);
    cv_process_free(&command);
}

static void lose_each_party(void **state, int signal_number) {
    cv_rig *rig = *state;
    CV_EACH_PARTY(lost) {
        cv_rig_start(rig);
        lose_party(rig, lost, signal_number);
        bring_back(rig, lost, signal_number);
        cv_rig_expect_service(rig);
        cv_rig_stop(rig, SIGTERM);
    }
}

static void a_killed_party_is_named(void **state) {
    lose_each_party(state, SIGKILL);
}

static void a_frozen_party_is_named(void **state) {
    lose_each_party(state, SIGSTOP);
}

static void a_stopped_party_is_named(void **state) {
    lose_each_party(state, SIGTERM);
}

static void a_stopping_party_fails_jobs_at_every_stage(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *jobs[] = {cv_rig_job_new(rig, 5, 1), cv_rig_job_new(rig, 5, 1),
                          cv_rig_job_new(rig, 5, 1), cv_rig_job_new(rig, 100000, CV_FOREVER)};
    cv_rig_send_header(jobs[0], 0);
    cv_rig_propose(jobs[1], 0);
    cv_rig_propose(jobs[2], 0);
    cv_rig_send_inputs(jobs[2], 0);
    cv_rig_submit(jobs[3]);
    cv_rig_await_log(rig, 0, "started", 1);
    cv_process_signal(&rig->trial.daemons[0], SIGTERM);
    CV_EACH_PARTY(party) {
        cv_rig_expect_failure(jobs[3], party, CV_CODE(CANCELLED), "p0: the daemon is stopping");
    }
    for (size_t k = 0; k < CV_COUNT(jobs); k++) {
        cv_rig_expect_failure(jobs[k], 0, CV_CODE(CANCELLED), "p0: the daemon is stopping");
        cv_rig_job_free(jobs[k]);
    }
    assert_int_equal(cv_process_wait(&rig->trial.daemons[0]), 0);
}

static void a_killed_client_ends_its_job(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_process command = {0};
    start_endless_command(rig, &command);
    cv_process_free(&command);
    CV_EACH_PARTY(party) {
        cv_rig_await_log(rig, party, "the client left", 1);
    }
    cv_rig_expect_service(rig);
}

static void a_client_that_leaves_one_party_ends_the_job_at_all(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 5, CV_FOREVER);
    cv_rig_submit(job);
    cv_rig_await_log(rig, 1, "started", 1);
    cv_call_cancel(job->calls[1].call);
    job->calls[1].call = NULL;
    cv_rig_expect_failure(job, 0, CV_CODE(CANCELLED), "p1: the client left");
    cv_rig_expect_failure(job, 2, CV_CODE(CANCELLED), "p1: the client left");
    cv_rig_job_free(job);
    cv_rig_expect_service(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_RIG_TEST(a_killed_party_is_named),
        CV_RIG_TEST(a_frozen_party_is_named),
        CV_RIG_TEST(a_stopped_party_is_named),
        CV_RIG_TEST(a_stopping_party_fails_jobs_at_every_stage),
        CV_RIG_TEST(a_killed_client_ends_its_job),
        CV_RIG_TEST(a_client_that_leaves_one_party_ends_the_job_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
