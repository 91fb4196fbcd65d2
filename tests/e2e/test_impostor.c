/* Two real daemons, and a third party that lies: first as the sequencer, then as any other. */
#include <stdio.h>

#include "crypto/random.h"
#include "crypto/signature.h"
#include "tests/support/impostor.h"

/* p1 owns @x, and the analyst has asked for it. The test then takes the place of p0. */
static cv_impostor *usurp_with_pending_job(cv_plant *plant, cv_job_record **out_job) {
    cv_plant_start(plant);
    cv_plant_expect(plant, "op1", 0, "", CV_WORDS("put", "x", plant->three.text));
    cv_plant_expect(plant, "analyst", 0, "", CV_WORDS("submit", plant->square.text, "@x"));
    cv_impostor *p0 = cv_impostor_start(plant, 0);
    cv_id_list pending;
    assert_ok(cv_ledger_jobs_in_state(p0->ledger, CV_JOB(PENDING), &p0->arena, &pending));
    assert_int_equal(pending.count, 1);
    assert_ok(cv_ledger_find_job(p0->ledger, pending.at, &p0->arena, out_job));
    cv_impostor_greet(p0, 1);
    cv_impostor_greet(p0, 2);
    return p0;
}

static Covey__V1__LedgerEntry start_of(cv_impostor *p0, ProtobufCBinaryData job) {
    Covey__V1__LedgerEntry entry = cv_impostor_next_entry(p0);
    entry.kind_case = COVEY__V1__LEDGER_ENTRY__KIND_START;
    assert_ok(cv_message_new(&covey__v1__ledger_attempt__descriptor, &p0->arena, &entry.start));
    entry.start->job_id = job;
    entry.start->attempt = 1;
    return entry;
}

/* Both parties vote the job down, and neither has begun to load it. */
static void expect_refusal_to_start(cv_impostor *p0, ProtobufCBinaryData job, const char *reason) {
    Covey__V1__LedgerEntry start = start_of(p0, job);
    cv_impostor_enter(p0, &start);
    for (unsigned peer = 1; peer < CV_TRIAL_PARTIES; peer++) {
        const Covey__V1__PeerVote *vote =
            cv_impostor_await(p0, peer, CV_KIND_OF_CONTROL(VOTE))->vote;
        assert_non_null(vote->failure);
        assert_contains(vote->failure->message, reason);
        assert_false(vote->was_cut_off);
        assert_null(p0->of[peer].last[CV_KIND_OF_CONTROL(NOTICE)]);
    }
}

static void entries_that_break_the_order_are_refused(void **state) {
    cv_job_record *job;
    cv_impostor *p0 = usurp_with_pending_job(*state, &job);
    Covey__V1__LedgerEntry entry = start_of(p0, cv_id_field(&job->id));
    cv_impostor_send_entry(p0, 1, &entry);
    cv_impostor_expect_drop(p0, 1, "is pending, not queued");

    cv_impostor_greet(p0, 1);
    entry.kind_case = COVEY__V1__LEDGER_ENTRY__KIND_RETRY;
    cv_impostor_send_entry(p0, 1, &entry);
    cv_impostor_expect_drop(p0, 1, "is pending, not running");

    cv_impostor_greet(p0, 1);
    entry.position--;
    cv_impostor_send_entry(p0, 1, &entry);
    cv_impostor_expect_drop(p0, 1, "of its ledger is not this party's");
    cv_impostor_free(p0);
}

/* The sequencer enters an approval that `key` signed under the name `signer`, as p1's. */
static void enter_false_approval(cv_impostor *p0, const cv_job_record *job, const char *key,
                                 const char *signer) {
    ProtobufCBinaryData terms;
    assert_ok(cv_message_pack(&job->terms->base, &p0->arena, &terms));
    cv_digest digest = cv_sha256(terms.data, terms.len);
    Covey__V1__ApprovedJob approved = COVEY__V1__APPROVED_JOB__INIT, *list = &approved;
    approved.job_id = cv_id_field(&job->id);
    approved.terms_digest = cv_field_of(&digest, sizeof digest);
    Covey__V1__Approval approval = COVEY__V1__APPROVAL__INIT;
    approval.jobs = &list;
    approval.n_jobs = 1;
    Covey__V1__Statement statement = COVEY__V1__STATEMENT__INIT;
    statement.ledger_id = job->terms->ledger_id;
    statement.signer = (char *)signer;
    statement.nonce = cv_id_field(&job->upload);
    statement.kind_case = COVEY__V1__STATEMENT__KIND_APPROVAL;
    statement.approval = &approval;

    Covey__V1__SignedStatement message = COVEY__V1__SIGNED_STATEMENT__INIT;
    cv_identity identity;
    cv_signature signature;
    assert_ok(cv_message_pack(&statement.base, &p0->arena, &message.statement));
    assert_ok(cv_identity_load(cv_path_in(&p0->plant->trial.folder, key).text, &identity));
    assert_ok(cv_signature_make(&identity, CV_STATEMENT_PURPOSE, message.statement.data,
                                message.statement.len, &signature));
    cv_identity_free(&identity);
    message.signature = cv_field_of(signature.bytes, signature.size);

    Covey__V1__LedgerDeclaration declaration = COVEY__V1__LEDGER_DECLARATION__INIT;
    declaration.statement = &message;
    declaration.organisation = "p1";
    declaration.by_approver = true;
    Covey__V1__LedgerEntry entry = cv_impostor_next_entry(p0);
    entry.kind_case = COVEY__V1__LEDGER_ENTRY__KIND_DECLARATION;
    entry.declaration = &declaration;
    cv_impostor_enter(p0, &entry);
}

static void the_sequencer_cannot_pass_its_own_approver_off_as_an_owner(void **state) {
    cv_job_record *job;
    cv_impostor *p0 = usurp_with_pending_job(*state, &job);
    enter_false_approval(p0, job, "op0.pem", "op0");
    expect_refusal_to_start(p0, cv_id_field(&job->id), "op0, who signed, belongs to p0");
    cv_impostor_free(p0);
}

static void the_sequencer_cannot_forge_an_owners_signature(void **state) {
    cv_job_record *job;
    cv_impostor *p0 = usurp_with_pending_job(*state, &job);
    enter_false_approval(p0, job, "op0.pem", "op1");
    expect_refusal_to_start(p0, cv_id_field(&job->id), "lacks the consent of p1");
    cv_impostor_free(p0);
}

static void the_sequencer_cannot_submit_in_an_owners_name(void **state) {
    cv_job_record *job;
    cv_impostor *p0 = usurp_with_pending_job(*state, &job);
    cv_id id;
    cv_random(&id, sizeof id);
    Covey__V1__Manifest *manifest = job->terms->manifest;
    manifest->request->job_id = cv_id_field(&id);
    manifest->submitter = "op1";
    manifest->organisation = "p1";
    Covey__V1__LedgerSubmission submission = COVEY__V1__LEDGER_SUBMISSION__INIT;
    assert_ok(cv_message_pack(&manifest->base, &p0->arena, &submission.manifest));
    submission.upload_id = cv_id_field(&job->upload);
    submission.by_approver = true;
    submission.expires = UINT64_C(1) << 50;
    Covey__V1__LedgerEntry entry = cv_impostor_next_entry(p0);
    entry.kind_case = COVEY__V1__LEDGER_ENTRY__KIND_SUBMISSION;
    entry.submission = &submission;
    cv_impostor_enter(p0, &entry);
    expect_refusal_to_start(p0, cv_id_field(&id), "does not hold the job as its client sent it");
    cv_impostor_free(p0);
}

static void the_sequencer_cannot_commit_what_a_party_did_not_run(void **state) {
    cv_job_record *job;
    cv_impostor *p0 = usurp_with_pending_job(*state, &job);
    enter_false_approval(p0, job, "op0.pem", "op0");
    expect_refusal_to_start(p0, cv_id_field(&job->id), "lacks the consent of p1");
    Covey__V1__LedgerEntry commit = start_of(p0, cv_id_field(&job->id));
    commit.kind_case = COVEY__V1__LEDGER_ENTRY__KIND_COMMIT;
    cv_impostor_enter(p0, &commit);
    Covey__V1__PeerProgress progress = COVEY__V1__PEER_PROGRESS__INIT;
    progress.position = commit.position;
    for (unsigned peer = 1; peer < CV_TRIAL_PARTIES; peer++) {
        cv_impostor_await_log(p0, peer, "which this party did not run");
        while (!cv_impostor_await(p0, peer, CV_KIND_OF_CONTROL(PROGRESS))->progress->rewind)
            continue;
        cv_control_send(p0->links, peer, CV_CONTROL(PROGRESS, progress, &progress));
        cv_impostor_send_entry(p0, peer, &commit);
        const Covey__V1__PeerProgress *answer;
        do
            answer = cv_impostor_await(p0, peer, CV_KIND_OF_CONTROL(PROGRESS))->progress;
        while (strstr(answer->trouble, peer == 1 ? "p2 does not" : "p1 does not") == NULL);
        assert_int_equal(answer->position, commit.position - 1);
    }
    cv_impostor_free(p0);
}

static void expect_drop(cv_impostor *p2, unsigned peer, const Covey__V1__PeerControl *control,
                        const char *reason) {
    cv_impostor_greet(p2, peer);
    cv_control_send(p2->links, peer, control);
    cv_impostor_expect_drop(p2, peer, reason);
}

static void a_party_that_breaks_the_protocol_loses_its_link(void **state) {
    cv_plant *plant = *state;
    cv_plant_start(plant);
    cv_impostor *p2 = cv_impostor_start(plant, 2);
    Covey__V1__PeerVote vote = COVEY__V1__PEER_VOTE__INIT;
    Covey__V1__PeerUpload upload = COVEY__V1__PEER_UPLOAD__INIT;
    Covey__V1__PeerOffer offer = COVEY__V1__PEER_OFFER__INIT;
    Covey__V1__PeerEntries entries = COVEY__V1__PEER_ENTRIES__INIT;
    Covey__V1__PeerProgress progress = COVEY__V1__PEER_PROGRESS__INIT;
    cv_impostor_await_link(p2, 0);
    cv_control_send(p2->links, 0, CV_CONTROL(VOTE, vote, &vote));
    cv_impostor_expect_drop(p2, 0, "a message before its status");

    expect_drop(p2, 0, CV_CONTROL(VOTE, vote, &vote), "a message names no job");
    expect_drop(p2, 1, CV_CONTROL(VOTE, vote, &vote), "that is not the sequencer");
    expect_drop(p2, 1, CV_CONTROL(REFUSAL, refusal, &upload), "not its to send");
    expect_drop(p2, 0, CV_CONTROL(VOUCH, vouch, &upload), "the upload id has 0 bytes");
    expect_drop(p2, 0, CV_CONTROL(OFFER, offer, &offer), "a malformed offer");
    expect_drop(p2, 1, CV_CONTROL(ENTRIES, entries, &entries), "ledger entries out of turn");
    expect_drop(p2, 0, CV_CONTROL(PROGRESS, progress, &progress), "an impossible position");
    expect_drop(p2, 0, &(Covey__V1__PeerControl)COVEY__V1__PEER_CONTROL__INIT, "an unknown kind");

    cv_impostor_greet(p2, 0);
    Covey__V1__LedgerEntry entry = cv_impostor_next_entry(p2);
    cv_impostor_send_entry(p2, 0, &entry);
    cv_impostor_expect_drop(p2, 0, "only the sequencer may make");
    cv_impostor_await_link(p2, 0);
    cv_links_send(p2->links, 0, "", 0, "\xff\xff", 2);
    cv_impostor_expect_drop(p2, 0, "is not a PeerControl");
    cv_impostor_await_link(p2, 0);
    cv_links_send(p2->links, 0, "head", 4, "", 0);
    cv_impostor_expect_drop(p2, 0, "a head of 4 bytes");

    cv_impostor_free(p2);
    cv_plant_start(plant);
    cv_plant_expect(plant, "analyst", 0, "9",
                    CV_WORDS("run", plant->square.text, plant->three.text));
}

/* A job is running its second attempt, with the test in the place of p2. Returns p0's offer. */
static Covey__V1__PeerOffer *draw_offer(cv_plant *plant, cv_impostor **out) {
    cv_plant_start(plant);
    cv_plant_submit(plant, &plant->endless);
    cv_process_await(&plant->trial.daemons[0], "started", 1);
    cv_impostor *p2 = *out = cv_impostor_start(plant, 2);
    cv_impostor_greet(p2, 0);
    cv_impostor_greet(p2, 1);
    Covey__V1__PeerAttempt *attempt = cv_impostor_await(p2, 0, CV_KIND_OF_CONTROL(NOTICE))->notice;
    assert_int_equal(attempt->number, 2);
    cv_control_send(p2->links, 0, CV_CONTROL(NOTICE, notice, attempt));
    return cv_impostor_await(p2, 0, CV_KIND_OF_CONTROL(OFFER))->offer;
}

static void expect_failure(cv_impostor *p2, const char *text) {
    cv_impostor_await_log(p2, 0, text);
    cv_impostor_await_log(p2, 1, text);
    cv_impostor_free(p2);
}

static void data_before_an_offer_fails_the_job(void **state) {
    cv_impostor *p2;
    uint32_t tag = draw_offer(*state, &p2)->tag;
    uint8_t head[CV_FRAME_HEAD_SIZE] = {0};
    cv_data_send(p2->links, 0, tag + 1, head, "dropped", 7);
    cv_data_send(p2->links, 0, tag, head, "data", 4);
    expect_failure(p2, "failed: p0: p2 sent data before the job was agreed");
}

static void an_offer_of_other_terms_fails_the_job(void **state) {
    cv_impostor *p2;
    Covey__V1__PeerOffer *offer = draw_offer(*state, &p2);
    offer->digest.data[0] ^= 1;
    cv_control_send(p2->links, 0, CV_CONTROL(OFFER, offer, offer));
    expect_failure(p2, "failed: p0: p2 holds a different job");
}

static void each_attempt_has_nonces_of_its_own(void **state) {
    cv_impostor *p2;
    const Covey__V1__PeerOffer *first = draw_offer(*state, &p2);
    Covey__V1__Failure failure = COVEY__V1__FAILURE__INIT;
    failure.party = "p2";
    Covey__V1__PeerVote vote = COVEY__V1__PEER_VOTE__INIT;
    vote.attempt = first->attempt;
    vote.failure = &failure;
    vote.was_cut_off = true;
    cv_control_send(p2->links, 0, CV_CONTROL(VOTE, vote, &vote));
    Covey__V1__PeerAttempt *attempt;
    do
        attempt = cv_impostor_await(p2, 0, CV_KIND_OF_CONTROL(NOTICE))->notice;
    while (attempt->number == first->attempt->number);
    cv_control_send(p2->links, 0, CV_CONTROL(NOTICE, notice, attempt));
    const Covey__V1__PeerOffer *second = cv_impostor_await(p2, 0, CV_KIND_OF_CONTROL(OFFER))->offer;
    assert_false(cv_field_equal(first->digest, second->digest));
    assert_false(cv_field_equal(first->pair_nonce, second->pair_nonce));
    assert_false(cv_field_equal(first->common_nonce, second->common_nonce));
    cv_impostor_free(p2);
}

static void a_vote_is_the_voters_own_word_and_stays_text(void **state) {
    cv_impostor *p2;
    Covey__V1__Failure failure = COVEY__V1__FAILURE__INIT;
    failure.party = "p1";
    failure.message = "no\x1b[2J";
    Covey__V1__PeerVote vote = COVEY__V1__PEER_VOTE__INIT;
    vote.attempt = draw_offer(*state, &p2)->attempt;
    vote.failure = &failure;
    cv_control_send(p2->links, 0, CV_CONTROL(VOTE, vote, &vote));
    expect_failure(p2, "failed: p2: no?[2J");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_PLANT_TEST(entries_that_break_the_order_are_refused),
        CV_PLANT_TEST(the_sequencer_cannot_pass_its_own_approver_off_as_an_owner),
        CV_PLANT_TEST(the_sequencer_cannot_forge_an_owners_signature),
        CV_PLANT_TEST(the_sequencer_cannot_submit_in_an_owners_name),
        CV_PLANT_TEST(the_sequencer_cannot_commit_what_a_party_did_not_run),
        CV_PLANT_TEST(a_party_that_breaks_the_protocol_loses_its_link),
        CV_PLANT_TEST(data_before_an_offer_fails_the_job),
        CV_PLANT_TEST(an_offer_of_other_terms_fails_the_job),
        CV_PLANT_TEST(each_attempt_has_nonces_of_its_own),
        CV_PLANT_TEST(a_vote_is_the_voters_own_word_and_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
