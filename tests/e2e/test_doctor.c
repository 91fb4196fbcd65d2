/* `covey doctor` and real daemons: three sites on loopback, of which p2 only dials out, through a
 * proxy. tests/net/test_faults.c has the faults one by one. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "tests/support/process.h"
#include "tests/support/proxy.h"
#include "tests/support/test.h"

enum { SITES = 3 };

static cv_path folder;
static cv_address addresses[SITES - 1];
static int ports[SITES - 1];
static cv_test_proxy proxy;
static cv_process daemons[SITES], covey;

#define IN(name) (cv_path_in(&folder, name).text)
#define COVEY(...) cv_process_run(&covey, CV_WORDS(CV_COVEY, __VA_ARGS__))
#define AS(identity) "--cluster", IN("cluster.yaml"), "--identity", IN(identity)

static void assert_status(int status, int expected) {
    if (status != expected)
        cv_test_fail("status %d:\n%s%s", status, cv_process_output(&covey),
                     cv_process_errors(&covey));
}

static void start(unsigned site) {
    char config[32];
    (void)snprintf(config, sizeof config, "p%u/coveyd.yaml", site);
    cv_process_start(&daemons[site], CV_WORDS(CV_COVEYD, "--config", IN(config)));
    cv_process_await(&daemons[site], "is listening", 1);
}

static void stop(unsigned site) {
    cv_process_signal(&daemons[site], SIGINT);
    assert_int_equal(cv_process_wait(&daemons[site]), 0);
}

static int set_up(void **state) {
    (void)state;
    unsetenv("COVEY_PROXY");
    folder = cv_folder_new();
    for (unsigned i = 0; i < SITES - 1; i++) {
        const char *name = i == 0 ? "p0" : "p1";
        assert_ok(cv_address_reserve(&addresses[i], &ports[i]));
        proxy.allowed[i] = addresses[i].port;
        assert_status(
            COVEY("init", "--site", IN(name), "--name", name, "--address", addresses[i].text), 0);
    }
    proxy.credentials = "bWU6aHVudGVyMg==";
    cv_test_proxy_start(&proxy);
    char through[sizeof proxy.address.text + 16];
    (void)snprintf(through, sizeof through, "me:hunter2@%s", proxy.address.text);
    assert_status(
        COVEY("init", "--site", IN("p2"), "--name", "p2", "--outbound-only", "--proxy", through),
        0);
    assert_status(COVEY("keygen", "--client", "alice", "--out", IN("alice.pem")), 0);
    assert_status(COVEY("keygen", "--client", "eve", "--out", IN("eve.pem")), 0);
    static const char *const copies[] = {"cluster.yaml", "p0/cluster.yaml", "p1/cluster.yaml",
                                         "p2/cluster.yaml"};
    for (size_t i = 0; i < CV_COUNT(copies); i++)
        assert_status(COVEY("cluster", "create", IN(copies[i]), IN("p0/p0.entry"),
                            IN("p1/p1.entry"), IN("p2/p2.entry"), IN("alice.entry")),
                      0);
    start(0);
    start(1);
    cv_process_await(&daemons[0], "linked to p1", 1);
    cv_process_await(&daemons[1], "linked to p0", 1);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    for (unsigned i = 0; i < SITES; i++) {
        if (daemons[i].pid != 0)
            stop(i);
        cv_process_free(&daemons[i]);
    }
    cv_process_free(&covey);
    cv_test_proxy_stop(&proxy);
    close(ports[0]);
    close(ports[1]);
    cv_folder_remove(&folder);
    return 0;
}

static void start_p2_and_await_health(void) {
    start(2);
    for (time_t end = time(NULL) + CV_PATIENCE_SECONDS; COVEY("doctor", AS("alice.pem")) != 0;)
        if (time(NULL) > end)
            assert_status(covey.status, 0);
}

static void a_site_is_examined_before_and_while_its_daemon_runs(void **state) {
    (void)state;
    assert_status(COVEY("doctor", "--config", IN("p2/coveyd.yaml")), 0);
    assert_contains(cv_process_output(&covey), "p2, this site's daemon, does not run");
    assert_contains(cv_process_output(&covey), proxy.address.text);
    assert_null(strstr(cv_process_output(&covey), "hunter2"));

    start_p2_and_await_health();
    static const char *const configs[] = {"p0/coveyd.yaml", "p2/coveyd.yaml"};
    for (size_t i = 0; i < CV_COUNT(configs); i++) {
        assert_status(COVEY("doctor", "--config", IN(configs[i])), 0);
        assert_contains(cv_process_output(&covey), "ok     p1 and p2: round trip");
        assert_contains(cv_process_output(&covey), "(p0), by CONNECT at its proxy");
        assert_contains(cv_process_output(&covey), "All is well.");
    }
    const char *first = strstr(cv_process_errors(&daemons[2]), "linked to p0");
    assert_true(first != NULL && strstr(first + 1, "linked to p0") == NULL);
    assert_null(strstr(cv_process_errors(&daemons[2]), "hunter2"));
}

static void a_job_runs_through_one_party(void **state) {
    (void)state;
    start_p2_and_await_health();
    assert_status(COVEY("cluster", "via", IN("cluster.yaml"), "p1"), 0);
    cv_path program = cv_folder_write(&folder, "sum.mlir",
                                      "func.func @main() -> tensor<i32> {\n"
                                      "  %0 = stablehlo.constant dense<21021> : tensor<i32>\n"
                                      "  %1 = stablehlo.add %0, %0 : tensor<i32>\n"
                                      "  return %1 : tensor<i32>\n"
                                      "}\n");
    assert_status(COVEY("run", program.text, AS("alice.pem")), 0);
    assert_contains(cv_process_output(&covey), "42042");
}

static void faults_and_bad_usage_have_their_status(void **state) {
    (void)state;
    assert_status(COVEY("doctor", AS("eve.pem")), 1);
    assert_contains(cv_process_output(&covey), "must list that under \"clients\"");
    assert_status(COVEY("doctor", AS("alice.pem")), 1);
    assert_contains(cv_process_output(&covey), "p0 has no link to p2: it is outbound-only");
    assert_contains(cv_process_errors(&covey), "begin with the first");
    assert_status(COVEY("doctor", "--config", IN("p0/coveyd.yaml"), AS("alice.pem")), 2);
    assert_status(COVEY("doctor", "--config", IN("missing.yaml")), 2);

    stop(0);
    assert_int_equal(listen(ports[0], 1), 0);
    assert_status(COVEY("doctor", "--config", IN("p0/coveyd.yaml")), 1);
    assert_contains(cv_process_output(&covey),
                    "Nor can a new daemon listen there: the port is already in use");
}

#define site_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        site_test(a_site_is_examined_before_and_while_its_daemon_runs),
        site_test(a_job_runs_through_one_party),
        site_test(faults_and_bad_usage_have_their_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
