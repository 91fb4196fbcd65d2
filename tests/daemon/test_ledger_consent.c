/* Whose consent a job needs, and each way round it. */
#include <stdio.h>

#include "tests/support/desk.h"

/* @a of p0, @b of p1, and @joint of both. */
static void stock(void) {
    desk_run(PUT("op0", "a"));
    desk_run(PUT("op1", "b"));
    cv_id join = COMPUTE("op0", .inputs = "@a @b", .stores = "joint");
    desk_approve("op1", join);
    desk_run(join);
}

static void force(Covey__V1__LedgerDeclaration *declaration) {
    assert_ok(desk_append(DESK_ENTRY(DECLARATION, declaration, declaration)));
}

static void assert_stopped_at_the_gate(cv_id job, const char *part) {
    assert_ok(desk_start(job));
    assert_fails(desk_gate(job), CV_ERR_DENIED, part);
    assert_ok(desk_fail(job));
}

static void replace_approver_of_p0(const char *name) {
    (void)snprintf(desk.directory.approvers[0].names[0], CV_NAME_SIZE, "%s", name);
}

static const desk_wish predict = {"analyst", .inputs = "@a secret public", .to = "analyst op2"};

static Covey__V1__GrantInfo *grant_info(size_t index) {
    Covey__V1__ListGrantsRequest request = COVEY__V1__LIST_GRANTS_REQUEST__INIT;
    Covey__V1__ListGrantsResponse response = COVEY__V1__LIST_GRANTS_RESPONSE__INIT;
    assert_ok(cv_ledger_list_grants(desk.ledger, &request, desk.now, &desk.arena, &response));
    assert_true(index < response.n_grants);
    return response.grants[index];
}

static const char *near_misses(cv_id job) {
    const Covey__V1__JobInfo *info = desk_info(job);
    return desk_join(info->near_misses, info->n_near_misses);
}

/* ---- Owners ---- */

static void a_result_belongs_to_all_who_fed_it(void **state) {
    (void)state;
    stock();
    const char *const cases[][2] = {{"@joint public", "p0 p1"},
                                    {"@joint secret", "analyst p0 p1"},
                                    {"@joint p2", "analyst p0 p1"}};
    for (size_t i = 0; i < CV_COUNT(cases); i++) {
        cv_id job = COMPUTE("analyst", .inputs = cases[i][0], .stores = "out");
        assert_string_equal(desk_awaits(job), "p0 p1");
        desk_approve("op0", job);
        assert_fails(desk_start(job), CV_ERR_PEER, "is pending");
        desk_approve("op1", job);
        desk_run(job);
        assert_string_equal(desk_owners("out"), cases[i][1]);
    }
    assert_string_equal(desk_awaits(GET("analyst", "@out")), "p0 p1");
    assert_string_equal(desk_awaits(GET("op0", "@out")), "analyst p1");
    desk_run(COMPUTE("analyst", .inputs = "public", .stores = "constant"));
    assert_string_equal(desk_owners("constant"), "analyst");
}

static void a_member_needs_its_own_approver_but_not_for_fresh_inputs(void **state) {
    (void)state;
    desk_run(PUT("nurse", "ward"));
    assert_string_equal(desk_owners("ward"), "p0");
    const cv_id jobs[] = {GET("nurse", "@ward"), HOLD("nurse", "@ward"), PUT("nurse", "ward"),
                          DROP("nurse", "@ward")};
    for (size_t i = 0; i < CV_COUNT(jobs); i++)
        assert_string_equal(desk_awaits(jobs[i]), "p0");
    desk_assert_refused(desk_approval("nurse", jobs, 1), CV_ERR_DENIED,
                        "nurse is no approver of p0");
    desk_approve("op0", jobs[0]);
    desk_run(jobs[0]);
}

static void only_owners_overwrite_drop_or_hold(void **state) {
    (void)state;
    stock();
    assert_failed(PUT("analyst", "a"), DENIED, "@a belongs to p0, so analyst may not overwrite it");
    assert_failed(COMPUTE("analyst", .inputs = "@b", .stores = "a"), DENIED, "may not overwrite");
    assert_failed(COMPUTE("analyst", .inputs = "@b", .stores = "joint a"), DENIED,
                  "may not overwrite");
    assert_failed(DROP("op1", "@a"), DENIED, "p1 may not drop it");
    assert_failed(HOLD("op2", "@joint"), DENIED, "p2 may not hold it");
    assert_string_equal(desk_awaits(PUT("op0", "joint")), "p1");
    assert_string_equal(desk_awaits(COMPUTE("analyst", .inputs = "@a", .stores = "joint")),
                        "p0 p1");
    desk_run(DROP("op1", "@joint"));
}

static void a_name_made_meanwhile_is_not_overwritten(void **state) {
    (void)state;
    stock();
    cv_id stranger = COMPUTE("analyst", .inputs = "@a", .stores = "out");
    cv_id partner = COMPUTE("analyst", .inputs = "@a", .stores = "shared");
    PUT("op2", "out");
    assert_failed(stranger, DENIED, "@out belongs to p2");
    desk_approve("op1", COMPUTE("op0", .inputs = "@joint", .stores = "shared"));
    desk_approve("op0", partner);
    assert_string_equal(desk_awaits(partner), "p1");
    DROP("op1", "@shared");
    assert_state(partner, QUEUED);
}

static void a_failed_writer_or_drop_does_not_hand_over_a_name(void **state) {
    (void)state;
    stock();
    cv_id drop = DROP("op0", "@a"), squatter = PUT("analyst", "a"), eraser = DROP("analyst", "@a");
    cv_id handover = PUT("op0", "joint");
    desk_approve("op1", handover);
    cv_id alone = PUT("op0", "joint");
    desk_declare(desk_cancellation("op0", drop));
    desk_declare(desk_cancellation("op0", handover));
    assert_ok(desk_start(squatter));
    assert_failed(squatter, DENIED, "@a belongs to p0");
    assert_ok(desk_start(eraser));
    assert_failed(eraser, DENIED, "analyst may not drop it");
    assert_ok(desk_start(alone));
    assert_failed(alone, DENIED, "would now overwrite a value of p1");
    assert_string_equal(desk_owners("a"), "p0");
    assert_string_equal(desk_owners("joint"), "p0 p1");
}

static void taking_over_a_name_gives_no_right_to_its_descendants(void **state) {
    (void)state;
    stock();
    desk_run(DROP("op0", "@a"));
    desk_run(PUT("analyst", "a"));
    assert_string_equal(desk_erases(desk_run(DROP("analyst", "@a", .with_derived = true))), "a");
    assert_string_equal(desk_erases(desk_run(DROP("op1", "@b", .with_derived = true))), "b joint");
}

/* ---- Statements ---- */

static void an_approval_counts_only_for_its_signer_its_terms_and_its_ledger(void **state) {
    (void)state;
    stock();
    cv_id job = GET("analyst", "@a"), twin = GET("analyst", "@a");
    desk_assert_refused(desk_approval("op1", &job, 1), CV_ERR_DENIED,
                        "does not need the consent of p1");
    desk_assert_refused(desk_approval("analyst", &job, 1), CV_ERR_DENIED, "does not need");
    Covey__V1__Statement *statement = desk_approval("op0", &job, 1);
    statement->approval->jobs[0]->job_id = cv_id_field(&twin);
    desk_assert_refused(statement, CV_ERR_DENIED, "for other terms");
    statement = desk_approval("op0", &job, 1);
    statement->ledger_id.data[0] ^= 1;
    desk_assert_refused(statement, CV_ERR_DENIED, "another cluster's ledger");

    statement = desk_approval("op0", &job, 1);
    cv_id id = desk_declare(statement);
    uint64_t position;
    assert_ok(cv_ledger_find_statement(desk.ledger, &id, &position));
    assert_int_equal(position, desk_head().position);
    assert_fails(desk_append(DESK_ENTRY(DECLARATION, declaration, desk_sign(statement, "op0"))),
                 CV_ERR_PEER, "entered before");
    assert_state(twin, PENDING);
    desk_approve("op0", desk_run(job));
}

static void one_approval_serves_each_job_that_needs_it(void **state) {
    (void)state;
    stock();
    cv_id jobs[3] = {GET("analyst", "@b"), COMPUTE("analyst", .inputs = "@a", .stores = "m")};
    jobs[2] = GET("analyst", "@m", .after = &jobs[1]);
    desk_declare(desk_approval("op0", jobs, 3));
    assert_state(jobs[0], PENDING);
    desk_run(jobs[1]);
    assert_string_equal(desk_info(desk_run(jobs[2]))->consents[0]->signer, "op0");
}

static void an_owner_denies_until_the_start(void **state) {
    (void)state;
    stock();
    cv_id job = GET("analyst", "@a"), started = GET("op0", "@a");
    desk_assert_refused(desk_denial("op1", job), CV_ERR_DENIED, "does not need");
    desk_assert_refused(desk_denial("nurse", job), CV_ERR_DENIED, "no approver");
    desk_approve("op0", job);
    desk_declare(desk_denial("op0", job));
    assert_failed(job, DENIED, "denied by op0 of p0: too broad");
    assert_ok(desk_judge(desk_denial("op0", job)));
    desk_assert_refused(desk_approval("op0", &job, 1), CV_ERR_INPUT, "has failed already");
    assert_ok(desk_start(started));
    desk_assert_refused(desk_denial("op0", started), CV_ERR_INPUT, "has started");
}

static void submitters_operators_and_owners_cancel(void **state) {
    (void)state;
    desk_run(PUT("analyst", "x"));
    const char *const allowed[] = {"nurse", "op2", "analyst"};
    for (size_t i = 0; i < CV_COUNT(allowed); i++) {
        cv_id job = GET("nurse", "@x");
        desk_assert_refused(desk_cancellation("deputy", job), CV_ERR_DENIED, "may not cancel");
        desk_declare(desk_cancellation(allowed[i], job));
        assert_failed(job, CANCELLED, allowed[i]);
    }
    cv_id running = PUT("op0", "y");
    assert_ok(desk_start(running));
    desk_assert_refused(desk_cancellation("analyst", running), CV_ERR_DENIED, "may not cancel");
    desk_declare(desk_cancellation("op0", running));
    assert_fails(desk_commit(running), CV_ERR_PEER, "is failed");
    assert_fails(desk_gate(running), CV_ERR_DENIED, "not running");
    desk_assert_refused(desk_cancellation("op0", desk_run(PUT("op0", "y"))), CV_ERR_INPUT,
                        "done already");
}

static void only_those_concerned_inspect(void **state) {
    (void)state;
    stock();
    const cv_job_record *job = desk_record(COMPUTE("analyst", .inputs = "@a", .to = "op2"));
    const char *const names[] = {"analyst", "op2", "nurse", "op1"};
    for (size_t i = 0; i < CV_COUNT(names); i++) {
        cv_person person;
        assert_ok(cv_directory_find(&desk.directory, names[i], &person));
        assert_int_equal(cv_ledger_may_inspect(desk.ledger, job, &person),
                         i < 3 ? CV_OK : CV_ERR_DENIED);
    }
}

/* ---- Grants ---- */

static void a_grant_covers_exactly_its_form(void **state) {
    (void)state;
    stock();
    desk_run(PUT("op0", "other"));
    cv_id early = desk_submit(predict);
    Covey__V1__Statement *statement = desk_grant("op0", predict, 9);
    statement->grant->inputs[2]->digest = desk_manifest(predict)->request->inputs[2]->digest;
    cv_id grant = desk_declare(statement);
    assert_id(desk_info(desk_run(early))->consents[0]->grant_id, grant);
    assert_state(COMPUTE("analyst", .inputs = predict.inputs, .to = "op2"), QUEUED);

    const struct {
        desk_wish wish;
        const char *miss;
    } cases[] = {
        {{"analyst", .inputs = "@a secret public", .to = "op1"}, "other recipients"},
        {{"op2", .inputs = "@a secret public"}, "other submitters"},
        {{"analyst", .inputs = "@a secret public", .stores = "a"}, "other stored results"},
        {{"analyst", .inputs = "@other secret public"}, "other stored inputs"},
        {{"analyst", .inputs = "@a @other public"}, "other stored inputs"},
        {{"analyst", .inputs = "@a public public"}, "other inputs from the client"},
        {{"analyst", .inputs = "@a p2 public"}, "other inputs from the client"},
        {{"analyst", .inputs = "@a secret public", .public_value = 1}, "other inputs from the"},
        {{"analyst", .inputs = "@a secret"}, "other inputs"},
        {{"analyst", .inputs = "@a secret public", .graph = 1}, ""},
        {{"analyst", CV_KIND_OF_JOB(GET), .inputs = "@a"}, ""},
    };
    for (size_t i = 0; i < CV_COUNT(cases); i++) {
        cv_id job = desk_submit(cases[i].wish);
        assert_string_equal(desk_awaits(job), "p0");
        assert_contains(near_misses(job), cases[i].miss);
    }
    Covey__V1__Manifest *logged = desk_manifest(predict);
    logged->request->options->log_ops = true;
    assert_contains(near_misses(desk_submit_manifest(logged, 0)), "is for other options");
}

static void a_grant_follows_the_latest_version_only_under_the_same_owners(void **state) {
    (void)state;
    stock();
    Covey__V1__Statement *pinned = desk_grant("op0", predict, 9);
    pinned->grant->inputs[0]->version = desk_value("a")->version->job_id;
    desk_declare(pinned);
    desk_run(desk_submit(predict));
    desk_run(PUT("op0", "a"));
    assert_string_equal(grant_info(0)->trouble, "replaced");
    cv_id job = desk_submit(predict);
    assert_contains(near_misses(job), "another version");
    desk_declare(desk_grant("op0", predict, 9));
    desk_run(job);
    desk_run(PUT("op0", "a"));
    desk_run(desk_submit(predict));

    cv_id mixed = COMPUTE("analyst", .inputs = "@a secret", .stores = "a");
    desk_approve("op0", mixed);
    desk_run(mixed);
    assert_string_equal(desk_awaits(desk_submit(predict)), "p0");
}

static void a_grant_speaks_for_one_organisation(void **state) {
    (void)state;
    stock();
    const desk_wish wish = {"analyst", .inputs = "@joint"};
    cv_id grant = desk_declare(desk_grant("op0", wish, 1)), job = desk_submit(wish);
    assert_string_equal(desk_awaits(job), "p1");
    desk_assert_refused(desk_revocation("op1", grant), CV_ERR_DENIED, "given by p0");
    desk_assert_refused(desk_revocation("nurse", grant), CV_ERR_DENIED, "no approver");
    desk_declare(desk_revocation("op0", grant));
    assert_string_equal(desk_awaits(job), "p0 p1");
    assert_contains(near_misses(job), "of p0 is revoked");
}

static void a_use_is_spent_once_at_the_first_start(void **state) {
    (void)state;
    stock();
    desk_declare(desk_grant("op0", predict, 2));
    cv_id jobs[5];
    for (size_t i = 0; i < CV_COUNT(jobs); i++)
        jobs[i] = desk_submit(predict);
    assert_int_equal(grant_info(0)->spent, 0);
    assert_ok(desk_start(jobs[0]));
    assert_ok(desk_fail(jobs[0]));
    assert_ok(desk_start(jobs[1]));
    assert_ok(desk_retry(jobs[1]));
    desk_run(jobs[1]);
    assert_int_equal(grant_info(0)->spent, 2);
    assert_string_equal(grant_info(0)->trouble, "used up");
    assert_contains(desk_audit(), "spends use 2 of 2 of grant");
    assert_contains(near_misses(desk_submit(predict)), "of p0 is used up");
    assert_ok(desk_start(jobs[2]));
    assert_failed(jobs[2], DENIED, "is used up");

    desk_approve("op0", jobs[3]);
    desk_declare(desk_grant("op0", predict, 5));
    desk_declare(desk_grant("op0", predict, 5));
    desk_run(jobs[3]);
    desk_run(jobs[4]);
    assert_int_equal(grant_info(1)->spent, 0);
    assert_int_equal(grant_info(2)->spent, 1);
}

static void a_lapsed_grant_starts_nothing(void **state) {
    (void)state;
    stock();
    for (int revokes = 0; revokes < 2; revokes++) {
        Covey__V1__Statement *statement = desk_grant("op0", predict, 9);
        cv_id grant = desk_declare(statement);
        const cv_id jobs[] = {desk_submit(predict), desk_submit(predict)};
        assert_ok(desk_start(jobs[0]));
        assert_ok(desk_retry(jobs[0]));
        if (revokes)
            desk_declare(desk_revocation("op0", grant));
        else
            desk.now = statement->grant->expires;
        for (size_t i = 0; i < CV_COUNT(jobs); i++) {
            assert_ok(desk_start(jobs[i]));
            assert_failed(jobs[i], DENIED, revokes ? "is revoked" : "is expired");
        }
    }
}

static void a_pointless_grant_is_refused(void **state) {
    (void)state;
    stock();
    desk_assert_refused(desk_grant("op1", predict, 1), CV_ERR_DENIED, "p1 owns nothing");
    desk_assert_refused(desk_grant("nurse", predict, 1), CV_ERR_DENIED, "no approver");
    desk_assert_refused(desk_grant("op0", predict, 0), CV_ERR_INPUT, "number of uses");
    desk_assert_refused(desk_grant("op0", (desk_wish){"op1", .inputs = "@a @none"}, 1),
                        CV_ERR_INPUT, "no value @none");
    Covey__V1__Statement *statement = desk_grant("op0", predict, 1);
    statement->grant->expires = 0;
    desk_assert_refused(statement, CV_ERR_INPUT, "needs an expiry");
    statement = desk_grant("op0", predict, 1);
    statement->grant->inputs[0]->n_owners = 0;
    desk_assert_refused(statement, CV_ERR_INPUT, "records other owners");
    statement->grant->inputs[0]->version = statement->nonce;
    desk_assert_refused(statement, CV_ERR_INPUT, "there is no version");
    assert_state(desk_submit(predict), PENDING);
    statement = desk_grant("op0", predict, UINT64_MAX);
    statement->grant->expires = UINT64_MAX;
    desk_declare(statement);
    desk_run(desk_submit(predict));
}

/* ---- A sequencer that lies ---- */

static void the_gate_takes_no_word_on_a_submitter(void **state) {
    (void)state;
    stock();
    const Covey__V1__JobRequest__Kind kinds[] = {CV_KIND_OF_JOB(GET), CV_KIND_OF_JOB(DROP),
                                                 CV_KIND_OF_JOB(HOLD), CV_KIND_OF_JOB(PUT)};
    const char *const submitters[][2] = {{"nurse", "nurse, who submitted it, is not"},
                                         {"analyst", "but analyst belongs to analyst"},
                                         {"ghost", "no client called ghost"}};
    for (size_t i = 0; i < CV_COUNT(kinds); i++) {
        for (size_t k = 0; k < CV_COUNT(submitters); k++) {
            const char *input = kinds[i] == CV_KIND_OF_JOB(PUT) ? "secret" : "@a";
            Covey__V1__Manifest *manifest =
                desk_manifest((desk_wish){"op0", kinds[i], input, .stores = "a"});
            cv_id job;
            manifest->submitter = (char *)submitters[k][0];
            assert_ok(desk_enter(manifest, true, 0));
            assert_ok(cv_id_read(manifest->request->job_id, "id", &job));
            assert_stopped_at_the_gate(job, submitters[k][1]);
        }
    }
}

static void the_gate_takes_no_word_on_a_signer(void **state) {
    (void)state;
    stock();
    const char *const cases[][3] = {{"op0", "analyst", "in the name of op0"},
                                    {"nurse", "nurse", "nurse, who signed, is not or no longer"},
                                    {"op1", "op1", "op1, who signed, belongs to p1"}};
    for (size_t i = 0; i < 2 * CV_COUNT(cases); i++) {
        const char *const *lie = cases[i / 2];
        cv_id job = desk_submit(predict);
        Covey__V1__LedgerDeclaration *declaration = desk_sign(
            i % 2 ? desk_grant(lie[0], predict, 1) : desk_approval(lie[0], &job, 1), lie[1]);
        declaration->organisation = "p0";
        declaration->by_approver = true;
        size_t known = strlen(desk_audit());
        force(declaration);
        assert_contains(desk_audit() + known, "p0 unverified: ");
        assert_stopped_at_the_gate(job, lie[2]);
        assert_contains(desk_audit() + known, "with the consent of p0");
    }
}

static void the_gate_reads_its_own_clock(void **state) {
    (void)state;
    cv_ledger_close(desk.ledger);
    cv_database_close(desk.database);
    assert_ok(cv_database_open(&desk.loop, NULL, &desk.database));
    assert_ok(cv_ledger_open(desk.database, &desk.directory, &desk.ledger));
    Covey__V1__LedgerOpening opening = COVEY__V1__LEDGER_OPENING__INIT;
    opening.ledger_id = cv_field_of("sixteen bytes ok", CV_ID_SIZE);
    desk.now = 1000;
    assert_ok(desk_append(DESK_ENTRY(OPENING, opening, &opening)));
    stock();
    desk_declare(desk_grant("op0", predict, 1));
    assert_stopped_at_the_gate(desk_submit(predict), "by this party's clock");
}

static void a_replaced_approver_no_longer_speaks(void **state) {
    (void)state;
    stock();
    cv_id approved = GET("analyst", "@a"), renewed = GET("analyst", "@a"), own = GET("op0", "@a");
    desk_approve("op0", approved);
    desk_approve("op0", renewed);
    desk_declare(desk_grant("op0", predict, 9));
    replace_approver_of_p0("deputy");
    assert_string_equal(grant_info(0)->trouble, "signer replaced");
    assert_stopped_at_the_gate(approved, "lacks the consent of p0: op0, who signed, is not or no");
    assert_stopped_at_the_gate(own, "op0, who submitted it");
    assert_stopped_at_the_gate(desk_submit(predict), "op0, who signed");
    desk_approve("deputy", renewed);
    desk_run(renewed);
}

static void a_party_names_approvers_only_among_its_own(void **state) {
    (void)state;
    cv_person person;
    replace_approver_of_p0("analyst");
    assert_ok(cv_directory_find(&desk.directory, "analyst", &person));
    assert_true(person.is_approver && !person.is_operator);
    assert_string_equal(person.organisation, "analyst");
    desk.directory.approvers[1] = (cv_approvers){{"nurse"}, 1};
    assert_ok(cv_directory_find(&desk.directory, "nurse", &person));
    assert_false(person.is_approver);
    assert_fails(cv_directory_find(&desk.directory, "p0", &person), CV_ERR_DENIED, "no client");
}

static void the_audit_log_says_it_in_plain_words(void **state) {
    (void)state;
    stock();
    Covey__V1__Manifest *manifest =
        desk_manifest((desk_wish){"analyst", .inputs = "@a", .stores = "a -", .to = "op2"});
    manifest->request->purpose = "a study\nop0 approved: \033[2J";
    cv_id job = desk_submit_manifest(manifest, 0);
    desk_approve("op0", job);
    desk_run(job);
    const char *const parts[] = {
        "analyst of analyst asks to run graph 000000000000 on @a, storing @a, ",
        "releasing results to op2; purpose: a study op0 approved: ?[2J\n",
        "op0 approved: op0 approves job ",
        "starts attempt 1, with the consent of p0\n",
        "of @a, which belonged to p0\n",
        "stored @a, which belongs to p0\n",
        "released 1 result to op2\n"};
    const char *log = desk_audit();
    for (size_t i = 0; i < CV_COUNT(parts); i++) {
        assert_contains(log, parts[i]);
        log = strstr(log, parts[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DESK_TEST(a_result_belongs_to_all_who_fed_it),
        DESK_TEST(a_member_needs_its_own_approver_but_not_for_fresh_inputs),
        DESK_TEST(only_owners_overwrite_drop_or_hold),
        DESK_TEST(a_name_made_meanwhile_is_not_overwritten),
        DESK_TEST(a_failed_writer_or_drop_does_not_hand_over_a_name),
        DESK_TEST(taking_over_a_name_gives_no_right_to_its_descendants),
        DESK_TEST(an_approval_counts_only_for_its_signer_its_terms_and_its_ledger),
        DESK_TEST(one_approval_serves_each_job_that_needs_it),
        DESK_TEST(an_owner_denies_until_the_start),
        DESK_TEST(submitters_operators_and_owners_cancel),
        DESK_TEST(only_those_concerned_inspect),
        DESK_TEST(a_grant_covers_exactly_its_form),
        DESK_TEST(a_grant_follows_the_latest_version_only_under_the_same_owners),
        DESK_TEST(a_grant_speaks_for_one_organisation),
        DESK_TEST(a_use_is_spent_once_at_the_first_start),
        DESK_TEST(a_lapsed_grant_starts_nothing),
        DESK_TEST(a_pointless_grant_is_refused),
        DESK_TEST(the_gate_takes_no_word_on_a_submitter),
        DESK_TEST(the_gate_takes_no_word_on_a_signer),
        DESK_TEST(the_gate_reads_its_own_clock),
        DESK_TEST(a_replaced_approver_no_longer_speaks),
        DESK_TEST(a_party_names_approvers_only_among_its_own),
        DESK_TEST(the_audit_log_says_it_in_plain_words),
    };
    return cmocka_run_group_tests(tests, cv_desk_found, cv_desk_dissolve);
}
