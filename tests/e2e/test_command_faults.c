/* The covey command when it is killed, or when its daemons are missing, lost or unwilling. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/public.h"

#define RUN_RICHEST(covey, ...) CV_WORDS(covey, "run", CV_RICHEST_PROGRAM, __VA_ARGS__)

static const char endless_text[] = "func.func @main(%x: tensor<i32>) -> tensor<i32> {\n"
                                   "  %0 = stablehlo.while(%z = %x) : tensor<i32>\n"
                                   "  cond {\n"
                                   "    %yes = stablehlo.constant dense<true> : tensor<i1>\n"
                                   "    stablehlo.return %yes : tensor<i1>\n"
                                   "  } do {\n"
                                   "    %square = stablehlo.multiply %z, %z : tensor<i32>\n"
                                   "    stablehlo.return %square : tensor<i32>\n"
                                   "  }\n"
                                   "  return %0 : tensor<i32>\n"
                                   "}\n";

static cv_path folder;

/* Returns once the job is executing. `option` is one more word. */
static void start_endless_job(cv_process *command, const char *option) {
    cv_path program = cv_folder_write(&folder, "endless.mlir", endless_text);
    cv_process_start(command, CV_WORDS(CV_COVEY, "run", program.text, "examples/richest/bob.npy",
                                       "--log-ops", option));
    cv_process_await(command, "multiply", 3);
}

static const char *final_message(cv_process *command) {
    const char *message = strstr(cv_process_errors(command), "covey: ");
    assert_non_null(message);
    for (const char *later; (later = strstr(message + 1, "\ncovey: ")) != NULL;)
        message = later;
    return message;
}

static cv_id_text advised_id(const char *message) {
    cv_id_text id;
    const char *advice = strstr(message, "`covey wait ");
    assert_non_null(advice);
    assert_int_equal(sscanf(advice, "`covey wait %32[0-9a-f]", id.text), 1);
    return id;
}

/* Orphans come to this process. Returns how many ended well, once none is left. */
static unsigned reap_orphans(void) {
    alarm(CV_PATIENCE_SECONDS);
    unsigned count = 0;
    for (int how; wait(&how) > 0;)
        count += WIFEXITED(how) && WEXITSTATUS(how) == 0;
    assert_int_equal(errno, ECHILD);
    alarm(0);
    return count;
}

static void a_killed_command_leaves_nothing_behind(void **state) {
    static const int signals[] = {SIGINT, SIGTERM, SIGKILL};
    cv_path scratch = cv_folder_new();
    assert_int_equal(setenv("TMPDIR", scratch.text, 1), 0);
    for (size_t k = 0; k < CV_COUNT(signals); k++) {
        cv_process command = {0};
        start_endless_job(&command, NULL);
        cv_process_signal(&command, signals[k]);
        assert_int_equal(cv_process_wait(&command), 128 + signals[k]);
        assert_int_equal(reap_orphans(), 3);
        cv_process_free(&command);
    }
    assert_int_equal(unsetenv("TMPDIR"), 0);
    assert_int_equal(rmdir(scratch.text), 0);
    (void)state;
}

/* A copy of the command, beside a script that stands for coveyd. */
static cv_path command_beside(const char *script) {
    cv_path copy = cv_path_in(&folder, "covey");
    cv_expect_output("", CV_WORDS("cp", CV_COVEY, copy.text));
    assert_ok(cv_file_write(cv_path_in(&folder, "coveyd").text, script, strlen(script), 0700));
    return copy;
}

static void a_throwaway_daemon_that_ends_badly_fails_the_command(void **state) {
    cv_path covey = command_beside("#!/bin/sh\nexit 3\n");
    cv_expect_exit(1, "p0 ended with status 3", RUN_RICHEST(covey.text, CV_RICHEST_INPUTS));
    covey = command_beside("#!/bin/sh\n" CV_BUILD_DIR
                           "/bin/coveyd \"$@\"\necho alas >&2\nkill -KILL $$\n");
    cv_expect_exit(1, "alas", RUN_RICHEST(covey.text, CV_RICHEST_INPUTS));
    cv_expect_exit(1, "p0 died of signal 9", RUN_RICHEST(covey.text, CV_RICHEST_INPUTS));
    assert_int_equal(reap_orphans(), 0);
    (void)state;
}

static void coveyd_is_looked_for_on_the_path(void **state) {
    cv_path covey = command_beside("");
    assert_int_equal(unlink(cv_path_in(&folder, "coveyd").text), 0);
    const char *path = "PATH=" CV_BUILD_DIR "/bin";
    cv_expect_output(CV_RICHEST_OUTPUT, CV_WORDS("env", path, covey.text, "run", CV_RICHEST_PROGRAM,
                                                 CV_RICHEST_INPUTS));
    cv_expect_exit(
        1, "cannot find coveyd",
        CV_WORDS("env", "PATH=examples", covey.text, "run", CV_RICHEST_PROGRAM, CV_RICHEST_INPUTS));
    (void)state;
}

static void a_lost_party_is_named_and_missed_until_it_is_back(void **state) {
    static cv_trial trial;
    cv_trial_init(&trial);
    cv_trial_start_all(&trial);
    char cluster[PATH_MAX + 16];
    (void)snprintf(cluster, sizeof cluster, "--cluster=%s", trial.cluster_file.text);
    cv_process command = {0};
    start_endless_job(&command, cluster);
    cv_trial_stop(&trial, 1, SIGKILL);
    assert_int_equal(cv_process_wait(&command), 1);
    assert_contains(final_message(&command), "lost p1");
    assert_contains(final_message(&command), "is run again once the party is back");
    cv_id_text id = advised_id(final_message(&command));
    cv_process_free(&command);

    cv_expect_exit(1, "p1", RUN_RICHEST(CV_COVEY, CV_RICHEST_INPUTS, cluster));
    cv_process_start(&command, CV_WORDS(CV_COVEY, "wait", id.text, "--log-ops", cluster));
    cv_process_await(&command, "lost p1", 1);
    cv_trial_start(&trial, 1);
    cv_process_await(&command, "multiply", 3);
    cv_expect_printed("cancelled", CV_WORDS(CV_COVEY, "cancel", id.text, cluster));
    assert_int_equal(cv_process_wait(&command), 1);
    assert_contains(final_message(&command), "cancel");
    cv_process_free(&command);
    cv_expect_output(CV_RICHEST_OUTPUT, RUN_RICHEST(CV_COVEY, CV_RICHEST_INPUTS, cluster));
    cv_trial_free(&trial);
    (void)state;
}

static void only_a_listed_identity_is_served(void **state) {
    static cv_trial trial;
    static cv_trial strangers;
    cv_trial_init(&trial);
    cv_trial_init(&strangers);
    cv_trial_start_all(&trial);
    cv_path moved = cv_path_in(&trial.folder, "moved.pem");
    assert_int_equal(rename(trial.identity_file.text, moved.text), 0);
    cv_expect_exit(1, "certificate",
                   RUN_RICHEST(CV_COVEY, CV_RICHEST_INPUTS, "--cluster", trial.cluster_file.text,
                               "--identity", strangers.identity_file.text));
    cv_expect_output(CV_RICHEST_OUTPUT,
                     RUN_RICHEST(CV_COVEY, CV_RICHEST_INPUTS, "--cluster", trial.cluster_file.text,
                                 "--identity", moved.text));
    cv_trial_free(&strangers);
    cv_trial_free(&trial);
    (void)state;
}

static void one_partys_refusal_is_the_cause(void **state) {
    static cv_trial trial;
    cv_trial_init(&trial);
    cv_folder_write(&trial.folder, "p2.yaml",
                    "party: p2\ncluster: cluster.yaml\nidentity: p2.key\ndata: memory\n"
                    "limits:\n  input_bytes: 1MiB\n");
    cv_trial_start_all(&trial);
    static const int64_t zeros[100000];
    cv_path program = cv_folder_write(&folder, "large.mlir", cv_product_text("100000xi64"));
    cv_path input = cv_vector_file(&folder, "large.npy", COVEY_INT64, 100000, zeros);
    cv_expect_exit(1, "covey: p2: ",
                   CV_WORDS(CV_COVEY, "run", program.text, input.text, input.text, "--cluster",
                            trial.cluster_file.text));
    cv_trial_free(&trial);
    (void)state;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_command_leaves_nothing_behind),
        cmocka_unit_test(a_throwaway_daemon_that_ends_badly_fails_the_command),
        cmocka_unit_test(coveyd_is_looked_for_on_the_path),
        cmocka_unit_test(a_lost_party_is_named_and_missed_until_it_is_back),
        cmocka_unit_test(only_a_listed_identity_is_served),
        cmocka_unit_test(one_partys_refusal_is_the_cause),
    };
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    folder = cv_folder_new();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cv_folder_remove(&folder);
    return failures;
}
