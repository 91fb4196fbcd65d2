/* Lists that are longer than the page in which a daemon answers. */
#include <stdio.h>

#include "base/clock.h"
#include "tests/support/rig.h"
#include "tests/support/test.h"

enum { PAGE = 256, MANY = PAGE + 4 };

static cv_process command;

/* The output lasts until the next command. */
static const char *covey(const cv_rig *rig, const char *const *words) {
    cv_path identity = cv_path_in(&rig->trial.folder, "analyst.pem");
    const char *line[16] = {CV_COVEY,     words[0],     "--cluster", rig->trial.cluster_file.text,
                            "--identity", identity.text};
    for (size_t k = 1; words[k] != NULL; k++)
        line[k + 5] = words[k];
    if (cv_process_run(&command, line) != 0)
        cv_test_fail("`covey %s` failed:\n%s", words[0], cv_process_errors(&command));
    return cv_process_output(&command);
}

/* The text has item-0. to item-259., each once. */
static void expect_each_once(const char *text) {
    for (unsigned k = 0; k < MANY; k++) {
        char item[32];
        (void)snprintf(item, sizeof item, "item-%u.", k);
        const char *at = strstr(text, item);
        if (at == NULL || strstr(at + 1, item) != NULL)
            cv_test_fail("%s is missing or repeated in:\n%s", item, text);
    }
}

static cv_rig_job *put_root(cv_rig *rig) {
    cv_rig_start(rig);
    cv_rig_job *put = cv_rig_put_new(rig, "root", 1);
    cv_rig_submit(put);
    cv_rig_expect_state(put, CV_JOB(DONE));
    return put;
}

static void repeat(cv_bytes *text, const char *word) {
    for (unsigned k = 0; k < MANY; k++)
        assert_ok(cv_bytes_printf(text, "%s%s", k > 0 ? ", " : "", word));
}

static void values_and_descendants_are_listed_to_their_end(void **state) {
    cv_rig *rig = *state;
    cv_rig_job_free(put_root(rig));
    cv_bytes types = {0}, results = {0}, text = {0}, names = {0};
    repeat(&types, "tensor<1xi64>");
    repeat(&results, "%x");
    assert_ok(cv_bytes_printf(&text, "func.func @main(%%x: tensor<1xi64>) -> (%s) {\n",
                              (char *)types.data));
    assert_ok(
        cv_bytes_printf(&text, "return %s : %s\n}", (char *)results.data, (char *)types.data));
    for (unsigned k = 0; k < MANY; k++)
        assert_ok(cv_bytes_printf(&names, "%sitem-%u.", k > 0 ? "," : "", k));
    cv_path copies = cv_folder_write(&rig->trial.folder, "copies.mlir", (char *)text.data);
    covey(rig, CV_WORDS("run", copies.text, "@root", "--store", (char *)names.data));

    expect_each_once(covey(rig, CV_WORDS("ls")));
    expect_each_once(covey(rig, CV_WORDS("drop", "root", "--derived", "--dry-run")));
    covey(rig, CV_WORDS("drop", "root", "--derived"));
    assert_string_equal(covey(rig, CV_WORDS("ls", "--json")), "[]\n");
    cv_bytes_free(&types);
    cv_bytes_free(&results);
    cv_bytes_free(&text);
    cv_bytes_free(&names);
    cv_process_free(&command);
}

/* They await the analyst's consent, so none has to run. */
static void jobs_are_listed_to_their_end(void **state) {
    cv_rig *rig = *state;
    CV_EACH_PARTY(party) {
        cv_rig_configure(rig, party, "limits: {queued_jobs: 1000}\n");
    }
    cv_rig_job *put = put_root(rig);
    cv_rig_become(rig, "op1");
    for (unsigned k = 0; k < MANY; k++) {
        char purpose[32];
        (void)snprintf(purpose, sizeof purpose, "item-%u.", k);
        cv_rig_job *get = cv_rig_job_about(put, CV_KIND_OF_JOB(GET));
        get->request.purpose = purpose;
        cv_rig_submit(get);
        cv_rig_job_free(get);
    }
    expect_each_once(covey(rig, CV_WORDS("jobs", "--json")));
    expect_each_once(covey(rig, CV_WORDS("pending", "--json")));
    cv_rig_job_free(put);
    cv_process_free(&command);
}

static void grants_are_listed_to_their_end(void **state) {
    cv_rig *rig = *state;
    cv_rig_job_free(put_root(rig));
    char purpose[32], *store = "root", *client = "op1";
    cv_digest graph = {0};
    Covey__V1__JobOptions options = COVEY__V1__JOB_OPTIONS__INIT;
    options.protocol = "semi3";
    options.ring_bits = 64;
    Covey__V1__Grant grant = COVEY__V1__GRANT__INIT;
    grant.graph_digest = cv_field_of(&graph, sizeof graph);
    grant.options = &options;
    grant.stores = &store;
    grant.submitters = &client;
    grant.n_stores = grant.n_submitters = grant.uses = 1;
    grant.expires = cv_now() + UINT64_C(1000) * 3600;
    grant.purpose = purpose;
    for (unsigned k = 0; k < MANY; k++) {
        (void)snprintf(purpose, sizeof purpose, "item-%u.", k);
        Covey__V1__Statement statement = COVEY__V1__STATEMENT__INIT;
        statement.kind_case = COVEY__V1__STATEMENT__KIND_GRANT;
        statement.grant = &grant;
        assert_ok(cv_rig_declare(rig, cv_rig_sign(rig, &statement)));
    }
    expect_each_once(covey(rig, CV_WORDS("grants", "--json")));
    cv_process_free(&command);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_RIG_TEST(values_and_descendants_are_listed_to_their_end),
        CV_RIG_TEST(jobs_are_listed_to_their_end),
        CV_RIG_TEST(grants_are_listed_to_their_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
