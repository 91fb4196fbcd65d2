/* Clients that send the parties different things, skip one, repeat themselves or stall. */
#include <unistd.h>

#include "crypto/signature.h"
#include "graph/codec.h"
#include "tests/support/rig.h"
#include "tests/support/test.h"

static cv_rig_job *new_job(cv_rig *rig) {
    return cv_rig_job_new(rig, 5, 2);
}

static void expect_unknown(cv_rig_job *job, unsigned party) {
    assert_fails(cv_rig_verdict(cv_rig_wait(job, party, false)), CV_ERR_INPUT, "there is no job");
}

/* Sends `job` to p0 and p1, and `other` under the same ids to p2. Frees both. A party may hear of
 * the refusal only if it has been told to go ahead, so p1 is told first. */
static void expect_disagreement(cv_rig_job *job, cv_rig_job *other) {
    other->id = job->id;
    other->upload = job->upload;
    cv_rig_stage(job, 0);
    cv_rig_stage(job, 1);
    cv_rig_stage(other, 2);
    cv_rig_half_close(&job->calls[1]);
    Covey__V1__DescribeResponse *response;
    assert_ok(cv_rig_describe(job->rig, 1, &response));
    cv_rig_half_close(&job->calls[0]);
    cv_rig_half_close(&other->calls[2]);
    CV_EACH_PARTY(party) {
        cv_rig_expect_failure(party == 2 ? other : job, party, CV_CODE(PEER),
                              "p2 holds a different job");
        expect_unknown(job, party);
    }
    cv_rig_job_free(job);
    cv_rig_job_free(other);
}

/* Another graph of the same types. */
static void use_subtraction(cv_rig_job *job) {
    const cv_block *block = job->graph->main, *body = block->ops[block->op_count - 1]->regions[1];
    body->ops[body->op_count - 1]->code = CV_OP_SUBTRACT;
    cv_bytes_free(&job->encoded);
    assert_ok(cv_graph_encode(job->graph, &job->encoded));
    job->header.graph_size = job->encoded.size;
}

static void parties_that_got_different_jobs_enter_none(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    expect_disagreement(new_job(rig), cv_rig_job_new(rig, 6, 2));
    expect_disagreement(new_job(rig), cv_rig_job_new(rig, 5, 3));
    cv_rig_job *other = new_job(rig);
    use_subtraction(other);
    expect_disagreement(new_job(rig), other);
    other = new_job(rig);
    other->options.fraction_bits = 16;
    expect_disagreement(new_job(rig), other);
    other = new_job(rig);
    other->visibilities[1].party = "p0";
    expect_disagreement(new_job(rig), other);
    other = new_job(rig);
    other->recipients[other->request.n_recipients++] = "op2";
    expect_disagreement(new_job(rig), other);
    other = new_job(rig);
    cv_rig_store_as(other, "x");
    expect_disagreement(new_job(rig), other);
    other = new_job(rig);
    other->request.purpose = "research";
    expect_disagreement(new_job(rig), other);
    assert_int_equal(cv_rig_logged(rig, 0, "started"), 0);
    cv_rig_expect_service(rig);
}

static cv_rig_job *job_with_large_public_input(cv_rig *rig) {
    cv_rig_job *job = cv_rig_job_new(rig, 200001, 1);
    job->visibilities[1] = job->visibilities[2];
    memset(job->y, 7, job->count * sizeof *job->y);
    CV_EACH_PARTY(party) {
        cv_bytes_free(&job->pieces[1][party]);
        assert_ok(cv_bytes_append(&job->pieces[1][party], job->y, job->count * sizeof *job->y));
    }
    return job;
}

static void public_inputs_are_compared_whole_however_they_are_cut(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = job_with_large_public_input(rig);
    job->pieces[1][2].data[job->pieces[1][2].size - 1] ^= 1;
    expect_disagreement(job_with_large_public_input(rig), job);

    job = job_with_large_public_input(rig);
    CV_EACH_PARTY(party) {
        job->chunk_size = 9999 + 400000 * party;
        cv_rig_stage(job, party);
    }
    cv_rig_submit(job);
    cv_rig_expect_result(job);
    Covey__V1__Terms *terms;
    ProtobufCBinaryData encoded = job->calls[0].job->terms;
    assert_ok(cv_message_unpack(&covey__v1__terms__descriptor, encoded.data, encoded.len,
                                &rig->arena, &terms));
    cv_digest digest = cv_sha256(job->y, job->count * sizeof *job->y);
    Covey__V1__InputSpec **inputs = terms->manifest->request->inputs;
    assert_true(cv_field_equal(inputs[1]->digest, cv_field_of(&digest, sizeof digest)));
    assert_int_equal(inputs[0]->digest.len, 0);
    cv_rig_job_free(job);
}

static void recipients_may_come_in_any_order(void **state) {
    static char *const orders[][3] = {
        {"op1", "analyst", "op1"}, {"analyst", "op1", "op1"}, {"op1", "analyst", "analyst"}};
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = new_job(rig);
    job->request.n_recipients = 3;
    CV_EACH_PARTY(party) {
        memcpy((void *)job->recipients, (const void *)orders[party], sizeof job->recipients);
        cv_rig_stage(job, party);
    }
    cv_rig_submit(job);
    cv_rig_expect_result(job);
    cv_rig_job_free(job);
}

static void shares_that_do_not_fit_together_are_neither_used_nor_stored(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *jobs[] = {new_job(rig), cv_rig_put_new(rig, "x", 5)};
    for (size_t k = 0; k < CV_COUNT(jobs); k++) {
        jobs[k]->pieces[0][1].data[3] ^= 1;
        cv_rig_submit(jobs[k]);
        CV_EACH_PARTY(party) {
            cv_rig_call *call = cv_rig_wait(jobs[k], party, true);
            assert_ok(cv_rig_verdict(call));
            assert_int_equal(call->job->state, CV_JOB(FAILED));
            assert_contains(call->job->failure->message, "do not belong together");
            assert_int_equal(call->tensors.size, 0);
            cv_rig_until(rig, cv_rig_sealed_files(rig, party, false) == 0);
        }
        cv_rig_job_free(jobs[k]);
    }
}

/* p0 names the first party that has not vouched, so it does not matter how soon p2 does. */
static void a_party_that_never_gets_the_job_is_named(void **state) {
    cv_rig *rig = *state;
    cv_rig_set_timeout(rig, 0, CV_REQUEST, 1);
    cv_rig_start(rig);
    cv_rig_job *job = new_job(rig);
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party += 2) {
        cv_rig_stage(job, party);
        cv_rig_half_close(&job->calls[party]);
    }
    cv_rig_expect_failure(job, 0, CV_CODE(PEER), "p0: party p1 did not get the job");
    expect_unknown(job, 0);

    cv_rig_forget(&job->calls[0]);
    cv_rig_propose(job, 0);
    cv_rig_expect_failure(job, 0, CV_CODE(INPUT), "the upload id is in use");
    cv_rig_job_free(job);
}

static void an_upload_that_is_not_confirmed_is_erased(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = new_job(rig), *twin = new_job(rig);
    cv_rig_stage(job, 1);
    assert_int_equal(cv_rig_sealed_files(rig, 1, false), 1);
    twin->upload = job->upload;
    cv_rig_propose(twin, 1);
    cv_rig_expect_failure(twin, 1, CV_CODE(INPUT), "the upload id is in use");

    cv_rig_call *call = cv_rig_wait(job, 1, true);
    cv_rig_forget(&job->calls[1]);
    assert_fails(cv_rig_verdict(call), CV_ERR_INPUT, "there is no job");
    cv_rig_until(rig, cv_rig_sealed_files(rig, 1, false) == 0);
    cv_rig_job_free(job);
    cv_rig_job_free(twin);
}

static void a_repeated_submission_is_one_job(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *job = new_job(rig), *again = cv_rig_job_again(job), *other = cv_rig_job_again(job);
    cv_rig_submit(job);
    cv_rig_expect_result(job);
    cv_rig_submit(again);
    cv_rig_expect_result(again);
    assert_false(again->calls[0].is_staged);
    assert_int_equal(again->calls[0].job->number, job->calls[0].job->number);
    assert_int_equal(cv_rig_logged(rig, 0, "started"), 1);
    cv_rig_until(rig, cv_rig_sealed_files(rig, 0, false) == 1);

    other->pieces[2][0].data[0]++;
    cv_rig_stage(other, 0);
    cv_rig_expect_failure(other, 0, CV_CODE(INPUT), "belongs to a job with another");
    cv_rig_become(rig, "op1");
    cv_rig_propose(other, 1);
    cv_rig_expect_failure(other, 1, CV_CODE(INPUT), "belongs to a job with another");
    cv_rig_job_free(job);
    cv_rig_job_free(again);
    cv_rig_job_free(other);
}

static void a_repeat_is_not_refused_for_what_its_job_has_done(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *put = cv_rig_put_new(rig, "x", 5);
    cv_rig_job *drop = cv_rig_job_about(put, CV_KIND_OF_JOB(DROP));
    cv_rig_submit(put);
    cv_rig_submit(drop);
    cv_rig_expect_state(drop, CV_JOB(DONE));
    CV_EACH_PARTY(party) {
        cv_rig_forget(&drop->calls[party]);
    }
    cv_rig_submit(drop);
    assert_int_equal(drop->calls[1].job->state, CV_JOB(DONE));
    cv_rig_job_free(put);
    cv_rig_job_free(drop);
}

/* The loser is at another stage at each party: confirmed, staged, and only accepted. */
static void of_two_uploads_that_race_both_clients_get_the_job(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_rig_job *winner = new_job(rig), *loser = cv_rig_job_again(winner);
    cv_rig_stage(loser, 0);
    cv_rig_half_close(&loser->calls[0]);
    cv_rig_stage(loser, 1);
    cv_rig_propose(loser, 2);
    cv_rig_submit(winner);
    cv_rig_send_inputs(loser, 2);
    CV_EACH_PARTY(party) {
        assert_ok(cv_rig_verdict(&loser->calls[party]));
        assert_int_equal(loser->calls[party].job->number, winner->calls[party].job->number);
    }
    cv_rig_expect_result(loser);
    CV_EACH_PARTY(party) {
        cv_rig_until(rig, cv_rig_sealed_files(rig, party, false) == 1);
    }
    cv_rig_job_free(winner);
    cv_rig_job_free(loser);
}

/* Whichever stage a job has reached when its client is found silent, the verdict is the same. */
static void a_client_that_stalls_loses_its_upload(void **state) {
    cv_rig *rig = *state;
    cv_rig_set_timeout(rig, 1, CV_IDLE, 1);
    cv_rig_start(rig);
    cv_rig_job *jobs[] = {new_job(rig), new_job(rig), new_job(rig), new_job(rig)};
    cv_rig_call_of(jobs[0], 1);
    cv_rig_send_header(jobs[1], 1);
    cv_rig_propose(jobs[2], 1);
    cv_rig_stage(jobs[3], 1);
    for (size_t k = 0; k < CV_COUNT(jobs); k++) {
        cv_rig_expect_failure(jobs[k], 1, CV_CODE(CANCELLED),
                              "p1: the client has sent nothing for 1 s");
        cv_rig_job_free(jobs[k]);
    }
    cv_rig_until(rig, cv_rig_sealed_files(rig, 1, false) == 0);
}

/* Sends signs of life for longer than the idle limit of 1 s. Returns false if this process was
 * itself held up so long that the daemon may rightly have found it silent. */
static bool keep_alive(cv_rig_call *call) {
    uint64_t start = uv_hrtime(), last = start, longest = 0;
    while (last - start < UINT64_C(1200000000)) {
        cv_rig_send_bytes(call, "", 0);
        cv_rig_turn(call->rig, time(NULL), "");
        usleep(10000);
        uint64_t now = uv_hrtime();
        longest = CV_MAX(longest, now - last);
        last = now;
    }
    return longest < UINT64_C(200000000);
}

static void neither_a_slow_client_nor_a_slow_daemon_is_a_silent_client(void **state) {
    cv_rig *rig = *state;
    cv_rig_set_timeout(rig, 0, CV_IDLE, 1);
    cv_trial_start(&rig->trial, 0);
    Covey__V1__DescribeResponse *response;
    assert_ok(cv_rig_describe(rig, 0, &response));
    cv_rig_job *job = new_job(rig);
    cv_rig_send_header(job, 0);
    bool was_lively = keep_alive(&job->calls[0]);
    cv_process_signal(&rig->trial.daemons[0], SIGSTOP);
    was_lively &= keep_alive(&job->calls[0]);
    cv_process_signal(&rig->trial.daemons[0], SIGCONT);
    was_lively &= keep_alive(&job->calls[0]);
    if (was_lively)
        assert_ok(cv_error_raise(&job->calls[0].verdict));
    cv_rig_job_free(job);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_RIG_TEST(parties_that_got_different_jobs_enter_none),
        CV_RIG_TEST(public_inputs_are_compared_whole_however_they_are_cut),
        CV_RIG_TEST(recipients_may_come_in_any_order),
        CV_RIG_TEST(shares_that_do_not_fit_together_are_neither_used_nor_stored),
        CV_RIG_TEST(a_party_that_never_gets_the_job_is_named),
        CV_RIG_TEST(an_upload_that_is_not_confirmed_is_erased),
        CV_RIG_TEST(a_repeated_submission_is_one_job),
        CV_RIG_TEST(a_repeat_is_not_refused_for_what_its_job_has_done),
        CV_RIG_TEST(of_two_uploads_that_race_both_clients_get_the_job),
        CV_RIG_TEST(a_client_that_stalls_loses_its_upload),
        CV_RIG_TEST(neither_a_slow_client_nor_a_slow_daemon_is_a_silent_client),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
