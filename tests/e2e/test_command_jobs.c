/* submit, wait, cancel and run on one trial cluster, and the library's side of them. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/public.h"

#define COVEY(...) CV_WORDS(CV_COVEY, __VA_ARGS__)
#define RUN(...) COVEY("run", "--cluster", trial.cluster_file.text, product.text, __VA_ARGS__)
#define SUBMIT(...) COVEY("submit", product.text, __VA_ARGS__)
#define AS_OWNER "--identity", owner.text
#define SQUARES "result 0: tensor<2xi32>\n[9, 16]\n"

/* `owner` has stored `input` as @theirs, so a job of the analyst that reads it awaits consent. */
static cv_trial trial;
static cv_path product, input, owner;

/* Of the job that a command has said it is waiting with. */
static cv_id_text pending_id(cv_process *command) {
    cv_id_text id;
    cv_process_await(command, "awaits the consent of p1", 1);
    assert_int_equal(sscanf(cv_process_errors(command), "covey: job %32[0-9a-f]", id.text), 1);
    return id;
}

static void a_wait_can_be_repeated_with_a_prefix(void **state) {
    cv_id_text id = cv_expect_job_id(SUBMIT(input.text, input.text));
    cv_expect_output(SQUARES, COVEY("wait", id.text));
    id.text[8] = 0;
    cv_expect_output(SQUARES, COVEY("wait", id.text, "--timeout", "1h"));
    cv_path out = cv_path_in(&trial.folder, "out");
    cv_expect_printed("\"rounds\": ",
                      COVEY("wait", id.text, "--out", out.text, "--stats=/dev/stdout"));
    assert_int_equal(access(cv_path_in(&out, "0.npy").text, R_OK), 0);
    cv_expect_exit(2, "there is no job 0000000000000000", COVEY("wait", "0000000000000000"));
    (void)state;
}

static void an_ambiguous_prefix_is_refused(void **state) {
    const char *ids[] = {"abcdef0123456789abcdef0123456780", "abcdef0123456789abcdef0123456781"};
    for (size_t k = 0; k < CV_COUNT(ids); k++)
        assert_string_equal(cv_expect_job_id(SUBMIT(input.text, input.text, "--id", ids[k])).text,
                            ids[k]);
    cv_expect_exit(2, "give more digits", COVEY("wait", "ABCDEF01"));
    (void)state;
}

static void a_chosen_id_makes_a_repeat_the_same_job(void **state) {
    cv_path other = cv_vector_file(&trial.folder, "other.npy", COVEY_INT32, 2, (int32_t[]){1, 1});
    cv_expect_output(SQUARES, RUN(input.text, input.text, "--id", "monday"));
    cv_expect_output(SQUARES, RUN(other.text, other.text, "--id", "monday"));
    cv_id_text mine = cv_expect_job_id(SUBMIT(input.text, input.text, "--id", "monday"));
    cv_id_text theirs = cv_expect_job_id(SUBMIT(input.text, input.text, "--id=monday", AS_OWNER));
    assert_string_not_equal(mine.text, theirs.text);
    cv_expect_exit(2, "id", SUBMIT(input.text, input.text, "--id=monday", "--store=different"));
    (void)state;
}

static void only_recipients_get_results(void **state) {
    cv_id_text id = cv_expect_job_id(SUBMIT(input.text, input.text, "--to", "op1,op2"));
    cv_expect_printed(" is done\nresult 0 is for others", COVEY("wait", id.text));
    cv_expect_output(SQUARES, COVEY("wait", id.text, AS_OWNER));
    cv_expect_output("result 0 is for others: tensor<2xi32>\n",
                     RUN(input.text, input.text, "--to", "op1"));
    (void)state;
}

static void a_time_limit_ends_the_wait_and_not_the_job(void **state) {
    cv_process command = {0};
    assert_int_equal(cv_process_run(&command, RUN("@theirs", input.text, "--timeout", "0.1")), 1);
    cv_id_text id = pending_id(&command);
    assert_contains(cv_process_errors(&command), "timed out after 0.1 s: job ");
    cv_process_free(&command);
    cv_expect_exit(1, "awaits the consent of p1; follow", COVEY("wait", id.text, "--timeout=0"));
    cv_expect_exit(0, "", COVEY("approve", id.text, AS_OWNER));
    cv_expect_printed(SQUARES, COVEY("wait", id.text));
    (void)state;
}

static void run_waits_for_consent_and_then_discards(void **state) {
    cv_process command = {0};
    cv_process_start(&command, RUN("@theirs", input.text, "--log-ops"));
    cv_id_text id = pending_id(&command);
    cv_expect_exit(0, "", COVEY("approve", id.text, AS_OWNER));
    assert_int_equal(cv_process_wait(&command), 0);
    assert_string_equal(cv_process_output(&command), SQUARES);
    cv_process_await(&command, "multiply", 3);

    /* The command does not wait long for the daemons to have discarded. */
    unsigned tries = 100 * CV_PATIENCE_SECONDS;
    while (cv_process_run(&command, COVEY("wait", id.text)) == 0 && tries-- > 0)
        usleep(10000);
    assert_contains(cv_process_errors(&command), "discarded");
    cv_process_free(&command);
    (void)state;
}

static void results_that_cannot_be_written_stay_at_the_parties(void **state) {
    cv_process command = {0};
    cv_path out = cv_path_in(&trial.folder, "taken");
    cv_process_start(&command, RUN("@theirs", input.text, "--out", out.text));
    cv_id_text id = pending_id(&command);
    cv_folder_write(&trial.folder, "taken", "");
    cv_expect_exit(0, "", COVEY("approve", id.text, AS_OWNER));
    assert_int_equal(cv_process_wait(&command), 1);
    assert_contains(cv_process_errors(&command), "the job is done, and `covey wait ");
    cv_process_free(&command);
    cv_expect_output(SQUARES, COVEY("wait", id.text));
    (void)state;
}

static void a_signal_cancels_the_job_of_run(void **state) {
    static const int signals[] = {SIGINT, SIGTERM};
    assert_true(signal(SIGINT, SIG_DFL) != SIG_ERR); /* a shell ignores it in the background */
    for (size_t k = 0; k < CV_COUNT(signals); k++) {
        cv_process command = {0};
        cv_process_start(&command, RUN("@theirs", input.text));
        cv_id_text id = pending_id(&command);
        cv_process_signal(&command, signals[k]);
        assert_int_equal(cv_process_wait(&command), 128 + signals[k]);
        assert_contains(cv_process_errors(&command), "covey: cancelled job ");
        cv_process_free(&command);
        cv_expect_exit(1, "cancel", COVEY("wait", id.text));
    }
    (void)state;
}

static void a_wait_outlasts_a_restart_of_every_party(void **state) {
    cv_process command = {0};
    cv_process_start(&command, SUBMIT("@theirs", input.text));
    cv_id_text id = pending_id(&command);
    assert_int_equal(cv_process_wait(&command), 0);
    cv_process_start(&command, COVEY("wait", id.text));
    pending_id(&command);
    assert_int_equal(cv_trial_stop(&trial, 2, SIGTERM), 0);
    cv_process_await(&command, "lost p2", 1);
    cv_trial_stop(&trial, 0, SIGKILL);
    cv_trial_stop(&trial, 1, SIGKILL);
    cv_trial_start_all(&trial);
    cv_expect_job_id(SUBMIT(input.text, input.text)); /* which takes the parties' meeting again */
    cv_expect_exit(0, "", COVEY("approve", id.text, AS_OWNER));
    assert_int_equal(cv_process_wait(&command), 0);
    assert_string_equal(cv_process_output(&command), SQUARES);
    cv_process_free(&command);
    (void)state;
}

static void a_job_says_why_a_grant_no_longer_serves_it(void **state) {
    cv_expect_exit(0, "",
                   COVEY("grant", product.text, "@theirs", "@theirs", "--to", "analyst", "--uses",
                         "1", "--expires", "1d", AS_OWNER));
    cv_expect_printed(SQUARES, RUN("@theirs", "@theirs"));
    cv_expect_exit(0, "is used up)", SUBMIT("@theirs", "@theirs"));
    (void)state;
}

static void run_without_a_cluster_ignores_the_environment(void **state) {
    cv_expect_exit(2, "throwaway", COVEY("run", product.text, "@theirs", input.text));
    (void)state;
}

static void interrupt_when_pending(void *cluster, covey_state state, const char *obstacle) {
    if (state == COVEY_STATE_PENDING && strstr(obstacle, "consent of p1") != NULL)
        covey_cluster_interrupt(cluster);
}

static void the_library_keeps_a_handle_across_a_restart(void **state) {
    covey_cluster *cluster;
    covey_job *job;
    assert_covey_ok(covey_cluster_connect(trial.cluster_file.text, NULL, &cluster));
    assert_covey_ok(covey_job_new_get("theirs", &job));
    covey_job_set_progress(job, interrupt_when_pending, cluster);
    assert_fails(covey_job_run(job, cluster), COVEY_ERR_UNFINISHED, "interrupted");
    assert_int_equal(covey_job_state(job), COVEY_STATE_PENDING);
    covey_job_set_progress(job, NULL, NULL);
    assert_fails(covey_job_wait(job, cluster, 0), COVEY_ERR_UNFINISHED, "consent of p1");
    cv_expect_exit(0, "", COVEY("approve", covey_job_id(job), AS_OWNER));
    assert_covey_ok(covey_job_wait(job, cluster, COVEY_NO_LIMIT));
    assert_memory_equal(covey_tensor_elements(covey_job_result(job, 0)), ((int32_t[]){3, -4}), 8);

    cv_trial_stop(&trial, 1, SIGKILL);
    cv_trial_start(&trial, 1);
    assert_covey_ok(covey_job_discard(job, cluster));
    assert_fails(covey_job_wait(job, cluster, COVEY_NO_LIMIT), COVEY_ERR_JOB, "discarded");
    assert_null(covey_job_result(job, 0));
    covey_job_free(job);
    assert_covey_ok(covey_cluster_close(cluster));
    (void)state;
}

static int set_up(void **state) {
    (void)state;
    cv_trial_init(&trial);
    cv_trial_start_all(&trial);
    product = cv_folder_write(&trial.folder, "product.mlir", cv_product_text("2xi32"));
    input = cv_vector_file(&trial.folder, "input.npy", COVEY_INT32, 2, (int32_t[]){3, -4});
    owner = cv_path_in(&trial.folder, "op1.pem");
    int error = setenv("COVEY_CLUSTER", trial.cluster_file.text, 1) | unsetenv("COVEY_IDENTITY");
    cv_expect_printed("stored @theirs", COVEY("put", "theirs", input.text, AS_OWNER));
    return error;
}

static int tear_down(void **state) {
    (void)state;
    cv_trial_free(&trial);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_can_be_repeated_with_a_prefix),
        cmocka_unit_test(an_ambiguous_prefix_is_refused),
        cmocka_unit_test(a_chosen_id_makes_a_repeat_the_same_job),
        cmocka_unit_test(only_recipients_get_results),
        cmocka_unit_test(a_time_limit_ends_the_wait_and_not_the_job),
        cmocka_unit_test(run_waits_for_consent_and_then_discards),
        cmocka_unit_test(results_that_cannot_be_written_stay_at_the_parties),
        cmocka_unit_test(a_signal_cancels_the_job_of_run),
        cmocka_unit_test(a_wait_outlasts_a_restart_of_every_party),
        cmocka_unit_test(run_without_a_cluster_ignores_the_environment),
        cmocka_unit_test(the_library_keeps_a_handle_across_a_restart),
        cmocka_unit_test(a_job_says_why_a_grant_no_longer_serves_it),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
