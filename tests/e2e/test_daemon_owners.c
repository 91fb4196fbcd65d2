/* What the service does for those who own values: Declare, Inspect and the hook. */
#include <stdio.h>

#include "tests/support/rig.h"
#include "tests/support/test.h"

/* Starts the cluster. op1 puts x, and the analyst goes on. */
static cv_rig_job *put_of_op1(cv_rig *rig) {
    cv_rig_start(rig);
    cv_rig_become(rig, "op1");
    cv_rig_job *put = cv_rig_put_new(rig, "x", 5);
    cv_rig_submit(put);
    cv_rig_expect_state(put, CV_JOB(DONE));
    cv_rig_become(rig, "analyst");
    return put;
}

static cv_rig_job *pending_job(const cv_rig_job *put, const char *purpose) {
    cv_rig_job *job = cv_rig_job_new(put->rig, put->count, 2);
    cv_rig_read_from(job, put);
    job->request.purpose = (char *)purpose;
    cv_rig_submit(job);
    assert_int_equal(job->calls[0].job->state, CV_JOB(PENDING));
    return job;
}

static void anyone_may_carry_an_approval_and_repeat_it(void **state) {
    cv_rig *rig = *state;
    cv_rig_job *put = put_of_op1(rig), *job = pending_job(put, "");
    cv_rig_become(rig, "op1");
    Covey__V1__SignedStatement *approval = cv_rig_approval(job);
    cv_rig_become(rig, "analyst");

    /* p2 has it before the sequencer, and answers only once that has entered it. */
    cv_rig_call early = {0};
    cv_rig_open(rig, 2, "Declare", &early);
    cv_rig_send(&early, &approval->base);
    Covey__V1__DescribeResponse *response;
    assert_ok(cv_rig_describe(rig, 2, &response));
    assert_false(early.is_closed);
    assert_ok(cv_rig_ask(rig, 0, "Declare", &approval->base, NULL));
    assert_ok(cv_rig_verdict(&early));
    cv_rig_expect_result(job);
    assert_ok(cv_rig_declare(rig, approval));
    cv_rig_job_free(put);
    cv_rig_job_free(job);
}

static void a_statement_without_force_is_refused(void **state) {
    cv_rig *rig = *state;
    cv_rig_job *put = put_of_op1(rig), *job = pending_job(put, "");
    cv_rig_set_timeout(rig, 2, CV_REQUEST, 1);
    cv_rig_restart(rig, 2);
    Covey__V1__SignedStatement *own = cv_rig_approval(job);
    assert_int_equal(cv_rig_ask(rig, 0, "Declare", &own->base, NULL), CV_ERR_DENIED);
    assert_int_equal(cv_rig_ask(rig, 2, "Declare", &own->base, NULL), CV_ERR_DENIED);

    cv_rig_become(rig, "op1");
    Covey__V1__SignedStatement *approval = cv_rig_approval(job);
    assert_fails(cv_rig_ask(rig, 2, "Declare", &approval->base, NULL), CV_ERR_PEER,
                 "send it to the sequencer, p0");
    approval->signature = own->signature;
    CV_EACH_PARTY(party) {
        assert_fails(cv_rig_ask(rig, party, "Declare", &approval->base, NULL), CV_ERR_DENIED,
                     "signature");
    }
    assert_int_equal(cv_rig_audited(rig, 0, "refused", "Declare"), 2);
    cv_rig_call *call = cv_rig_wait(job, 0, false);
    cv_rig_until(rig, call->job != NULL);
    assert_int_equal(call->job->state, CV_JOB(PENDING));
    cv_rig_job_free(put);
    cv_rig_job_free(job);
}

static void a_job_that_would_fail_at_once_is_refused_before_its_inputs(void **state) {
    cv_rig *rig = *state;
    cv_rig_job *put = put_of_op1(rig), *theft = cv_rig_put_new(rig, "x", 5);
    cv_rig_propose(theft, 2);
    cv_rig_expect_failure(theft, 2, CV_CODE(DENIED), "@x");
    assert_false(theft->calls[2].is_accepted);
    assert_int_equal(cv_rig_audited(rig, 2, "refused", "Submit"), 1);
    cv_rig_job_free(put);
    cv_rig_job_free(theft);
}

static void outside_a_trial_a_private_input_goes_only_to_the_clients_own_party(void **state) {
    cv_rig *rig = *state;
    rig->cluster.is_trial = false;
    assert_ok(cv_cluster_save(&rig->cluster, rig->trial.cluster_file.text));
    cv_rig_start(rig);
    static const char *const others[] = {"analyst", "op0"};
    for (size_t k = 0; k < CV_COUNT(others); k++) {
        cv_rig_become(rig, others[k]);
        cv_rig_job *job = cv_rig_job_new(rig, 5, 2);
        CV_EACH_PARTY(party) {
            cv_rig_send_header(job, party);
            assert_int_not_equal(cv_rig_verdict(&job->calls[party]), CV_OK);
            assert_contains(cv_message(), "input 1: ");
            assert_contains(job->calls[party].failure->message, "p1");
        }
        cv_rig_job_free(job);
    }
    cv_rig_become(rig, "op1");
    cv_rig_expect_service(rig);
}

static cv_status inspect(cv_rig_job *job, bool with_graph, cv_rig_call *call) {
    Covey__V1__InspectRequest request = COVEY__V1__INSPECT_REQUEST__INIT;
    request.job_id = cv_id_field(&job->id);
    request.with_graph = with_graph;
    cv_rig_open(job->rig, 1, "Inspect", call);
    cv_rig_send(call, &request.base);
    return cv_rig_verdict(call);
}

/* The upload at p1 has a private input between the graph and the public one. */
static void an_owner_sees_the_graph_and_the_public_inputs_and_no_more(void **state) {
    cv_rig *rig = *state;
    cv_rig_job *put = put_of_op1(rig), *job = pending_job(put, "");
    cv_rig_call call = {0};
    cv_rig_become(rig, "op1");
    for (int with_graph = 0; with_graph < 2; with_graph++) {
        assert_ok(inspect(job, with_graph, &call));
        assert_true(cv_field_equal(cv_field_of(call.graph.data, call.graph.size),
                                   cv_field_of(job->encoded.data, with_graph * job->encoded.size)));
        assert_int_equal(call.indices, 1 << 2);
        assert_int_equal(call.tensors.size, sizeof job->turns);
        assert_memory_equal(call.tensors.data, &job->turns, sizeof job->turns);
    }
    cv_rig_become(rig, "op2");
    assert_int_equal(inspect(job, true, &call), CV_ERR_DENIED);
    assert_int_equal(call.graph.size + call.tensors.size, 0);
    cv_rig_become(rig, "analyst");
    assert_ok(cv_rig_declare(rig, cv_rig_cancellation(job)));
    assert_int_not_equal(inspect(job, true, &call), CV_OK);
    assert_contains(cv_message(), "ended");
    cv_rig_job_free(put);
    cv_rig_job_free(job);
}

static void set_hook(cv_rig *rig, unsigned party, const char *script) {
    char line[PATH_MAX + 32];
    (void)snprintf(line, sizeof line, "hook: [/bin/sh, %s]",
                   cv_folder_write(&rig->trial.folder, "hook.sh", script).text);
    cv_rig_configure(rig, party, line);
}

/* The script fails so that the daemon logs its end. The shell keeps it open as descriptor 10. */
static void the_hook_runs_once_for_each_request_to_its_organisation(void **state) {
    static const char script[] =
        "printf '%s\\n' \"[$COVEY_PARTY $COVEY_SUBMITTER $COVEY_READS $COVEY_PURPOSE] $COVEY_JOB\" "
        ">&2\n"
        "for n in 3 4 5 6 7 8 9; do [ ! -e /proc/$$/fd/$n ] || echo inherited >&2; done\n"
        "exit 3\n";
    cv_rig *rig = *state;
    set_hook(rig, 2, script);
    cv_rig_job *put = put_of_op1(rig), *early = pending_job(put, "$(echo no); early");
    set_hook(rig, 1, script);
    cv_rig_restart(rig, 1);
    cv_rig_await_log(rig, 1, "it exited with status 3", 1);
    assert_int_equal(cv_rig_logged(rig, 1, "[p1 analyst x $(echo no); early]"), 1);
    assert_int_equal(cv_rig_logged(rig, 1, cv_id_name(&early->id).text), 1);

    cv_rig_restart(rig, 1);
    for (unsigned round = 0; round < 6; round++)
        cv_rig_job_free(pending_job(put, "late"));
    cv_rig_await_log(rig, 1, "it exited with status 3", 6);
    assert_int_equal(cv_rig_logged(rig, 1, "late]"), 6);
    assert_int_equal(cv_rig_logged(rig, 1, "early]") + cv_rig_logged(rig, 1, "inherited"), 0);
    assert_int_equal(cv_rig_logged(rig, 2, "[p2"), 0);
    cv_rig_job_free(put);
    cv_rig_job_free(early);
}

static void hooks_that_hang_are_few_and_are_killed(void **state) {
    cv_rig *rig = *state;
    set_hook(rig, 1, "echo hanging >&2; sleep 600\n");
    cv_rig_job *put = put_of_op1(rig);
    for (unsigned round = 0; round < 5; round++)
        cv_rig_job_free(pending_job(put, ""));
    cv_rig_await_log(rig, 1, "hanging", 4);
    cv_rig_expect_service(rig);
    assert_int_equal(cv_rig_logged(rig, 1, "hanging"), 4);

    /* Those that the stop cuts off run again. */
    cv_rig_set_timeout(rig, 1, CV_IDLE, 1);
    cv_rig_restart(rig, 1);
    cv_rig_await_log(rig, 1, "it was killed after 1 s", 5);
    cv_rig_job_free(put);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_RIG_TEST(anyone_may_carry_an_approval_and_repeat_it),
        CV_RIG_TEST(a_statement_without_force_is_refused),
        CV_RIG_TEST(a_job_that_would_fail_at_once_is_refused_before_its_inputs),
        CV_RIG_TEST(outside_a_trial_a_private_input_goes_only_to_the_clients_own_party),
        CV_RIG_TEST(an_owner_sees_the_graph_and_the_public_inputs_and_no_more),
        CV_RIG_TEST(the_hook_runs_once_for_each_request_to_its_organisation),
        CV_RIG_TEST(hooks_that_hang_are_few_and_are_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
