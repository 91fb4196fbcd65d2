/* Which jobs wait for which, and what becomes of them when others fail or parties restart. */
#include <signal.h>
#include <stdio.h>

#include "tests/support/plant.h"

#define SUBMIT(plant, ...) cv_plant_ask_for(plant, "analyst", CV_WORDS("submit", __VA_ARGS__))
#define EXPECT(plant, status, part, ...) \
    cv_plant_expect(plant, "analyst", status, part, CV_WORDS(__VA_ARGS__))

static void start_with_x(cv_plant *plant) {
    cv_plant_start(plant);
    EXPECT(plant, 0, "", "put", "x", plant->three.text);
}

static void await_start(cv_plant *plant, unsigned party, const cv_job_name *job, unsigned times) {
    char line[64];
    (void)snprintf(line, sizeof line, "job %.12s of analyst started", job->text);
    cv_process_await(&plant->trial.daemons[party], line, times);
}

/* By the graph that `covey jobs --dot` draws. */
static bool waits_for(cv_plant *plant, const cv_job_name *later, const cv_job_name *earlier) {
    char edge[2 * sizeof later->text + 8];
    (void)snprintf(edge, sizeof edge, "\"%s\" -> \"%s\"", earlier->text, later->text);
    EXPECT(plant, 0, "digraph", "jobs", "--dot");
    return strstr(cv_process_output(&plant->command), edge) != NULL;
}

static void readers_run_together_and_a_writer_waits_for_them(void **state) {
    cv_plant *plant = *state;
    start_with_x(plant);
    cv_job_name first = SUBMIT(plant, plant->endless.text, "@x");
    cv_job_name second = SUBMIT(plant, plant->endless.text, "@x");
    cv_job_name writer = SUBMIT(plant, plant->square.text, "@x", "--store", "x");
    cv_job_name reader = SUBMIT(plant, plant->square.text, "@x");
    cv_job_name drop = cv_plant_ask_for(plant, "analyst", CV_WORDS("drop", "x", "--no-wait"));
    await_start(plant, 1, &first, 1);
    await_start(plant, 1, &second, 1);
    assert_true(waits_for(plant, &writer, &first) && waits_for(plant, &writer, &second));
    assert_true(waits_for(plant, &reader, &writer) && waits_for(plant, &drop, &reader));
    assert_false(waits_for(plant, &second, &first));
    EXPECT(plant, 0, "waits for job", "jobs");
    EXPECT(plant, 0, "9", "run", plant->square.text, plant->three.text); /* it uses no value */

    /* A reader's failure is not the writer's, which takes nothing from it. */
    EXPECT(plant, 0, "", "cancel", first.text);
    assert_true(waits_for(plant, &writer, &second));
    EXPECT(plant, 0, "", "cancel", second.text);
    EXPECT(plant, 0, "81", "wait", reader.text);
    EXPECT(plant, 0, "", "wait", drop.text);
    EXPECT(plant, 2, "there is no value", "get", "x");
    assert_false(waits_for(plant, &reader, &writer));
}

static void a_version_is_named_by_the_job_that_writes_it(void **state) {
    cv_plant *plant = *state;
    start_with_x(plant);
    cv_job_name writer = SUBMIT(plant, plant->square.text, "@x", "--store", "x");
    EXPECT(plant, 0, "", "wait", writer.text);
    static const char *const parties[] = {"p0", "p1", "p2"};
    for (size_t i = 0; i < CV_COUNT(parties); i++)
        EXPECT(plant, 0, writer.text, "ls", "--json", "--party", parties[i]);
}

static void a_failed_job_fails_its_dependants_with_the_first_cause(void **state) {
    cv_plant *plant = *state;
    start_with_x(plant);
    cv_job_name root = SUBMIT(plant, plant->endless.text, "@x", "--store", "x");
    cv_job_name child = SUBMIT(plant, plant->square.text, "@x", "--store", "y");
    cv_job_name grandchild = SUBMIT(plant, plant->square.text, "@y");
    EXPECT(plant, 0, "", "cancel", root.text);
    root.text[CV_SHORT_ID_DIGITS] = 0;
    EXPECT(plant, 1, root.text, "wait", child.text);
    EXPECT(plant, 1, root.text, "wait", grandchild.text);
    assert_contains(cv_process_errors(&plant->command), "cancelled");
    EXPECT(plant, 0, "3", "get", "x");
    EXPECT(plant, 2, "there is no value", "get", "y");
}

static void a_job_is_run_again_a_bounded_number_of_times(void **state) {
    cv_plant *plant = *state;
    cv_plant_edit(plant, 0, NULL, "limits: {attempts: 2}\n");
    cv_plant_start(plant);
    cv_job_name job = cv_plant_submit(plant, &plant->endless);
    for (unsigned attempt = 1; attempt <= 2; attempt++) {
        await_start(plant, 0, &job, attempt);
        cv_trial_stop(&plant->trial, 2, SIGKILL);
        cv_plant_start(plant);
    }
    EXPECT(plant, 1, "that was the last of 2 attempts", "wait", job.text);
    assert_contains(cv_process_errors(&plant->command), "lost party p2");
}

static void queued_jobs_and_unfetched_results_outlast_a_kill_of_every_party(void **state) {
    cv_plant *plant = *state;
    start_with_x(plant);
    cv_job_name unfetched = SUBMIT(plant, plant->square.text, "@x");
    EXPECT(plant, 0, "", "hold", "x");
    cv_job_name queued = SUBMIT(plant, plant->square.text, plant->three.text, "--store", "x");
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        cv_trial_stop(&plant->trial, party, SIGKILL);
    cv_plant_start(plant);
    EXPECT(plant, 0, "9", "wait", unfetched.text);
    EXPECT(plant, 1, "waits for", "wait", queued.text, "--timeout", "0");
    EXPECT(plant, 0, "", "release", "x");
    EXPECT(plant, 0, "9", "get", "x");
}

static void a_hold_ends_by_itself(void **state) {
    cv_plant *plant = *state;
    start_with_x(plant);
    cv_plant_ask_for(plant, "analyst", CV_WORDS("hold", "x", "--for", "1s", "--no-wait"));
    EXPECT(plant, 0, "", "run", plant->square.text, "@x", "--store", "x");
    EXPECT(plant, 0, "has run out", "audit");
}

static void a_job_that_waits_too_long_expires_and_leaves_nothing(void **state) {
    cv_plant *plant = *state;
    cv_plant_start(plant);
    cv_plant_expect(plant, "op1", 0, "", CV_WORDS("put", "x", plant->three.text));
    double stored = cv_plant_metric(plant, 1, "covey_storage_bytes");
    assert_int_equal(cv_trial_stop(&plant->trial, 0, SIGTERM), 0);
    cv_plant_edit(plant, 0, NULL, "timeouts: {queue: 1}\n");
    cv_plant_start(plant);
    EXPECT(plant, 1, "expired while it was pending", "run", plant->square.text, "@x");
    cv_plant_await_metric(plant, 1, "covey_storage_bytes", stored);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_PLANT_TEST(readers_run_together_and_a_writer_waits_for_them),
        CV_PLANT_TEST(a_version_is_named_by_the_job_that_writes_it),
        CV_PLANT_TEST(a_failed_job_fails_its_dependants_with_the_first_cause),
        CV_PLANT_TEST(a_job_is_run_again_a_bounded_number_of_times),
        CV_PLANT_TEST(queued_jobs_and_unfetched_results_outlast_a_kill_of_every_party),
        CV_PLANT_TEST(a_hold_ends_by_itself),
        CV_PLANT_TEST(a_job_that_waits_too_long_expires_and_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
