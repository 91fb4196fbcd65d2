/* Each limit of a real daemon refuses clearly, and the daemon serves on. */
#include <stdio.h>

#include "tests/support/plant.h"

#define SQUARE(plant) CV_WORDS("run", (plant)->square.text, (plant)->three.text)

/* It sums two million numbers made from its argument: 32 MB as shares, 8 MB in the clear. */
static const char hungry_text[] =
    "func.func @main(%x: tensor<1xi32>) -> tensor<i32> {\n"
    "  %zero = stablehlo.constant dense<0> : tensor<i32>\n"
    "  %i = stablehlo.iota dim = 0 : tensor<2000000xi32>\n"
    "  %0 = stablehlo.broadcast_in_dim %x, dims = [0] : (tensor<1xi32>) -> tensor<2000000xi32>\n"
    "  %1 = stablehlo.add %0, %i : tensor<2000000xi32>\n"
    "  %2 = stablehlo.reduce(%1 init: %zero) applies stablehlo.add across dimensions = [0]\n"
    "       : (tensor<2000000xi32>, tensor<i32>) -> tensor<i32>\n"
    "  return %2 : tensor<i32>\n"
    "}\n";

static void expect_refusal(cv_plant *plant, const char *party, const char *limit,
                           const char *const *words) {
    assert_int_not_equal(cv_plant_covey(plant, "analyst", words), 0);
    assert_contains(cv_process_errors(&plant->command), party);
    assert_contains(cv_process_errors(&plant->command), limit);
}

static void a_job_too_large_for_one_party_never_starts(void **state) {
    cv_plant *plant = *state;
    cv_path hungry = cv_folder_write(&plant->trial.folder, "hungry.mlir", hungry_text);
    cv_plant_edit(plant, 2, NULL, "limits: {memory_bytes: 16MiB}\n");
    cv_plant_start(plant);
    expect_refusal(plant, "p2", "limits.memory_bytes is 16 MiB",
                   CV_WORDS("run", hungry.text, plant->three.text));
    cv_plant_await_metric(plant, 2, "covey_refusals_total", 1);
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        assert_null(strstr(cv_process_errors(&plant->trial.daemons[party]), "analyst started"));

    /* The same job on a value that is another's takes nothing there. */
    char own[PATH_MAX + 4];
    (void)snprintf(own, sizeof own, "p1:%s", plant->three.text);
    cv_plant_expect(plant, "analyst", 0, "result 0", CV_WORDS("run", hungry.text, own));
}

static void jobs_past_the_limit_wait_their_turn(void **state) {
    cv_plant *plant = *state;
    cv_plant_edit(plant, 2, NULL, "limits: {jobs: 1}\n");
    cv_plant_start(plant);
    cv_job_name endless = cv_plant_submit(plant, &plant->endless);
    cv_job_name second = cv_plant_submit(plant, &plant->square);
    cv_plant_await_metric(plant, 2, "covey_jobs{state=\"running\"}", 1);
    cv_plant_await_metric(plant, 2, "covey_jobs{state=\"queued\"}", 1);
    cv_plant_expect(plant, "analyst", 0, "", CV_WORDS("cancel", endless.text));
    cv_plant_expect(plant, "analyst", 0, "[9]", CV_WORDS("wait", second.text));
}

static void one_client_cannot_fill_the_queue(void **state) {
    cv_plant *plant = *state;
    cv_plant_edit(plant, 1, NULL, "limits: {queued_jobs: 1}\n");
    cv_plant_start(plant);
    cv_job_name endless = cv_plant_submit(plant, &plant->endless);
    expect_refusal(plant, "p1", "limits.queued_jobs is 1", SQUARE(plant));
    cv_plant_expect(plant, "op0", 0, "[9]", SQUARE(plant));
    cv_plant_expect(plant, "analyst", 0, "", CV_WORDS("cancel", endless.text));
    cv_plant_await_metric(plant, 1, "covey_jobs_failed_total", 1);
    cv_plant_expect(plant, "analyst", 0, "[9]", SQUARE(plant));
}

static void a_value_past_the_storage_limit_is_stored_nowhere(void **state) {
    static int32_t zeros[100000];
    cv_plant *plant = *state;
    cv_path large = cv_vector_file(&plant->trial.folder, "large.npy", COVEY_INT32, 100000, zeros);
    cv_plant_edit(plant, 1, NULL, "limits: {storage_bytes: 1MiB}\n");
    cv_plant_start(plant);
    expect_refusal(plant, "p1", "storage limit", CV_WORDS("put", "large", large.text));
    cv_plant_expect(plant, "analyst", 0, "", CV_WORDS("put", "small", plant->three.text));
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        cv_plant_await_metric(plant, party, "covey_values", 1);
}

static void a_connection_past_the_limit_is_refused(void **state) {
    cv_plant *plant = *state;
    cv_inquirer holding;
    cv_plant_edit(plant, 1, NULL, "limits: {connections: 1}\n");
    cv_plant_start(plant);
    cv_inquirer_open(&holding, plant, "op0", 1, "Watch", "");
    cv_inquirer_await(&holding, CV_SERVING);
    cv_plant_await_metric(plant, 1, "covey_connections", 1);
    expect_refusal(plant, "p1", "connections", SQUARE(plant));
    cv_process_await(&plant->trial.daemons[1], "limits.connections", 1);
    cv_inquirer_close(&holding);
    cv_plant_await_metric(plant, 1, "covey_connections", 0);
    cv_plant_expect(plant, "analyst", 0, "[9]", SQUARE(plant));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_PLANT_TEST(a_job_too_large_for_one_party_never_starts),
        CV_PLANT_TEST(jobs_past_the_limit_wait_their_turn),
        CV_PLANT_TEST(one_client_cannot_fill_the_queue),
        CV_PLANT_TEST(a_value_past_the_storage_limit_is_stored_nowhere),
        CV_PLANT_TEST(a_connection_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
