/* Asking for consent and giving it, through the covey command, on real daemons. */
#include <jansson.h>
#include <signal.h>
#include <stdio.h>

#include "tests/support/consortium.h"

#define PRODUCT cv_here.product.text
#define TOTAL cv_here.total.text

/* @a is p0's [1, 2, 3], and @b is p1's [10, 20, 30]. p1's hook adds a line to a file. */
static int set_up(void **state) {
    (void)state;
    cv_consortium_found();
    cv_folder_write(&cv_here.trial.folder, "announce.sh",
                    "printf '%s %s %s\\n' \"$COVEY_JOB\" \"$COVEY_SUBMITTER\" \"$COVEY_PURPOSE\" "
                    ">> \"${0%/*}/announced\"\n");
    char hook[PATH_MAX + 80];
    (void)snprintf(hook, sizeof hook, "hook: [/bin/sh, %s]\napprovers:",
                   cv_path_in(&cv_here.trial.folder, "announce.sh").text);
    cv_consortium_configure(1, "approvers:", hook);
    cv_consortium_admit("deputy", "p0");
    cv_consortium_open();
    CV_AS("op0", "put", "a", cv_here.small.text);
    CV_AS("op1", "put", "b", cv_here.large.text);
    return 0;
}

static void a_job_runs_once_each_owner_has_signed(void **state) {
    (void)state;
    cv_id_text job = CV_ID_FROM("analyst", "submit", PRODUCT, "@a", "@b", "--purpose", "a study");
    cv_expect_awaiting(job, "p0 and p1");
    char shown[CV_SHORT_ID_DIGITS + 1] = {0};
    memcpy(shown, job.text, CV_SHORT_ID_DIGITS);
    cv_expect_part(CV_AS("op0", "pending").output, shown);
    cv_expect_part(CV_AS("analyst", "pending").output, "  | a study\n");
    cv_expect_no_part(CV_AS("op2", "pending").output, shown);
    cv_expect_part(CV_AS("op2", "jobs").output, "waits for the consent of p0 and p1\n");

    cv_expect_part(CV_AS("op0", "approve", shown).output, "waits for the consent of p1\n");
    cv_expect_no_part(CV_AS("op0", "pending").output, shown);
    cv_expect_part(CV_AS("op1", "show", shown).output,
                   "  p0 has consented, through op0\n  p1 has not consented\n");
    CV_AS("op1", "approve", job.text);
    cv_expect_part(CV_AS("analyst", "wait", job.text).output, "[10, 40, 90]");
    cv_expect_part(CV_AS("op1", "approve", job.text).output, "already had the consent of p1");
}

static void ones_own_inputs_need_no_more_consent(void **state) {
    (void)state;
    cv_expect_part(CV_AS("analyst", "run", TOTAL, cv_here.large.text).output, "\n60\n");
    cv_expect_part(CV_AS("op0", "run", TOTAL, "@a").output, "\n6\n");
    cv_expect_awaiting(CV_ID_FROM("op0", "submit", PRODUCT, "@a", "@b"), "p1");
}

static void show_says_what_is_asked(void **state) {
    (void)state;
    char public[PATH_MAX + 8];
    (void)snprintf(public, sizeof public, "public:%s", cv_here.large.text);
    cv_id_text job = CV_ID_FROM("analyst", "submit", PRODUCT, "@a", public, "--to", "op2,analyst",
                                "--purpose", "fine\xe2\x80\xa8State:");
    const char *account = CV_AS("op0", "show", job.text, "--program").output;
    cv_expect_part(account, "analyst, of the organisation analyst, asks to run a program.");
    cv_expect_part(account, "\n  | fine\\u{2028}State:\n");
    cv_expect_part(account, "input 0: the stored value @a, version ");
    cv_expect_part(account, "input 1: chosen by analyst\n");
    cv_expect_part(account, "It is:\n      10 20 30\n");
    cv_expect_part(account, "result 0: 3 whole numbers (tensor<3xi32>)\n"
                            "    is revealed to analyst and op2\n"
                            "    WARNING: this has at least as many elements as @a");
    cv_expect_part(account, "= multiply %0, %1");

    cv_path saved = cv_path_in(&cv_here.trial.folder, "asked.graph");
    CV_AS("op0", "show", job.text, "--save", saved.text);
    cv_expect_output("result 0: tensor<3xi32>\n[1, 4, 9]\n",
                     CV_WORDS(CV_COVEY, "run", saved.text, cv_here.small.text, cv_here.small.text,
                              "--protocol", "plain"));
    cv_said stranger = cv_consortium_run("op1", 1, CV_WORDS("show", job.text, "--program"));
    cv_expect_part(stranger.errors, "may not inspect");
    cv_expect_no_part(stranger.output, "10 20 30");

    job = CV_ID_FROM("analyst", "submit", PRODUCT, "@a", cv_here.large.text);
    cv_expect_part(CV_AS("op0", "show", job.text).output, "it may be anything");
    job = CV_ID_FROM("analyst", "submit", TOTAL, "@a");
    cv_expect_no_part(CV_AS("op0", "show", job.text).output, "WARNING");
}

static void a_denial_is_final_and_gives_its_reason(void **state) {
    (void)state;
    cv_id_text job = CV_ID_FROM("analyst", "submit", PRODUCT, "@a", "@b");
    CV_AS("op0", "approve", job.text);
    CV_AS("op0", "deny", job.text, "--reason", "on second thoughts");
    CV_REFUSED("op1", "on second thoughts", "approve", job.text);
    CV_REFUSED("analyst", "denied by op0 of p0: on second thoughts", "wait", job.text);
    cv_expect_part(CV_AS("op2", "jobs").output, "| denied by op0 of p0: on second thoughts\n");
}

static void a_replaced_version_makes_the_job_stale(void **state) {
    (void)state;
    CV_AS("op0", "put", "changing", cv_here.small.text);
    cv_id_text job = CV_ID_FROM("analyst", "submit", PRODUCT, "@changing", "@b");
    CV_AS("op0", "approve", job.text);
    CV_AS("op0", "put", "changing", cv_here.large.text);
    CV_REFUSED("op1", "stale", "approve", job.text);
    CV_REFUSED("analyst", "stale", "wait", job.text);
}

static void one_approval_covers_a_bundle_and_its_release(void **state) {
    (void)state;
    cv_id_text train = CV_ID_FROM("analyst", "submit", PRODUCT, "@a", "@b", "--store", "model");
    cv_id_text score = CV_ID_FROM("analyst", "submit", TOTAL, "@model", "--after", train.text);
    cv_id_text later = CV_ID_FROM("analyst", "get", "model", "--after", score.text, "--no-wait");
    json_t *items = json_loads(CV_AS("op0", "pending", "--json").output, 0, NULL);
    const json_t *item = json_array_get(items, json_array_size(items) - 1);
    assert_string_equal(json_string_value(json_object_get(item, "job_id")), later.text);
    assert_int_equal(json_array_size(json_object_get(item, "jobs")), 3);
    json_decref(items);
    char arrow[100];
    (void)snprintf(arrow, sizeof arrow, "\"%s\" -> \"%s\"", train.text, score.text);
    cv_expect_part(CV_AS("op0", "jobs", "--dot").output, arrow);

    const char *account = CV_AS("op0", "show", score.text).output;
    cv_expect_part(account, "stays stored as @model, owned by p0 and p1\n");
    cv_expect_part(account, "In sum, all that these 2 jobs reveal ====\n  to analyst, from job ");
    cv_expect_no_part(account, "WARNING");
    cv_expect_part(CV_AS("op0", "show", later.text).output, "WARNING: this is @model itself");

    CV_AS("op0", "approve", score.text);
    CV_AS("op1", "approve", score.text);
    cv_expect_part(CV_AS("analyst", "wait", score.text).output, "\n140\n");
    cv_expect_awaiting(later, "p0 and p1");
    CV_AS("op0", "deny", later.text);
    cv_expect_part(CV_AS("op2", "show", "@model").output, "is owned by p0 and p1\n");
}

static void a_denial_covers_the_bundle_too(void **state) {
    (void)state;
    cv_id_text first = CV_ID_FROM("analyst", "submit", PRODUCT, "@a", "@a", "--store", "never");
    cv_id_text second = CV_ID_FROM("analyst", "submit", TOTAL, "@never", "--after", first.text);
    cv_id_text third = CV_ID_FROM("analyst", "submit", TOTAL, "@b", "--after", second.text);
    CV_AS("op0", "deny", second.text, "--reason", "no");
    CV_REFUSED("analyst", "denied by op0", "wait", first.text);
    CV_REFUSED("analyst", "denied by op0", "wait", third.text);
    CV_MISUSED("analyst", "nothing is stored as @never", "show", "@never");
}

static void the_hook_announces_what_awaits_its_organisation(void **state) {
    (void)state;
    cv_id_text other = CV_ID_FROM("analyst", "submit", TOTAL, "@a");
    cv_id_text job = CV_ID_FROM("analyst", "submit", TOTAL, "@b", "--purpose", "$(id) `id`");
    char line[100];
    (void)snprintf(line, sizeof line, "%s analyst $(id) `id`\n", job.text);
    cv_path file = cv_path_in(&cv_here.trial.folder, "announced");
    cv_process reader = {0};
    cv_process_start(&reader,
                     CV_WORDS("/bin/sh", "-c", "exec tail -s 0.05 -n +1 -F \"$0\" >&2", file.text));
    cv_process_await(&reader, line, 1);
    cv_expect_no_part(cv_process_errors(&reader), other.text);
    cv_process_free(&reader);
}

static void the_lists_outlast_the_home_party(void **state) {
    (void)state;
    assert_int_equal(cv_trial_stop(&cv_here.trial, 1, SIGTERM), 0);
    cv_said said = CV_AS("op1", "ls");
    cv_expect_part(said.output, "\nb         tensor<3xi32>  secret      p1 ");
    cv_expect_part(said.errors, "p1 could not be asked, so this is the word of p0");
    CV_REFUSED("op1", "p1", "ls", "--party", "p1");
    cv_consortium_rejoin(1);
    assert_string_equal(CV_AS("op1", "ls").errors, "");

    assert_int_equal(cv_trial_stop(&cv_here.trial, 0, SIGTERM), 0);
    cv_process_await(&cv_here.trial.daemons[1], "lost party p0", 1);
    cv_expect_part(CV_AS("op1", "jobs").errors, "what p1 knows may be behind the others");
    cv_consortium_rejoin(0);
}

/* Last, since it leaves op0 without a say. */
static void an_organisation_replaces_its_approver_alone(void **state) {
    (void)state;
    cv_id_text renewed = CV_ID_FROM("analyst", "submit", PRODUCT, "@a", "@b");
    cv_id_text orphan = CV_ID_FROM("analyst", "submit", PRODUCT, "@a", "@b");
    CV_REFUSED("deputy", "deputy is not an approver of p0", "approve", orphan.text);
    CV_AS("op0", "approve", renewed.text, orphan.text);
    assert_int_equal(cv_trial_stop(&cv_here.trial, 0, SIGTERM), 0);
    cv_consortium_configure(0, "[op0]", "[deputy]");
    cv_consortium_rejoin(0);

    CV_REFUSED("op0", "op0 is not an approver of p0", "approve", renewed.text);
    cv_expect_awaiting(CV_ID_FROM("op0", "get", "a", "--no-wait"), "p0");
    CV_AS("deputy", "approve", renewed.text);
    CV_AS("op1", "approve", renewed.text, orphan.text);
    cv_expect_part(CV_AS("analyst", "wait", renewed.text).output, "[10, 40, 90]");
    CV_REFUSED("analyst", "no longer its approver", "wait", orphan.text);
    cv_expect_part(CV_AS("deputy", "get", "a").output, "[1, 2, 3]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_runs_once_each_owner_has_signed),
        cmocka_unit_test(ones_own_inputs_need_no_more_consent),
        cmocka_unit_test(show_says_what_is_asked),
        cmocka_unit_test(a_denial_is_final_and_gives_its_reason),
        cmocka_unit_test(a_replaced_version_makes_the_job_stale),
        cmocka_unit_test(one_approval_covers_a_bundle_and_its_release),
        cmocka_unit_test(a_denial_covers_the_bundle_too),
        cmocka_unit_test(the_hook_announces_what_awaits_its_organisation),
        cmocka_unit_test(the_lists_outlast_the_home_party),
        cmocka_unit_test(an_organisation_replaces_its_approver_alone),
    };
    return cmocka_run_group_tests(tests, set_up, cv_consortium_tear_down);
}
