/* Ways round consent, each refused by real daemons. */
#include <stdio.h>

#include "client/consent/decision.h"
#include "client/status.h"
#include "tests/support/consortium.h"

#define IDENTITY cv_here.identity.text
#define PRODUCT cv_here.product.text
#define TOTAL cv_here.total.text
#define SMALL cv_here.small.text
#define LARGE cv_here.large.text

/* @a is p0's and @b is p1's. The clerk works for p0 but is no approver, and the rival for nobody.
 */
static int set_up(void **state) {
    (void)state;
    cv_consortium_found();
    cv_consortium_admit("clerk", "p0");
    cv_consortium_admit("rival", NULL);
    cv_consortium_open();
    CV_AS("op0", "put", "a", SMALL);
    CV_AS("op1", "put", "b", LARGE);
    return 0;
}

static void every_way_of_reading_awaits_the_owner(void **state) {
    (void)state;
    cv_id_text get = CV_ID_FROM("analyst", "get", "a", "--no-wait");
    cv_expect_awaiting(get, "p0");
    CV_REFUSED("analyst", "p0", "wait", get.text, "--timeout", "0");
    cv_expect_part(CV_AS("op0", "show", get.text).output, "WARNING: this is @a itself");
    cv_id_text copy = CV_ID_FROM("analyst", "submit", IDENTITY, "@a");
    cv_expect_awaiting(copy, "p0");
    cv_expect_part(CV_AS("op0", "show", copy.text).output, "WARNING: this is @a itself");
    cv_expect_awaiting(CV_ID_FROM("analyst", "submit", IDENTITY, "@a", "--store", "mine"), "p0");
    cv_expect_awaiting(CV_ID_FROM("analyst", "get", "a", "--to", "op0", "--no-wait"), "p0");
    cv_expect_awaiting(CV_ID_FROM("op1", "get", "a", "--no-wait"), "p0");
    cv_expect_awaiting(CV_ID_FROM("clerk", "get", "a", "--no-wait"), "p0");
}

static void a_result_belongs_to_all_who_fed_it(void **state) {
    (void)state;
    cv_id_text job = CV_ID_FROM("analyst", "submit", PRODUCT, "@a", LARGE, "--store", "mixed");
    CV_AS("op0", "approve", job.text);
    assert_null(strchr(CV_AS("analyst", "wait", job.text).output, '['));
    cv_expect_part(CV_AS("rival", "show", "@mixed").output, "is owned by analyst and p0\n");
    cv_expect_awaiting(CV_ID_FROM("analyst", "get", "mixed", "--no-wait"), "p0");
    cv_expect_awaiting(CV_ID_FROM("op0", "get", "mixed", "--no-wait"), "analyst");
    cv_expect_awaiting(CV_ID_FROM("analyst", "put", "mixed", SMALL, "--no-wait"), "p0");

    job = CV_ID_FROM("analyst", "submit", PRODUCT, "@mixed", "@b", "--store", "further");
    cv_expect_part(CV_AS("op1", "show", job.text).output, "may have chosen what it holds");
    CV_AS("op0", "approve", job.text);
    CV_AS("op1", "approve", job.text);
    CV_AS("analyst", "wait", job.text);
    cv_expect_part(CV_AS("rival", "show", "@further").output, "was computed from @b,@mixed\n");
    cv_expect_awaiting(CV_ID_FROM("analyst", "submit", TOTAL, "@further"), "p0 and p1");
}

static void only_owners_overwrite_drop_or_hold(void **state) {
    (void)state;
    CV_REFUSED("analyst", "may not overwrite", "put", "a", LARGE);
    CV_REFUSED("op1", "may not overwrite", "run", IDENTITY, "@b", "--store", "a");
    CV_REFUSED("op1", "may not drop", "drop", "a");
    CV_REFUSED("analyst", "may not drop", "drop", "a", "--derived");
    CV_REFUSED("op2", "may not hold", "hold", "a");
    cv_id_text drop = CV_ID_FROM("clerk", "drop", "a", "--no-wait");
    cv_expect_awaiting(drop, "p0");
    cv_expect_part(CV_AS("op0", "show", drop.text).output, "What it erases for good:\n  @a, ");

    CV_AS("op0", "hold", "a");
    cv_expect_part(CV_AS("rival", "show", "@a").output, "is held by job ");
    CV_REFUSED("op1", "has no hold", "release", "a");
    cv_id_text put = CV_ID_FROM("op0", "put", "a", SMALL, "--no-wait");
    cv_expect_part(CV_AS("rival", "jobs").output, ", over @a\n");
    cv_expect_part(CV_AS("rival", "show", "@a").output, "is to be overwritten or erased by job ");
    CV_AS("op0", "cancel", put.text);
    CV_AS("op0", "release", "a");
    cv_expect_part(CV_AS("op0", "get", "a").output, "[1, 2, 3]");
}

static void results_go_only_to_their_recipients(void **state) {
    (void)state;
    cv_id_text job = CV_ID_FROM("analyst", "submit", IDENTITY, "@a", "--to", "op2");
    CV_AS("op0", "approve", job.text);
    static const char *const others[] = {"analyst", "rival", "op0"};
    for (size_t k = 0; k < CV_COUNT(others); k++)
        assert_null(strchr(CV_AS(others[k], "wait", job.text).output, '['));
    cv_expect_part(CV_AS("op2", "wait", job.text).output, "[1, 2, 3]");
}

static covey_cluster *connect_as(const char *file) {
    covey_cluster *cluster;
    assert_covey_ok(covey_cluster_connect(cv_here.trial.cluster_file.text,
                                          cv_path_in(&cv_here.trial.folder, file).text, &cluster));
    return cluster;
}

static cv_status count_pieces(void *count, const void *message) {
    const Covey__V1__WaitResponse *response = message;
    *(size_t *)count += response->part_case == COVEY__V1__WAIT_RESPONSE__PART_RESULT_CHUNK;
    return CV_OK;
}

/* Asks for a party's pieces without the command's own checks. */
static cv_status fetch_as(const char *file, unsigned party, cv_id_text job, size_t *out_pieces) {
    covey_cluster *cluster = connect_as(file);
    cv_id id;
    assert_int_equal(
        sodium_hex2bin(id.bytes, CV_ID_SIZE, job.text, 2 * CV_ID_SIZE, NULL, NULL, NULL), 0);
    Covey__V1__WaitRequest request = COVEY__V1__WAIT_REQUEST__INIT;
    request.job_id = cv_id_field(&id);
    request.fetch = true;
    cv_question question = {"Wait", &request.base, &covey__v1__wait_response__descriptor};
    cv_status status = cv_ask_stream(cluster, party, &question, count_pieces, out_pieces);
    assert_covey_ok(covey_cluster_close(cluster));
    return status;
}

static void no_party_hands_a_piece_to_anyone_else(void **state) {
    (void)state;
    cv_id_text job = CV_ID_FROM("op0", "submit", IDENTITY, "@a", "--to", "op2");
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++) {
        size_t pieces = 0;
        assert_int_equal(fetch_as("rival.pem", party, job, &pieces), CV_ERR_DENIED);
        assert_int_equal(fetch_as("op0.pem", party, job, &pieces), CV_ERR_DENIED);
        assert_int_equal(pieces, 0);
        assert_ok(fetch_as("op2.pem", party, job, &pieces));
        assert_int_equal(pieces, 1);
    }
}

/* Signs p0's approval with another's key, without the command's own checks. With `terms_of` it
 * signs the terms of that job instead. */
static cv_status approve_as(const char *file, cv_id_text job, const cv_id_text *terms_of) {
    covey_cluster *cluster = connect_as(file);
    cv_inquiry inquiry;
    const cv_proposal *target, *source;
    Covey__V1__Approval *approval;
    assert_ok(cv_inquiry_open(cluster, NULL, false, &inquiry));
    assert_ok(cv_inquire_known_job(&inquiry, job.text, &target));
    assert_ok(
        cv_inquire_known_job(&inquiry, terms_of != NULL ? terms_of->text : job.text, &source));
    cv_proposals bundle = {(cv_proposal *)source, 1};
    assert_ok(
        cv_approval_make(bundle, "p0", inquiry.daemon->ledger->id, &inquiry.arena, &approval));
    approval->jobs[0]->job_id = target->info->job_id;
    cv_error outcome = {0};
    cv_error_keep(&outcome, cv_approve(&inquiry, bundle, approval, &inquiry.notes));
    cv_inquiry_close(&inquiry);
    assert_covey_ok(covey_cluster_close(cluster));
    return cv_error_raise(&outcome);
}

static void only_an_owners_approver_signs_and_only_these_terms(void **state) {
    (void)state;
    cv_id_text harmless = CV_ID_FROM("analyst", "submit", TOTAL, "@a");
    cv_id_text job = CV_ID_FROM("analyst", "submit", IDENTITY, "@a");
    CV_REFUSED("analyst", "does not await the consent of analyst", "approve", job.text);
    CV_REFUSED("op1", "does not await the consent of p1", "approve", job.text);
    CV_REFUSED("clerk", "not an approver", "approve", job.text);
    CV_REFUSED("rival", "does not need the consent of rival", "deny", job.text);
    CV_REFUSED("clerk", "not an approver", "deny", job.text);
    CV_MISUSED("op0", "there is no job", "approve", job.text, "00000000000000000000");
    assert_fails(approve_as("analyst.pem", job, NULL), CV_ERR_DENIED, "does not need");
    assert_fails(approve_as("op1.pem", job, NULL), CV_ERR_DENIED, "does not need");
    assert_fails(approve_as("clerk.pem", job, NULL), CV_ERR_DENIED, "no approver");
    assert_fails(approve_as("op0.pem", job, &harmless), CV_ERR_DENIED, "other terms");
    cv_expect_awaiting(job, "p0");
    assert_ok(approve_as("op0.pem", job, NULL));
    cv_expect_part(CV_AS("analyst", "wait", job.text).output, "[1, 2, 3]");
}

static void taking_over_a_dropped_name_gains_nothing(void **state) {
    (void)state;
    CV_AS("analyst", "put", "bait", SMALL);
    cv_id_text job = CV_ID_FROM("analyst", "submit", PRODUCT, "@bait", "@b");
    CV_AS("analyst", "drop", "bait");
    CV_AS("op0", "put", "bait", LARGE);
    CV_REFUSED("op1", "stale", "approve", job.text);
    cv_expect_awaiting(CV_ID_FROM("analyst", "get", "bait", "--no-wait"), "p0");

    CV_AS("op0", "run", IDENTITY, "@bait", "--store", "child");
    CV_AS("op0", "drop", "bait");
    CV_AS("analyst", "put", "bait", SMALL);
    CV_AS("analyst", "drop", "bait", "--derived");
    cv_expect_awaiting(CV_ID_FROM("analyst", "get", "child", "--no-wait"), "p0");
}

static void joining_a_bundle_gains_nothing(void **state) {
    (void)state;
    cv_id_text first = CV_ID_FROM("analyst", "submit", IDENTITY, "@a", "--store", "step");
    CV_REFUSED("rival", "only its client's own", "get", "step", "--after", first.text);
    cv_id_text before = CV_ID_FROM("analyst", "get", "step", "--after", first.text, "--no-wait");
    CV_AS("op0", "approve", first.text);
    CV_AS("analyst", "wait", first.text);
    cv_expect_awaiting(before, "p0");
    cv_expect_awaiting(CV_ID_FROM("analyst", "get", "step", "--after", first.text, "--no-wait"),
                       "p0");
}

static void an_approved_id_serves_no_other_job(void **state) {
    (void)state;
    cv_id_text job = CV_ID_FROM("analyst", "submit", PRODUCT, "@a", "@b", "--id", "once");
    CV_AS("op0", "approve", job.text);
    CV_MISUSED("analyst", "id", "submit", IDENTITY, "@a", "--id", "once");
    CV_MISUSED("analyst", "id", "submit", PRODUCT, "@a", "@b", "--to", "rival", "--id", "once");
    assert_string_equal(CV_ID_FROM("analyst", "submit", PRODUCT, "@a", "@b", "--id", "once").text,
                        job.text);
    cv_expect_awaiting(job, "p1");
    CV_AS("op1", "approve", job.text);
    cv_expect_part(CV_AS("analyst", "wait", job.text).output, "[10, 40, 90]");
    cv_expect_awaiting(CV_ID_FROM("analyst", "submit", PRODUCT, "@a", "@b"), "p0 and p1");
}

/* Nothing is released, but whether the job fails says whether the last number is below 3. */
static void show_warns_that_a_private_value_can_speak_through_a_failure(void **state) {
    (void)state;
    const cv_path *folder = &cv_here.trial.folder;
    cv_path probe = cv_folder_write(
        folder, "probe.mlir",
        "func.func @main(%x: tensor<3xi32>, %by: tensor<3xf32>) -> tensor<3xf32> {\n"
        "%0 = stablehlo.convert %x : (tensor<3xi32>) -> tensor<3xf32>\n"
        "%1 = stablehlo.subtract %by, %0 : tensor<3xf32>\n"
        "%2 = stablehlo.log %1 : tensor<3xf32>\n"
        "return %2 : tensor<3xf32>\n}");
    cv_path by = cv_vector_file(folder, "by.npy", COVEY_FLOAT32, 3, (float[]){9, 9, 3});
    char private[PATH_MAX + 8], public[PATH_MAX + 8];
    (void)snprintf(private, sizeof private, "p1:%s", cv_here.small.text);
    (void)snprintf(public, sizeof public, "public:%s", by.text);
    CV_AS("op1", "put", "clear", private);
    cv_id_text job =
        CV_ID_FROM("analyst", "submit", probe.text, "@clear", public, "--store", "probed");
    const char *warning = "whether it fails, can tell every client about it";
    cv_expect_part(CV_AS("op1", "show", job.text).output, warning);
    cv_expect_part(
        CV_AS("op1", "grant", "--like", job.text, "--uses", "1", "--expires", "1h").errors,
        warning);
    CV_REFUSED("analyst", "out of range", "wait", job.text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_reading_awaits_the_owner),
        cmocka_unit_test(a_result_belongs_to_all_who_fed_it),
        cmocka_unit_test(only_owners_overwrite_drop_or_hold),
        cmocka_unit_test(results_go_only_to_their_recipients),
        cmocka_unit_test(no_party_hands_a_piece_to_anyone_else),
        cmocka_unit_test(only_an_owners_approver_signs_and_only_these_terms),
        cmocka_unit_test(taking_over_a_dropped_name_gains_nothing),
        cmocka_unit_test(joining_a_bundle_gains_nothing),
        cmocka_unit_test(an_approved_id_serves_no_other_job),
        cmocka_unit_test(show_warns_that_a_private_value_can_speak_through_a_failure),
    };
    return cmocka_run_group_tests(tests, set_up, cv_consortium_tear_down);
}
