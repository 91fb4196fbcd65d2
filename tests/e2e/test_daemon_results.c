/* Who gets a job's results, and for how long. */
#include "tests/support/rig.h"
#include "tests/support/test.h"

static cv_rig_job *done_job(cv_rig *rig, size_t count) {
    cv_rig_job *job = cv_rig_job_new(rig, count, 0);
    cv_rig_submit(job);
    cv_rig_expect_state(job, CV_JOB(DONE));
    return job;
}

static cv_status fetch(cv_rig_job *job, unsigned party) {
    return cv_rig_verdict(cv_rig_wait(job, party, true));
}

static cv_status discard(cv_rig_job *job, unsigned party) {
    Covey__V1__DiscardRequest request = COVEY__V1__DISCARD_REQUEST__INIT;
    request.job_id = cv_id_field(&job->id);
    return cv_rig_ask(job->rig, party, "Discard", &request.base, NULL);
}

static void only_a_recipient_fetches_or_discards(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 5, 2);
    job->recipients[job->request.n_recipients++] = "op1";
    cv_rig_submit(job);
    static const char *const others[] = {"analyst", "op0"};
    for (size_t k = 0; k < CV_COUNT(others); k++) {
        cv_rig_become(rig, others[k]);
        cv_rig_expect_state(job, CV_JOB(DONE));
        CV_EACH_PARTY(party) {
            assert_fails(fetch(job, party), CV_ERR_DENIED, "is not a recipient");
            assert_int_equal(job->waits[party].tensors.size, 0);
            assert_fails(discard(job, party), CV_ERR_DENIED, "is not a recipient");
        }
    }
    assert_int_equal(cv_rig_audited(rig, 2, "refused", "is not a recipient"), 4);
    assert_int_equal(cv_rig_audited(rig, 2, "fetched", ""), 0);
    cv_rig_become(rig, "op1");
    cv_rig_expect_result(job);
    assert_int_equal(cv_rig_audited(rig, 2, "fetched", cv_id_short(&job->id).text), 1);
    cv_rig_job_free(job);
}

static void a_flood_of_refusals_is_counted_and_hides_no_other(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = done_job(rig, 5);
    cv_rig_become(rig, "op0");
    for (unsigned round = 0; round < 100; round++)
        assert_int_equal(fetch(job, 0), CV_ERR_DENIED);
    cv_rig_become(rig, "op1");
    assert_int_equal(fetch(job, 0), CV_ERR_DENIED);
    cv_rig_restart(rig, 0);
    assert_in_range(cv_rig_audited(rig, 0, "refused", "op0 is not"), 32, 50);
    assert_int_equal(cv_rig_audited(rig, 0, "refused", "op1 is not"), 1);
    assert_true(cv_rig_audited(rig, 0, "refused", "more calls") > 0);
    cv_rig_job_free(job);
}

static void results_go_once_every_recipient_has_discarded_them(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 5, 2), *endless = cv_rig_job_new(rig, 5, CV_FOREVER);
    job->recipients[job->request.n_recipients++] = "analyst";
    job->recipients[job->request.n_recipients++] = "op1";
    cv_rig_submit(job);
    cv_rig_expect_result(job);
    assert_ok(discard(job, 0));
    assert_ok(discard(job, 0));
    cv_rig_become(rig, "op1");
    cv_rig_expect_result(job);
    assert_ok(discard(job, 0));
    assert_int_equal(cv_rig_sealed_files(rig, 0, false), 0);
    assert_fails(fetch(job, 0), CV_ERR_INPUT, "were discarded");
    cv_rig_expect_state(job, CV_JOB(DONE));

    cv_rig_submit(endless);
    assert_fails(discard(endless, 0), CV_ERR_INPUT, "is not done");
    cv_rig_job_free(job);
    cv_rig_job_free(endless);
}

static void results_outlast_a_restart_until_they_expire(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = done_job(rig, 5);
    cv_rig_restart(rig, 1);
    cv_rig_expect_result(job);
    cv_rig_set_timeout(rig, 1, CV_RESULTS, 1);
    cv_rig_restart(rig, 1);
    cv_rig_until(rig, cv_rig_sealed_files(rig, 1, false) == 0);
    assert_fails(fetch(job, 1), CV_ERR_INPUT, "have expired");
    cv_rig_job_free(job);
}

static void expect_damage_to_be_named(cv_rig *rig, size_t count) {
    cv_rig_start(rig);
    cv_rig_job *job = done_job(rig, count);
    cv_rig_until(rig, cv_rig_sealed_files(rig, 2, false) == 1);
    cv_rig_sealed_files(rig, 2, true);
    for (unsigned round = 0; round < 2; round++) {
        assert_fails(fetch(job, 2), CV_ERR_DAMAGED, "are damaged");
        assert_int_equal(job->waits[2].tensors.size, 0);
    }
    assert_int_equal(cv_rig_logged(rig, 2, "has damaged results"), 1);
    cv_rig_job_free(job);
}

static void damaged_results_are_named_and_not_sent(void **state) {
    expect_damage_to_be_named(*state, 5000);
}

static void so_are_short_ones_that_lie_in_the_catalogue(void **state) {
    expect_damage_to_be_named(*state, 5);
}

/* The job is done before the idle limit is shortened, and the client stalls by closing the call's
 * window, not by being slow. So there is nothing for the limit to race with. */
static void a_client_that_reads_no_results_loses_its_call_alone(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = done_job(rig, (CV_CALL_WINDOW + (4 << 20)) / sizeof *job->x);
    cv_rig_set_timeout(rig, 0, CV_IDLE, 1);
    cv_rig_restart(rig, 0);
    cv_rig_call *call = cv_rig_wait(job, 0, true);
    cv_call_set_paused(call->call, true);
    cv_rig_await_log(rig, 0, "the client has read nothing for 1 s", 1);
    Covey__V1__DescribeResponse *response;
    assert_ok(cv_rig_describe(rig, 0, &response));
    assert_true(call->tensors.size <= CV_CALL_WINDOW);
    if (call->call != NULL)
        cv_call_set_paused(call->call, false);
    assert_fails(cv_rig_verdict(call), CV_ERR_CANCELLED, "read nothing");

    cv_rig_set_timeout(rig, 0, CV_IDLE, CV_NEVER);
    cv_rig_restart(rig, 0);
    cv_rig_expect_result(job);
    cv_rig_job_free(job);
}

/* cv_process_await does not run the client's loop, so nothing is read while the job runs. */
static void only_the_submitter_gets_the_log_and_is_told_what_it_missed(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 0, 60000);
    job->options.log_ops = true;
    CV_EACH_PARTY(party) {
        cv_rig_stage(job, party);
    }
    cv_rig_call *own = cv_rig_wait(job, 0, true);
    cv_rig_become(rig, "op1");
    cv_rig_call *other = cv_rig_wait(job, 1, false);
    Covey__V1__DescribeResponse *response;
    assert_ok(cv_rig_describe(rig, 1, &response));
    cv_rig_send_job(job);
    cv_rig_until(rig, own->log_lines > 0);
    cv_process_await(&rig->trial.daemons[0], "done", 1);
    assert_ok(cv_rig_verdict(own));
    assert_ok(cv_rig_verdict(other));
    assert_in_range(own->log_lines, 1000, 4 * (size_t)job->turns - 1);
    assert_true(own->gaps_in_log > 0);
    assert_int_equal(other->log_lines, 0);
    cv_rig_job_free(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_RIG_TEST(only_a_recipient_fetches_or_discards),
        CV_RIG_TEST(a_flood_of_refusals_is_counted_and_hides_no_other),
        CV_RIG_TEST(results_go_once_every_recipient_has_discarded_them),
        CV_RIG_TEST(results_outlast_a_restart_until_they_expire),
        CV_RIG_TEST(damaged_results_are_named_and_not_sent),
        CV_RIG_TEST(so_are_short_ones_that_lie_in_the_catalogue),
        CV_RIG_TEST(a_client_that_reads_no_results_loses_its_call_alone),
        CV_RIG_TEST(only_the_submitter_gets_the_log_and_is_told_what_it_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
