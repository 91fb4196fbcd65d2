/* Jobs side by side, and the daemons' limits. */
#include "tests/support/rig.h"
#include "tests/support/test.h"

static void jobs_run_side_by_side(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *endless = cv_rig_job_new(rig, 3, CV_FOREVER), *jobs[12];
    cv_rig_submit(endless);
    for (size_t k = 0; k < CV_COUNT(jobs); k++) {
        jobs[k] = cv_rig_job_new(rig, k * k * 100, 20);
        jobs[k]->options.sequential = k % 2;
        CV_EACH_PARTY(party) {
            cv_rig_propose(jobs[k], (party + k) % CV_TRIAL_PARTIES);
        }
    }
    /* Each party gets the jobs in another order. */
    for (size_t k = 0; k < CV_COUNT(jobs); k++) {
        CV_EACH_PARTY(party) {
            cv_rig_job *job = jobs[(k + 5 * (size_t)party) % CV_COUNT(jobs)];
            cv_rig_send_inputs(job, party);
            cv_rig_half_close(&job->calls[party]);
        }
    }
    for (size_t k = 0; k < CV_COUNT(jobs); k++) {
        CV_EACH_PARTY(party) {
            assert_ok(cv_rig_verdict(&jobs[k]->calls[party]));
        }
        cv_rig_expect_result(jobs[k]);
        cv_rig_job_free(jobs[k]);
    }
    cv_rig_call *call = cv_rig_wait(endless, 0, true);
    cv_rig_until(rig, call->job != NULL && call->job->state == CV_JOB(RUNNING));
    cv_rig_job_free(endless);
}

static void unequal_tiny_limits_carry_large_tensors(void **state) {
    cv_rig *rig = *state;
    cv_rig_configure(rig, 0, "workers: 1\nlimits: {window_bytes: 1, tiles: 1, kept_bytes: 0}");
    cv_rig_configure(rig, 1, "limits: {window_bytes: 4KiB, tiles: 3, concurrency: 1}");
    cv_rig_configure(rig, 2, "workers: 3\nlimits: {window_bytes: 64MiB, tiles: 256}");
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 700001, 3);
    cv_rig_submit(job);
    cv_rig_expect_result(job);
    cv_rig_job_free(job);
}

static void parties_may_get_a_job_one_after_another_in_any_chunks(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 50, 4);
    job->options.log_ops = true;
    CV_EACH_PARTY(party) {
        job->chunk_size = 1 + 2 * party;
        cv_rig_stage(job, party);
        cv_rig_wait(job, party, true);
        cv_rig_half_close(&job->calls[party]);
    }
    cv_rig_expect_result(job);
    assert_true(job->waits[0].log_lines >= 12);
    assert_true(
        CV_MAX(job->waits[1].outcome->stats->rounds, job->waits[2].outcome->stats->rounds) >= 4);
    cv_rig_job_free(job);
}

static void uploads_and_unended_jobs_count_against_their_own_client(void **state) {
    cv_rig *rig = *state;
    cv_rig_configure(rig, 1, "limits: {queued_jobs: 2}");
    cv_rig_start(rig);
    cv_rig_job *endless = cv_rig_job_new(rig, 5, CV_FOREVER), *again = cv_rig_job_again(endless);
    cv_rig_job *second = cv_rig_job_new(rig, 5, 2), *third = cv_rig_job_new(rig, 5, 2);
    cv_rig_submit(endless);
    cv_rig_propose(second, 1);
    cv_rig_propose(third, 1);
    cv_rig_expect_failure(third, 1, CV_CODE(LIMIT), "p1: analyst has 2 jobs that have not ended");
    cv_rig_submit(again);
    cv_rig_become(rig, "op1");
    cv_rig_expect_service(rig);
    cv_rig_become(rig, "analyst");
    cv_rig_submit(second);
    cv_rig_expect_result(second);
    cv_rig_expect_service(rig);
    cv_rig_job_free(endless);
    cv_rig_job_free(again);
    cv_rig_job_free(second);
    cv_rig_job_free(third);
}

static void frames_of_a_cancelled_job_miss_the_next_in_its_slot(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    for (unsigned round = 1; round <= 6; round++) {
        cv_rig_job *job = cv_rig_job_new(rig, 40000, CV_FOREVER);
        cv_rig_submit(job);
        cv_rig_await_log(rig, 0, "started", 2 * round - 1);
        assert_ok(cv_rig_declare(rig, cv_rig_cancellation(job)));
        cv_rig_expect_state(job, CV_JOB(FAILED));
        assert_int_equal(job->waits[2].job->failure->code, CV_CODE(CANCELLED));
        cv_rig_job_free(job);
        cv_rig_expect_service(rig);
    }
}

/* Frees the job. */
static void expect_limit(cv_rig_job *job, unsigned party, const char *text) {
    cv_rig_propose(job, party);
    cv_rig_expect_failure(job, party, CV_CODE(LIMIT), text);
    assert_false(job->calls[party].is_accepted);
    cv_rig_job_free(job);
}

static void a_job_too_large_for_a_party_is_refused_before_its_inputs(void **state) {
    cv_rig *rig = *state;
    cv_rig_configure(rig, 0, "limits: {input_bytes: 64KiB}");
    cv_rig_configure(rig, 1, "limits: {memory_bytes: 16MiB}");
    cv_rig_configure(rig, 2, "limits: {graph_bytes: 64KiB, storage_bytes: 2MiB}");
    cv_rig_start(rig);
    expect_limit(cv_rig_job_new(rig, 10000, 1), 0, "limits.input_bytes is 65536");
    expect_limit(cv_rig_job_new(rig, 1000000, 1), 1, "limits.memory_bytes is 16 MiB");
    cv_rig_job *job = cv_rig_job_new(rig, 1, 1);
    job->header.graph_size = 65537;
    expect_limit(job, 2, "limits.graph_bytes is 65536");
    /* The upload alone would fit, but not with the value that it leaves. */
    expect_limit(cv_rig_put_new(rig, "x", 100000), 2, "storage limit of 2097152");
    cv_rig_expect_service(rig);
}

static void a_value_is_put_read_held_and_dropped(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *put = cv_rig_put_new(rig, "x", 7), *job = cv_rig_job_new(rig, 7, 2);
    cv_rig_job *get = cv_rig_job_about(put, CV_KIND_OF_JOB(GET));
    cv_rig_job *hold = cv_rig_job_about(put, CV_KIND_OF_JOB(HOLD));
    cv_rig_job *drop = cv_rig_job_about(put, CV_KIND_OF_JOB(DROP));
    cv_rig_job *jobs[] = {put, job, get, hold, drop};
    cv_rig_read_from(job, put);
    for (size_t k = 0; k < CV_COUNT(jobs); k++)
        cv_rig_submit(jobs[k]);
    cv_rig_expect_result(job);
    cv_rig_expect_result(get);
    cv_rig_expect_state(hold, CV_JOB(HOLDING));

    Covey__V1__ListValuesRequest request = COVEY__V1__LIST_VALUES_REQUEST__INIT;
    Covey__V1__ListValuesResponse *page;
    assert_ok(cv_rig_ask(rig, 2, "ListValues", &request.base, &page));
    assert_int_equal(page->n_values, 1);
    assert_int_equal(page->values[0]->size, 1 + put->pieces[0][2].size);
    assert_string_equal(page->values[0]->trouble, "");

    assert_ok(cv_rig_declare(rig, cv_rig_cancellation(hold)));
    cv_rig_expect_state(drop, CV_JOB(DONE));
    assert_ok(cv_rig_ask(rig, 2, "ListValues", &request.base, &page));
    assert_int_equal(page->n_values, 0);
    for (size_t k = 0; k < CV_COUNT(jobs); k++)
        cv_rig_job_free(jobs[k]);
}

static void a_party_that_lost_its_data_names_what_it_lacks(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *put = cv_rig_put_new(rig, "x", 7), *job = cv_rig_job_new(rig, 7, 2);
    cv_rig_submit(put);
    cv_rig_submit(job);
    cv_rig_expect_state(put, CV_JOB(DONE));
    cv_rig_expect_state(job, CV_JOB(DONE));
    cv_rig_stop(rig, SIGTERM);
    cv_path data = cv_path_in(&rig->trial.folder, "p2.data");
    cv_folder_remove(&data);
    cv_rig_start(rig);
    assert_fails(cv_rig_verdict(cv_rig_wait(job, 2, true)), CV_ERR_DAMAGED,
                 "missing at this party");
    cv_rig_expect_state(put, CV_JOB(DONE));
    Covey__V1__ListValuesRequest request = COVEY__V1__LIST_VALUES_REQUEST__INIT;
    Covey__V1__ListValuesResponse *page;
    assert_ok(cv_rig_ask(rig, 2, "ListValues", &request.base, &page));
    assert_int_equal(page->n_values, 1);
    assert_contains(page->values[0]->trouble, "missing at this party");
    cv_rig_job_free(put);
    cv_rig_job_free(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_RIG_TEST(jobs_run_side_by_side),
        CV_RIG_TEST(unequal_tiny_limits_carry_large_tensors),
        CV_RIG_TEST(parties_may_get_a_job_one_after_another_in_any_chunks),
        CV_RIG_TEST(uploads_and_unended_jobs_count_against_their_own_client),
        CV_RIG_TEST(frames_of_a_cancelled_job_miss_the_next_in_its_slot),
        CV_RIG_TEST(a_job_too_large_for_a_party_is_refused_before_its_inputs),
        CV_RIG_TEST(a_value_is_put_read_held_and_dropped),
        CV_RIG_TEST(a_party_that_lost_its_data_names_what_it_lacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
