/* SIGTERM at a real daemon that has work. */
#include <signal.h>

#include "tests/support/plant.h"

/* It keeps its argument through a thousand comparisons. */
static const char long_text[] =
    "func.func @main(%x: tensor<1xi32>) -> tensor<1xi32> {\n"
    "  %zero = stablehlo.constant dense<0> : tensor<i32>\n"
    "  %one = stablehlo.constant dense<1> : tensor<i32>\n"
    "  %last = stablehlo.constant dense<1000> : tensor<i32>\n"
    "  %0:2 = stablehlo.while(%i = %zero, %z = %x) : tensor<i32>, tensor<1xi32>\n"
    "  cond {\n"
    "    %more = stablehlo.compare LT, %i, %last : (tensor<i32>, tensor<i32>) -> tensor<i1>\n"
    "    stablehlo.return %more : tensor<i1>\n"
    "  } do {\n"
    "    %next = stablehlo.add %i, %one : tensor<i32>\n"
    "    %same = stablehlo.maximum %z, %x : tensor<1xi32>\n"
    "    stablehlo.return %next, %same : tensor<i32>, tensor<1xi32>\n"
    "  }\n"
    "  return %0#1 : tensor<1xi32>\n"
    "}\n";

static void await_start(cv_plant *plant) {
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        cv_process_await(&plant->trial.daemons[party], "of analyst started", 1);
}

static void begin_to_drain(cv_plant *plant, unsigned party) {
    cv_process_signal(&plant->trial.daemons[party], SIGTERM);
    cv_process_await(&plant->trial.daemons[party], "draining on SIGTERM", 1);
}

static void expect_end(cv_plant *plant, unsigned party, const char *last_words) {
    cv_process *daemon = &plant->trial.daemons[party];
    assert_int_equal(cv_process_wait(daemon), 0);
    assert_contains(cv_process_errors(daemon), last_words);
}

static void a_running_job_ends_and_its_client_gets_the_result(void **state) {
    cv_plant *plant = *state;
    cv_path program = cv_folder_write(&plant->trial.folder, "long.mlir", long_text);
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        cv_plant_edit(plant, party, NULL, "timeouts: {drain: 1h}\n");
    cv_plant_start(plant);
    cv_plant_launch(plant, &plant->command, "analyst",
                    CV_WORDS("run", program.text, plant->three.text));
    await_start(plant);
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        begin_to_drain(plant, party);
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        expect_end(plant, party, "drained, and stopping");
    if (cv_process_wait(&plant->command) != 0)
        cv_test_fail("%s", cv_process_errors(&plant->command));
    assert_contains(cv_process_output(&plant->command), "[3]");
}

static void a_draining_party_takes_and_starts_nothing(void **state) {
    cv_plant *plant = *state;
    cv_inquirer watching;
    cv_plant_edit(plant, 0, NULL, "limits: {jobs: 1}\n");
    cv_plant_edit(plant, 1, NULL, "timeouts: {drain: 1h}\n");
    cv_plant_start(plant);
    cv_job_name endless = cv_plant_submit(plant, &plant->endless);
    cv_job_name queued = cv_plant_submit(plant, &plant->square);
    await_start(plant);
    cv_inquirer_open(&watching, plant, "analyst", 1, "Watch", "");
    cv_inquirer_await(&watching, CV_SERVING);

    begin_to_drain(plant, 1);
    cv_inquirer_await(&watching, CV_NOT_SERVING);
    cv_inquirer_close(&watching);
    cv_plant_await_metric(plant, 1, "covey_draining", 1);
    cv_plant_await_metric(plant, 0, "covey_serving", 0);
    cv_plant_expect(plant, "analyst", 1, "draining",
                    CV_WORDS("submit", plant->square.text, plant->three.text));
    (void)cv_plant_covey(plant, "analyst", CV_WORDS("cancel", endless.text));
    expect_end(plant, 1, "drained, and stopping");
    cv_plant_await_metric(plant, 0, "covey_jobs{state=\"queued\"}", 1);

    cv_plant_start(plant);
    cv_plant_expect(plant, "analyst", 0, "[9]", CV_WORDS("wait", queued.text));
}

static void what_the_time_limit_cuts_off_runs_again(void **state) {
    cv_plant *plant = *state;
    cv_plant_edit(plant, 2, NULL, "timeouts: {drain: 1}\n");
    cv_plant_start(plant);
    (void)cv_plant_submit(plant, &plant->endless);
    await_start(plant);
    begin_to_drain(plant, 2);
    expect_end(plant, 2, "timeouts.drain has passed");
    cv_plant_start(plant);
    cv_process_await(&plant->trial.daemons[2], "of analyst started", 1);
    cv_plant_await_metric(plant, 0, "covey_retries_total", 1);
}

static void a_second_signal_or_sigint_does_not_wait(void **state) {
    cv_plant *plant = *state;
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        cv_plant_edit(plant, party, NULL, "timeouts: {drain: 1h}\n");
    cv_plant_start(plant);
    (void)cv_plant_submit(plant, &plant->endless);
    await_start(plant);
    begin_to_drain(plant, 1);
    cv_process_signal(&plant->trial.daemons[1], SIGTERM);
    expect_end(plant, 1, "stopping on a second SIGTERM");

    cv_plant_start(plant);
    cv_process_await(&plant->trial.daemons[1], "of analyst started", 1);
    cv_process_signal(&plant->trial.daemons[1], SIGINT);
    expect_end(plant, 1, "stopping on SIGINT");
}

static void no_party_waits_for_a_sequencer_that_is_gone(void **state) {
    cv_plant *plant = *state;
    cv_plant_edit(plant, 1, NULL, "timeouts: {drain: 1h}\n");
    cv_plant_start(plant);
    (void)cv_plant_submit(plant, &plant->endless);
    await_start(plant);
    begin_to_drain(plant, 1);
    cv_trial_stop(&plant->trial, 0, SIGKILL);
    expect_end(plant, 1, "the sequencer cannot be reached");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_PLANT_TEST(a_running_job_ends_and_its_client_gets_the_result),
        CV_PLANT_TEST(a_draining_party_takes_and_starts_nothing),
        CV_PLANT_TEST(what_the_time_limit_cuts_off_runs_again),
        CV_PLANT_TEST(a_second_signal_or_sigint_does_not_wait),
        CV_PLANT_TEST(no_party_waits_for_a_sequencer_that_is_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
