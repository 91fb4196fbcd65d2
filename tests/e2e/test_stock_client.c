/* Runs stock_client.py, which uses grpcio and none of covey's code, against real daemons. */
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "tests/support/rig.h"
#include "tests/support/test.h"

static cv_path write_graph(cv_rig *rig) {
    cv_rig_job *job = cv_rig_job_new(rig, 4, 0);
    cv_path path = cv_path_in(&rig->trial.folder, "turns.graph");
    assert_ok(cv_file_write(path.text, job->encoded.data, job->encoded.size, 0600));
    cv_rig_job_free(job);
    return path;
}

static cv_path party_word(cv_rig *rig, unsigned number) {
    const cv_member *party = &rig->cluster.parties[number];
    cv_path file = cv_folder_write(&rig->trial.folder, party->name, party->certificate.pem), word;
    assert_true(snprintf(word.text, PATH_MAX, "%s,%s,%s", party->name, party->address.text,
                         file.text) < PATH_MAX);
    return word;
}

static void grpcio_puts_approves_computes_and_fetches(void **state) {
    const char *python = getenv("COVEY_TEST_PYTHON");
    if (python == NULL || python[0] == 0) {
        print_message("Set COVEY_TEST_PYTHON to a Python that has grpcio and grpcio-tools.\n");
        skip();
        return;
    }
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_path graph = write_graph(rig);
    cv_path parties[] = {party_word(rig, 0), party_word(rig, 1), party_word(rig, 2)};
    cv_process client = {0};
    if (cv_process_run(&client,
                       CV_WORDS(python, "tests/e2e/stock_client.py", rig->trial.folder.text,
                                graph.text, parties[0].text, parties[1].text, parties[2].text)))
        cv_test_fail("the client failed:\n%s", cv_process_errors(&client));
    assert_contains(cv_process_output(&client), "as expected");
    cv_process_free(&client);
}

int main(void) {
    const struct CMUnitTest tests[] = {CV_RIG_TEST(grpcio_puts_approves_computes_and_fetches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
