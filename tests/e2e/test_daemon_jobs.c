/* Jobs side by side, daemons' limits, and the agreement. */
#include "tests/support/rig.h"
#include "tests/support/test.h"

static void expect_failure_everywhere(cv_rig_job *job, Covey__V1__Failure__Code code,
                                      const char *text) {
    CV_EACH_PARTY(party) {
        cv_rig_expect_failure(job, party, code, text);
    }
}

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
            cv_rig_send_inputs(jobs[(k + 5 * (size_t)party) % CV_COUNT(jobs)], party);
        }
    }
    for (size_t k = 0; k < CV_COUNT(jobs); k++) {
        cv_rig_expect_result(jobs[k]);
        cv_rig_job_free(jobs[k]);
    }
    assert_false(endless->calls[0].is_closed);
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
        cv_rig_propose(job, party);
        cv_rig_send_inputs(job, party);
        cv_call_half_close(job->calls[party].call);
        cv_rig_pause(rig, 50);
    }
    cv_rig_expect_result(job);
    assert_true(job->calls[0].log_lines >= 12);
    assert_true(CV_MAX(job->calls[1].rounds, job->calls[2].rounds) >= 4);
    cv_rig_job_free(job);
}

static void one_job_too_many_is_refused(void **state) {
    cv_rig *rig = *state;
    cv_rig_configure(rig, 1, "limits: {jobs: 1}");
    cv_rig_start(rig);
    cv_rig_job *first = cv_rig_job_new(rig, 5, 2), *second = cv_rig_job_new(rig, 5, 2);
    CV_EACH_PARTY(party) {
        cv_rig_propose(first, party);
    }
    cv_rig_submit(second);
    expect_failure_everywhere(second, CV_CODE(LIMIT), "p1: the daemon already holds");
    CV_EACH_PARTY(party) {
        cv_rig_send_inputs(first, party);
    }
    cv_rig_expect_result(first);
    cv_rig_job_free(first);
    cv_rig_job_free(second);
    cv_rig_expect_service(rig);
}

static void frames_of_a_cancelled_job_miss_the_next_in_its_slot(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    for (unsigned round = 1; round <= 10; round++) {
        cv_rig_job *job = cv_rig_job_new(rig, 40000, CV_FOREVER);
        cv_rig_submit(job);
        cv_rig_await_log(rig, 0, "started", 2 * round - 1);
        cv_rig_job_free(job);
        cv_rig_expect_service(rig);
    }
}

static void a_job_too_large_for_one_party_is_refused_before_its_inputs(void **state) {
    cv_rig *rig = *state;
    cv_rig_configure(rig, 0, "limits: {input_bytes: 64KiB}");
    cv_rig_configure(rig, 2, "limits: {graph_bytes: 64KiB}");
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 10000, 1);
    cv_rig_submit(job);
    expect_failure_everywhere(job, CV_CODE(LIMIT), "limits.input_bytes is 65536");
    assert_false(job->calls[0].is_accepted);
    assert_string_equal(job->calls[2].failure_party, "p0");
    cv_rig_job_free(job);

    job = cv_rig_job_new(rig, 1, 1);
    job->header.graph_size = 65537;
    cv_rig_send_header(job, 2);
    cv_rig_expect_failure(job, 2, CV_CODE(LIMIT), "limits.graph_bytes is 65536");
    cv_rig_job_free(job);
    cv_rig_expect_service(rig);
}

static void a_job_id_serves_once(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 5, 2);
    cv_rig_job *during = cv_rig_job_new(rig, 5, 2), *after = cv_rig_job_new(rig, 5, 2);
    during->id = after->id = job->id;
    CV_EACH_PARTY(party) {
        cv_rig_propose(job, party);
    }
    cv_rig_submit(during);
    expect_failure_everywhere(during, CV_CODE(INPUT), "used before");
    CV_EACH_PARTY(party) {
        cv_rig_send_inputs(job, party);
    }
    cv_rig_expect_result(job);
    cv_rig_submit(after);
    expect_failure_everywhere(after, CV_CODE(INPUT), "used before");
    cv_rig_job_free(job);
    cv_rig_job_free(during);
    cv_rig_job_free(after);
}

/* Sends `job` to p0 and p1, and `other` under the same id to p2. Frees both. */
static void expect_disagreement(cv_rig_job *job, cv_rig_job *other) {
    other->id = job->id;
    CV_EACH_PARTY(party) {
        cv_rig_propose(party == 2 ? other : job, party);
    }
    CV_EACH_PARTY(party) {
        cv_rig_send_inputs(party == 2 ? other : job, party);
    }
    CV_EACH_PARTY(party) {
        cv_rig_expect_failure(party == 2 ? other : job, party, CV_CODE(PEER), "a different job");
        assert_null(strstr(cv_process_errors(&job->rig->trial.daemons[party]), "started"));
    }
    cv_rig_job_free(job);
    cv_rig_job_free(other);
}

static void parties_that_got_different_jobs_start_none(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    expect_disagreement(cv_rig_job_new(rig, 5, 2), cv_rig_job_new(rig, 6, 2));
    expect_disagreement(cv_rig_job_new(rig, 5, 2), cv_rig_job_new(rig, 5, 3));
    cv_rig_job *other = cv_rig_job_new(rig, 5, 2);
    other->options.fraction_bits = 16;
    expect_disagreement(cv_rig_job_new(rig, 5, 2), other);
    other = cv_rig_job_new(rig, 5, 2);
    other->visibilities[1].party = "p0";
    expect_disagreement(cv_rig_job_new(rig, 5, 2), other);
    cv_rig_expect_service(rig);
}

static cv_rig_job *job_with_large_public_input(cv_rig *rig) {
    cv_rig_job *job = cv_rig_job_new(rig, 100001, 1);
    job->visibilities[1] = job->visibilities[2];
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party += 2)
        assert_ok(cv_bytes_append(&job->pieces[1][party], job->y, job->count * sizeof *job->y));
    return job;
}

static void public_inputs_are_compared_whole_however_they_are_cut(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = job_with_large_public_input(rig);
    job->pieces[1][2].data[job->pieces[1][2].size - 1] ^= 1;
    cv_rig_submit(job);
    expect_failure_everywhere(job, CV_CODE(PEER), "a different job");
    cv_rig_job_free(job);

    job = job_with_large_public_input(rig);
    CV_EACH_PARTY(party) {
        job->chunk_size = 9999 + 400000 * party;
        cv_rig_propose(job, party);
        cv_rig_send_inputs(job, party);
    }
    cv_rig_expect_result(job);
    cv_rig_job_free(job);
}

static void a_party_that_never_gets_the_job_is_named(void **state) {
    cv_rig *rig = *state;
    cv_rig_configure(rig, 0, "timeouts: {request: 1}");
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 5, 2);
    cv_rig_propose(job, 1);
    cv_rig_propose(job, 0);
    cv_rig_send_inputs(job, 0);
    cv_rig_expect_failure(job, 1, CV_CODE(PEER), "p0: party p2 did not get the job");
    cv_rig_propose(job, 2);
    expect_failure_everywhere(job, CV_CODE(PEER), "p0: party p2 did not get the job");
    cv_rig_job_free(job);
}

static void a_slow_upload_is_not_a_dead_one(void **state) {
    cv_rig *rig = *state;
    CV_EACH_PARTY(party) {
        cv_rig_configure(rig, party, "timeouts: {request: 1, idle: 2}");
    }
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 5, 2);
    CV_EACH_PARTY(party) {
        cv_rig_propose(job, party);
    }
    cv_rig_send_inputs(job, 0);
    cv_rig_send_inputs(job, 1);
    const cv_bytes *piece = &job->pieces[0][2];
    for (size_t at = 0; at < piece->size; at += piece->size / 10) {
        cv_rig_send_input_chunk(job, 2, 0, piece->data + at, piece->size / 10);
        cv_rig_pause(rig, 250);
    }
    cv_rig_send_input_chunk(job, 2, 2, &job->turns, sizeof job->turns);
    cv_rig_expect_result(job);
    cv_rig_job_free(job);
}

static void a_client_that_stalls_loses_its_job(void **state) {
    cv_rig *rig = *state;
    cv_rig_configure(rig, 1, "timeouts: {idle: 1}");
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 5, 2);
    CV_EACH_PARTY(party) {
        cv_rig_propose(job, party);
    }
    expect_failure_everywhere(job, CV_CODE(CANCELLED), "p1: the client has sent nothing for 1 s");
    cv_rig_job_free(job);
}

/* cv_process_await does not run the client's loop, so nothing is read meanwhile. */
static void a_client_that_reads_no_results_loses_them(void **state) {
    cv_rig *rig = *state;
    cv_rig_configure(rig, 0, "timeouts: {idle: 1}");
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 3000000, 1);
    cv_rig_submit(job);
    cv_rig_await_log(rig, 0, "started", 1);
    cv_process_await(&rig->trial.daemons[0], "the client has read nothing for 1 s", 1);
    cv_rig_await(rig, &job->calls[0].is_closed);
    assert_int_equal(job->calls[0].failure_code, CV_CODE(CANCELLED));
    assert_true(job->calls[0].result.size < job->count * sizeof *job->x);
    cv_rig_job_free(job);
}

static void a_client_that_falls_behind_misses_log_lines(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 0, 60000);
    job->options.log_ops = true;
    cv_rig_submit(job);
    cv_rig_await_log(rig, 0, "started", 1);
    cv_process_await(&rig->trial.daemons[0], "done", 1);
    cv_rig_expect_result(job);
    assert_in_range(job->calls[0].log_lines, 1000, 4 * (size_t)job->turns - 1);
    cv_rig_job_free(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_RIG_TEST(jobs_run_side_by_side),
        CV_RIG_TEST(unequal_tiny_limits_carry_large_tensors),
        CV_RIG_TEST(parties_may_get_a_job_one_after_another_in_any_chunks),
        CV_RIG_TEST(one_job_too_many_is_refused),
        CV_RIG_TEST(frames_of_a_cancelled_job_miss_the_next_in_its_slot),
        CV_RIG_TEST(a_job_too_large_for_one_party_is_refused_before_its_inputs),
        CV_RIG_TEST(a_job_id_serves_once),
        CV_RIG_TEST(parties_that_got_different_jobs_start_none),
        CV_RIG_TEST(public_inputs_are_compared_whole_however_they_are_cut),
        CV_RIG_TEST(a_party_that_never_gets_the_job_is_named),
        CV_RIG_TEST(a_slow_upload_is_not_a_dead_one),
        CV_RIG_TEST(a_client_that_stalls_loses_its_job),
        CV_RIG_TEST(a_client_that_reads_no_results_loses_them),
        CV_RIG_TEST(a_client_that_falls_behind_misses_log_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
