/* A party or a client that goes away in mid-job. */
#include <signal.h>
#include <stdio.h>

#include "tests/support/proxy.h"
#include "tests/support/rig.h"
#include "tests/support/test.h"

static cv_rig_job *start_endless_job(cv_rig *rig) {
    cv_rig_job *job = cv_rig_job_new(rig, 1, CV_FOREVER);
    cv_rig_submit(job);
    CV_EACH_PARTY(party) {
        cv_rig_await_log(rig, party, "started", 1);
    }
    return job;
}

static void lose_party(cv_rig *rig, unsigned lost, int signal_number) {
    char words[64];
    (void)snprintf(words, sizeof words, "lost party p%u", lost);
    cv_rig_disconnect(rig);
    cv_process_signal(&rig->trial.daemons[lost], signal_number);
    CV_EACH_PARTY(party) {
        if (party != lost)
            cv_rig_await_log(rig, party, words, 1);
    }
}

static void bring_back(cv_rig *rig, unsigned lost, int signal_number) {
    if (signal_number == SIGSTOP) {
        cv_process_signal(&rig->trial.daemons[lost], SIGCONT);
    } else {
        assert_int_equal(cv_process_wait(&rig->trial.daemons[lost]),
                         signal_number == SIGKILL ? 128 + SIGKILL : 0);
        cv_trial_start(&rig->trial, lost);
    }
}

/* The job runs again, and says what cut it off. */
static void survive_loss(cv_rig *rig, unsigned lost, int signal_number) {
    cv_rig_start(rig);
    cv_rig_job *job = start_endless_job(rig);
    lose_party(rig, lost, signal_number);
    bring_back(rig, lost, signal_number);
    CV_EACH_PARTY(party) {
        cv_rig_call *call = cv_rig_wait(job, party, true);
        cv_rig_until(rig, call->job != NULL && call->job->attempt >= 2);
        assert_int_not_equal(call->job->state, CV_JOB(FAILED));
        assert_non_null(call->job->failure);
    }
    assert_ok(cv_rig_declare(rig, cv_rig_cancellation(job)));
    cv_rig_expect_state(job, CV_JOB(FAILED));
    cv_rig_job_free(job);
    cv_rig_expect_service(rig);
    cv_rig_stop(rig, SIGTERM);
}

static void a_job_outlasts_a_killed_party(void **state) {
    CV_EACH_PARTY(lost) {
        survive_loss(*state, lost, SIGKILL);
    }
}

static void a_job_outlasts_a_stopped_party(void **state) {
    CV_EACH_PARTY(lost) {
        survive_loss(*state, lost, SIGTERM);
    }
}

static void a_job_outlasts_a_frozen_sequencer(void **state) {
    survive_loss(*state, 0, SIGSTOP);
}

static void a_job_outlasts_a_frozen_follower(void **state) {
    survive_loss(*state, 2, SIGSTOP);
}

/* p1 and p2 reach each other, and nobody else, through a proxy that fails in mid-job. */
static void a_job_outlasts_a_link_that_is_cut_between_two_followers(void **state) {
    static cv_test_proxy proxy;
    cv_rig *rig = *state;
    proxy.allowed[0] = (uint16_t)(rig->trial.base_port + 1);
    proxy.allowed[1] = (uint16_t)(rig->trial.base_port + 2);
    cv_test_proxy_start(&proxy);
    char line[sizeof proxy.address.text + 16];
    (void)snprintf(line, sizeof line, "proxy: \"%s\"\n", proxy.address.text);
    cv_rig_configure(rig, 1, line);
    cv_rig_configure(rig, 2, line);
    cv_rig_start(rig);

    proxy.fuse = 1 << 20;
    cv_rig_job *job = cv_rig_job_new(rig, 20000, 10);
    cv_rig_submit(job);
    cv_rig_expect_result(job);
    assert_true(job->waits[0].job->attempt >= 2);
    assert_true(cv_rig_logged(rig, 1, "lost party p2") > 0);
    cv_rig_job_free(job);
    cv_rig_stop(rig, SIGTERM);
    cv_test_proxy_stop(&proxy);
}

static void a_stopping_party_ends_calls_at_every_stage(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *endless = start_endless_job(rig);
    cv_rig_job *jobs[] = {cv_rig_job_new(rig, 5, 1), cv_rig_job_new(rig, 5, 1),
                          cv_rig_job_new(rig, 5, 1), cv_rig_job_new(rig, 5, 1)};
    cv_rig_call *call = cv_rig_wait(endless, 0, true);
    cv_rig_send_header(jobs[0], 0);
    cv_rig_propose(jobs[1], 0);
    cv_rig_stage(jobs[2], 0);
    cv_rig_half_close(&jobs[2]->calls[0]);
    cv_rig_stage(jobs[3], 0);
    cv_process_signal(&rig->trial.daemons[0], SIGINT);
    assert_fails(cv_rig_verdict(call), CV_ERR_IO, "the daemon is stopping");
    for (size_t k = 0; k < CV_COUNT(jobs); k++) {
        cv_rig_expect_failure(jobs[k], 0, CV_CODE(IO), "p0: the daemon is stopping");
        cv_rig_job_free(jobs[k]);
    }
    cv_rig_job_free(endless);
    assert_int_equal(cv_process_wait(&rig->trial.daemons[0]), 0);
}

/* The last byte is never sent, so the file is never finished. */
static void a_client_that_leaves_in_mid_upload_leaves_nothing(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_put_new(rig, "x", 1500000);
    cv_rig_propose(job, 0);
    job->pieces[0][0].size--;
    cv_rig_send_inputs(job, 0);
    cv_rig_until(rig, cv_rig_sealed_files(rig, 0, false) == 1);
    cv_rig_job_free(job);
    cv_rig_until(rig, cv_rig_sealed_files(rig, 0, false) == 0);
    cv_rig_expect_service(rig);
}

static void a_job_goes_on_without_its_client(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = cv_rig_job_new(rig, 5, 500);
    cv_rig_submit(job);
    cv_rig_call *call = cv_rig_wait(job, 1, true);
    cv_rig_until(rig, call->job != NULL);
    cv_rig_disconnect(rig);
    cv_rig_await_log(rig, 1, "done", 1);
    cv_rig_expect_result(job);
    cv_rig_job_free(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_RIG_TEST(a_job_outlasts_a_killed_party),
        CV_RIG_TEST(a_job_outlasts_a_stopped_party),
        CV_RIG_TEST(a_job_outlasts_a_frozen_sequencer),
        CV_RIG_TEST(a_job_outlasts_a_frozen_follower),
        CV_RIG_TEST(a_job_outlasts_a_link_that_is_cut_between_two_followers),
        CV_RIG_TEST(a_stopping_party_ends_calls_at_every_stage),
        CV_RIG_TEST(a_client_that_leaves_in_mid_upload_leaves_nothing),
        CV_RIG_TEST(a_job_goes_on_without_its_client),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
