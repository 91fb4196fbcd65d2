/* What is left of an approver's word once it, or its key, has been replaced at running daemons. */
#include <signal.h>
#include <stdio.h>

#include "tests/support/consortium.h"

#define PRODUCT cv_here.product.text
#define TOTAL cv_here.total.text

/* @a belongs to p0, and @b to p1. */
static int set_up(void **state) {
    (void)state;
    cv_consortium_found();
    cv_consortium_admit("deputy", "p1");
    cv_consortium_open();
    CV_AS("op0", "put", "a", cv_here.small.text);
    CV_AS("op1", "put", "b", cv_here.large.text);
    return 0;
}

/* Jobs that await p0, and that op1 has consented to for p1. */
typedef struct legacy {
    cv_id_text submitted, approved, renewed, grant;
} legacy;

static legacy leave_legacy(void) {
    legacy left = {
        .submitted = CV_ID_FROM("op1", "submit", PRODUCT, "@a", "@b"),
        .approved = CV_ID_FROM("analyst", "submit", PRODUCT, "@a", "@b"),
        .renewed = CV_ID_FROM("op1", "submit", PRODUCT, "@a", "@b", "--to", "analyst"),
        .grant = CV_ID_FROM("op1", "grant", TOTAL, "@b", "--to", "analyst", "--uses", "9",
                            "--expires", "1h"),
    };
    CV_AS("op1", "approve", left.approved.text);
    assert_non_null(strstr(CV_AS("analyst", "run", TOTAL, "@b").output, "60"));
    return left;
}

static void reload(unsigned party) {
    cv_process_signal(&cv_here.trial.daemons[party], SIGHUP);
    cv_process_await(&cv_here.trial.daemons[party], " reloaded", 1);
}

static void expect_lapse(legacy left, const char *successor, const char *reason) {
    /* Once a job has run, each party has heard all that the others said before it. */
    CV_AS("analyst", "run", TOTAL, cv_here.small.text);
    CV_AS(successor, "approve", left.renewed.text);
    CV_AS("op0", "approve", left.submitted.text, left.approved.text, left.renewed.text);
    cv_expect_part(CV_AS("analyst", "wait", left.renewed.text).output, "[10, 40, 90]");
    CV_REFUSED("op1", reason, "wait", left.submitted.text);
    CV_REFUSED("analyst", "lacks the consent of p1", "wait", left.approved.text);

    cv_expect_part(CV_AS("analyst", "grants").output, "signer replaced");
    CV_REFUSED("analyst", "lacks the consent of p1", "run", TOTAL, "@b");
    CV_AS(successor, "revoke", left.grant.text);
    cv_expect_awaiting(CV_ID_FROM("analyst", "submit", TOTAL, "@b"), "p1");
    cv_expect_part(CV_AS(successor, "get", "b").output, "[10, 20, 30]");
}

static void the_word_of_a_replaced_approver_lapses(void **state) {
    (void)state;
    legacy left = leave_legacy();
    cv_consortium_configure(1, "[op1]", "[deputy]");
    reload(1);
    expect_lapse(left, "deputy", "op1, who submitted it, is not or no longer its approver");
}

/* As the operator's guide has it for a key that was stolen. */
static void the_word_of_a_retired_key_lapses(void **state) {
    (void)state;
    legacy left = leave_legacy();
    const char *cluster = cv_here.trial.cluster_file.text;
    cv_path key = cv_path_in(&cv_here.trial.folder, "next.pem"),
            entry = cv_path_in(&cv_here.trial.folder, "next.entry");
    cv_expect_exit(
        0, "",
        CV_WORDS(CV_COVEY, "keygen", "--next", "op1", "--cluster", cluster, "--out", key.text));
    cv_expect_exit(0, "", CV_WORDS(CV_COVEY, "cluster", "add", cluster, entry.text));
    cv_expect_exit(0, "", CV_WORDS(CV_COVEY, "cluster", "retire", cluster, "op1"));
    assert_int_equal(rename(key.text, cv_path_in(&cv_here.trial.folder, "op1.pem").text), 0);
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        reload(party);
    expect_lapse(left, "op1", "op1 submitted it with a key that has been retired");
}

#define ALONE(function) cmocka_unit_test_setup_teardown(function, set_up, cv_consortium_tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        ALONE(the_word_of_a_replaced_approver_lapses),
        ALONE(the_word_of_a_retired_key_lapses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
