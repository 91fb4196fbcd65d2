/* Starting and stopping coveyd, and whom it lets in. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/version.h"
#include "tests/support/rig.h"
#include "tests/support/test.h"

static void expect_refusal(const char *const *words, const char *text) {
    cv_process daemon = {0};
    assert_int_equal(cv_process_run(&daemon, words), 2);
    assert_contains(cv_process_errors(&daemon), text);
    cv_process_free(&daemon);
}

static void expect_output(const char *const *words, const char *text) {
    cv_process daemon = {0};
    assert_int_equal(cv_process_run(&daemon, words), 0);
    assert_contains(cv_process_output(&daemon), text);
    cv_process_free(&daemon);
}

static void command_line(void **state) {
    cv_rig *rig = *state;
    cv_path config = cv_path_in(&rig->trial.folder, "p1.yaml");
    expect_output(CV_WORDS(CV_COVEYD, "--help"), "--config FILE");
    expect_output(CV_WORDS(CV_COVEYD, "--version"), "coveyd " CV_VERSION "\n");
    expect_output(CV_WORDS(CV_COVEYD, "--config", config.text, "--check"), "party p1");
    expect_refusal(CV_WORDS(CV_COVEYD), "--config FILE is missing");
    expect_refusal(CV_WORDS(CV_COVEYD, "--config"), "--config needs a value");
    expect_refusal(CV_WORDS(CV_COVEYD, "--fast"), "unknown option --fast");
    expect_refusal(CV_WORDS(CV_COVEYD, "p1.yaml"), "unexpected 'p1.yaml'");
    expect_refusal(CV_WORDS(CV_COVEYD, "--config", "absent.yaml"), "absent.yaml");
    expect_refusal(CV_WORDS(CV_COVEYD, "--config", config.text, "--lifeline-fd", "900"),
                   "not an open file descriptor");
    expect_refusal(CV_WORDS(CV_COVEYD, "--config", config.text, "--lifeline-fd", "0"),
                   "--lifeline-fd");
    cv_rig_configure(rig, 1, "colour: red");
    expect_refusal(CV_WORDS(CV_COVEYD, "--config", config.text), "colour");
}

static void a_folder_or_a_port_in_use_is_named(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_path config = cv_path_in(&rig->trial.folder, "p0.yaml");
    expect_refusal(CV_WORDS(CV_COVEYD, "--config", config.text), "p0.data is in use");
    config = cv_folder_write(&rig->trial.folder, "again.yaml",
                             "party: p0\ncluster: cluster.yaml\nidentity: p0.key\ndata: memory\n");
    expect_refusal(CV_WORDS(CV_COVEYD, "--config", config.text),
                   rig->cluster.parties[0].address.text);
    expect_refusal(CV_WORDS(CV_COVEYD, "--config", config.text), "in use");
    cv_rig_expect_service(rig);
}

static void daemons_start_in_any_order(void **state) {
    static const unsigned orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                         {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    cv_rig *rig = *state;
    for (size_t k = 0; k < CV_COUNT(orders); k++) {
        CV_EACH_PARTY(place) {
            cv_trial_start(&rig->trial, orders[k][place]);
        }
        cv_rig_expect_service(rig);
        cv_rig_stop(rig, k % 2 ? SIGINT : SIGTERM);
    }
}

static void describe_says_which_links_are_down(void **state) {
    cv_rig *rig = *state;
    cv_trial_start(&rig->trial, 1);
    Covey__V1__DescribeResponse *response;
    assert_ok(cv_rig_describe(rig, 1, &response));
    assert_string_equal(response->party, "p1");
    assert_string_equal(response->version, CV_VERSION);
    cv_digest digest = cv_cluster_digest(&rig->cluster);
    assert_int_equal(response->cluster_digest.len, sizeof digest);
    assert_memory_equal(response->cluster_digest.data, &digest, sizeof digest);
    assert_int_equal(response->n_peers, 2);
    assert_string_equal(response->peers[0]->party, "p0");
    assert_string_equal(response->peers[1]->party, "p2");
    assert_false(response->peers[1]->linked);
    assert_true(strlen(response->peers[1]->reason) > 0);
    assert_int_equal(response->ledger->id.len, 0);
    assert_contains(response->ledger->trouble, "p0");
    assert_string_equal(response->client, "analyst");
    cv_rig_become(rig, "op1");
    assert_ok(cv_rig_describe(rig, 1, &response));
    assert_string_equal(response->organisation, "p1");
    assert_true(response->is_approver);
}

static void a_job_waits_for_a_party_that_is_starting(void **state) {
    cv_rig *rig = *state;
    cv_trial_start(&rig->trial, 0);
    cv_trial_start(&rig->trial, 1);
    cv_rig_job *job = cv_rig_job_new(rig, 5, 2);
    cv_rig_send_header(job, 0);
    cv_rig_send_graph_chunk(job, 0, job->encoded.data, job->encoded.size);
    Covey__V1__DescribeResponse *response;
    assert_ok(cv_rig_describe(rig, 0, &response));
    assert_false(job->calls[0].is_accepted || job->calls[0].is_closed);
    cv_trial_start(&rig->trial, 2);
    cv_rig_until(rig, job->calls[0].is_accepted);
    cv_rig_submit(job);
    cv_rig_expect_result(job);
    cv_rig_job_free(job);
}

/* Until p0 has p1, and has found out why it lacks p2. */
static void await_trouble_with_p2(cv_rig *rig, const char *reason) {
    Covey__V1__DescribeResponse *p0;
    cv_rig_until(rig, cv_rig_describe(rig, 0, &p0) == CV_OK && p0->peers[0]->linked &&
                          strstr(p0->peers[1]->reason, reason) != NULL);
}

static void a_job_names_a_party_that_is_down(void **state) {
    cv_rig *rig = *state;
    cv_rig_set_timeout(rig, 0, CV_LINK, 1);
    cv_trial_start(&rig->trial, 0);
    cv_trial_start(&rig->trial, 1);
    await_trouble_with_p2(rig, "refused");
    cv_rig_job *job = cv_rig_job_new(rig, 5, 2);
    cv_rig_propose(job, 0);
    cv_rig_expect_failure(job, 0, CV_CODE(PEER), "no link to party p2");
    assert_contains(job->calls[0].verdict.message, "refused");
    assert_false(job->calls[0].is_accepted);
    cv_rig_job_free(job);
}

static void an_unknown_client_is_refused(void **state) {
    cv_rig *rig = *state;
    cv_rig_start(rig);
    cv_identity stranger;
    assert_ok(cv_identity_generate("analyst", &stranger));
    assert_ok(cv_identity_save(&stranger, cv_path_in(&rig->trial.folder, "stranger.pem").text));
    cv_identity_free(&stranger);
    assert_int_equal(link(cv_path_in(&rig->trial.folder, "p1.key").text,
                          cv_path_in(&rig->trial.folder, "p1.pem").text),
                     0);
    static const char *const names[] = {"stranger", "p1"};
    for (size_t k = 0; k < CV_COUNT(names); k++) {
        cv_rig_become(rig, names[k]);
        Covey__V1__DescribeResponse *response;
        assert_fails(cv_rig_describe(rig, 0, &response), CV_ERR_DENIED, "certificate");
    }
    cv_rig_await_log(rig, 0, "certificate", 1);
    cv_rig_become(rig, "analyst");
    cv_rig_expect_service(rig);
}

/* Gives p2 a new key, and a cluster file that pins it, which the others do not have. */
static void replace_key_of_p2(cv_rig *rig) {
    cv_identity key;
    assert_ok(cv_identity_generate("p2", &key));
    assert_ok(cv_identity_save(&key, cv_path_in(&rig->trial.folder, "new.key").text));
    cv_cluster cluster;
    assert_ok(cv_cluster_load(rig->trial.cluster_file.text, &cluster));
    cluster.parties[2].certificate = key.certificate;
    assert_ok(cv_cluster_save(&cluster, cv_path_in(&rig->trial.folder, "new.yaml").text));
    cv_folder_write(&rig->trial.folder, "p2.yaml",
                    "party: p2\ncluster: new.yaml\nidentity: new.key\ndata: memory\n");
    cv_cluster_free(&cluster);
    cv_identity_free(&key);
}

static void an_unknown_peer_is_refused(void **state) {
    cv_rig *rig = *state;
    replace_key_of_p2(rig);
    cv_rig_set_timeout(rig, 0, CV_LINK, 1);
    cv_trial_start_all(&rig->trial);
    await_trouble_with_p2(rig, "certificate");
    cv_rig_job *job = cv_rig_job_new(rig, 5, 2);
    cv_rig_propose(job, 0);
    cv_rig_expect_failure(job, 0, CV_CODE(PEER), "no link to party p2");
    assert_contains(job->calls[0].verdict.message, "certificate");
    cv_rig_job_free(job);
}

static void the_end_of_the_lifeline_stops_the_daemon(void **state) {
    cv_rig *rig = *state;
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    assert_int_equal(fcntl(ends[0], F_SETFD, 0), 0);
    char number[16];
    (void)snprintf(number, sizeof number, "%d", ends[0]);
    cv_path config = cv_path_in(&rig->trial.folder, "p0.yaml");
    cv_process *daemon = &rig->trial.daemons[0];
    cv_process_start(daemon, CV_WORDS(CV_COVEYD, "--config", config.text, "--lifeline-fd", number));
    cv_process_await(daemon, "listening", 1);
    close(ends[0]);
    close(ends[1]);
    assert_int_equal(cv_process_wait(daemon), 0);
    assert_contains(cv_process_errors(daemon), "lifeline was closed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_RIG_TEST(command_line),
        CV_RIG_TEST(a_folder_or_a_port_in_use_is_named),
        CV_RIG_TEST(daemons_start_in_any_order),
        CV_RIG_TEST(describe_says_which_links_are_down),
        CV_RIG_TEST(a_job_waits_for_a_party_that_is_starting),
        CV_RIG_TEST(a_job_names_a_party_that_is_down),
        CV_RIG_TEST(an_unknown_client_is_refused),
        CV_RIG_TEST(an_unknown_peer_is_refused),
        CV_RIG_TEST(the_end_of_the_lifeline_stops_the_daemon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
