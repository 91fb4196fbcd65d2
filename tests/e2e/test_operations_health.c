/* How monitors see real daemons: gRPC health, coveyd --health, /healthz and /metrics. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/version.h"
#include "daemon/operations/http.h"
#include "tests/support/plant.h"

#define PROBE(plant, party) \
    CV_WORDS(CV_COVEYD, "--config", cv_plant_config(plant, party).text, "--health")

static int check(cv_plant *plant, unsigned party, const char *service) {
    cv_inquirer asking;
    cv_inquirer_open(&asking, plant, "analyst", party, "Check", service);
    assert_ok(cv_inquirer_end(&asking));
    cv_inquirer_close(&asking);
    return asking.verdict;
}

static void health_follows_the_peers(void **state) {
    cv_plant *plant = *state;
    cv_inquirer watching;
    cv_expect_exit(1, "no daemon is running", PROBE(plant, 1));
    cv_trial_start(&plant->trial, 1);
    assert_int_equal(check(plant, 1, ""), CV_NOT_SERVING);
    cv_expect_exit(1, "p0", PROBE(plant, 1));
    assert_contains(cv_plant_get(plant, 1, "/healthz"), " 503 ");

    cv_plant_start(plant);
    cv_inquirer_open(&watching, plant, "analyst", 1, "Watch", "");
    cv_inquirer_await(&watching, CV_SERVING);
    assert_int_equal(check(plant, 1, "covey.v1.Daemon"), CV_SERVING);
    cv_expect_output("serving\n", PROBE(plant, 1));

    cv_trial_stop(&plant->trial, 2, SIGKILL);
    cv_inquirer_await(&watching, CV_NOT_SERVING);
    cv_expect_exit(1, "p2", PROBE(plant, 1));
    cv_expect_exit(1, "no daemon is running", PROBE(plant, 2));
    cv_plant_await_metric(plant, 1, "covey_link_up{peer=\"p2\"}", 0);
    cv_plant_await_metric(plant, 1, "covey_peer_in_step{peer=\"p2\"}", 0);
    cv_plant_await_metric(plant, 1, "covey_link_up{peer=\"p0\"}", 1);

    cv_plant_start(plant);
    cv_inquirer_await(&watching, CV_SERVING);
    cv_expect_output("serving\n", PROBE(plant, 2));
    assert_int_equal(cv_trial_stop(&plant->trial, 1, SIGINT), 0);
    assert_fails(cv_inquirer_end(&watching), CV_ERR_IO, "stopping");
    cv_inquirer_close(&watching);
}

static void an_unknown_service_is_named_as_such(void **state) {
    cv_plant *plant = *state;
    cv_inquirer asking;
    cv_trial_start(&plant->trial, 0);
    cv_inquirer_open(&asking, plant, "analyst", 0, "Check", "other.Service");
    assert_int_not_equal(cv_inquirer_end(&asking), CV_OK);
    assert_contains(cv_message(), "covey.v1.Daemon");
    cv_inquirer_close(&asking);
    cv_inquirer_open(&asking, plant, "analyst", 0, "Watch", "other.Service");
    cv_inquirer_await(&asking, CV_SERVICE_UNKNOWN);
    cv_inquirer_close(&asking);
}

static void a_site_with_no_port_and_a_long_path_can_be_asked(void **state) {
    cv_plant *plant = *state;
    char setting[256];
    (void)snprintf(setting, sizeof setting, "data: d%0150d", 0);
    cv_plant_edit(plant, 2, "data: p2.data", setting);
    cv_plant_edit(plant, 2, "metrics:", "listen: none\n#");
    cv_trial_start(&plant->trial, 0);
    cv_trial_start(&plant->trial, 1);
    cv_process_start(&plant->trial.daemons[2],
                     CV_WORDS(CV_COVEYD, "--config", cv_plant_config(plant, 2).text));
    cv_plant_await_metric(plant, 0, "covey_serving", 1);
    cv_plant_await_metric(plant, 1, "covey_serving", 1);
    for (int tries = 1; cv_process_run(&plant->command, PROBE(plant, 2)) != 0; tries++)
        assert_true(tries < 1000);
    assert_int_equal(cv_plant_connect(plant, 2), -1);
}

static void metrics_count_what_happened(void **state) {
    cv_plant *plant = *state;
    cv_plant_edit(plant, 1, NULL, "limits: {storage_bytes: 64MiB, memory_bytes: 1GiB}\n");
    cv_plant_start(plant);
    cv_plant_expect(plant, "analyst", 0, "[9]",
                    CV_WORDS("run", plant->square.text, plant->three.text));
    cv_plant_expect(plant, "op0", 0, "", CV_WORDS("put", "marked-name", plant->three.text));
    cv_plant_expect(plant, "analyst", 0, "",
                    CV_WORDS("submit", plant->square.text, "@marked-name"));
    cv_job_name endless = cv_plant_submit(plant, &plant->endless);
    cv_plant_await_metric(plant, 1, "covey_jobs{state=\"running\"}", 1);
    cv_plant_await_metric(plant, 1, "covey_jobs{state=\"pending\"}", 1);
    cv_plant_expect(plant, "analyst", 0, "", CV_WORDS("cancel", endless.text));
    cv_plant_await_metric(plant, 1, "covey_jobs_failed_total", 1);
    cv_plant_await_metric(plant, 1, "covey_jobs_done_total", 2);
    cv_plant_await_metric(plant, 1, "covey_values", 1);
    cv_plant_await_metric(plant, 1, "covey_values_in_trouble", 0);
    cv_plant_await_metric(plant, 1, "covey_connections", 0);
    cv_plant_await_metric(plant, 1, "covey_storage_limit_bytes", 64 << 20);
    cv_plant_await_metric(plant, 1, "covey_memory_limit_bytes", 1 << 30);
    static const char *const positive[] = {"covey_rounds_total", "covey_sent_bytes_total",
                                           "covey_storage_bytes", "covey_ledger_position"};
    for (size_t i = 0; i < CV_COUNT(positive); i++)
        assert_true(cv_plant_metric(plant, 1, positive[i]) > 0);
    const char *page = cv_plant_get(plant, 0, "/metrics");
    assert_contains(page, "covey_build_info{version=\"" CV_VERSION "\",party=\"p0\"");
    assert_contains(page, "\ncovey_storage_limit_bytes +Inf\n");
    assert_true(strstr(page, "marked-name") == NULL && strstr(page, "analyst") == NULL);
}

static void a_lost_file_shows_as_a_value_in_trouble(void **state) {
    cv_plant *plant = *state;
    cv_plant_start(plant);
    cv_plant_expect(plant, "op0", 0, "", CV_WORDS("put", "x", plant->three.text));
    assert_int_equal(cv_trial_stop(&plant->trial, 1, SIGTERM), 0);
    cv_path sealed = cv_path_in(&plant->trial.folder, "p1.data/sealed");
    cv_folder_remove(&sealed);
    cv_trial_start(&plant->trial, 1);
    cv_plant_await_metric(plant, 1, "covey_values_in_trouble", 1);
    cv_plant_await_metric(plant, 0, "covey_values_in_trouble", 0);
}

static void odd_requests_get_short_answers(void **state) {
    cv_plant *plant = *state;
    cv_trial_start(&plant->trial, 0);
    assert_contains(cv_plant_get(plant, 0, "/metrics?x=1"), " 200 OK");
    assert_contains(cv_plant_get(plant, 0, "/metricsx"), " 404 ");
    assert_contains(cv_plant_ask(plant, 0, "GET \n\n"), " 404 ");
    assert_contains(cv_plant_ask(plant, 0, "POST /metrics HTTP/1.1\r\n\r\n"), " 405 ");
    char endless[CV_HTTP_HEAD_SIZE + 64] = "GET /";
    memset(endless + 5, 'a', sizeof endless - 6);
    assert_string_equal(cv_plant_ask(plant, 0, endless), "");
}

static void idle_scrapers_make_room_for_others(void **state) {
    cv_plant *plant = *state;
    int idle[3 * CV_HTTP_VISITS];
    cv_plant_start(plant);
    for (size_t i = 0; i < CV_COUNT(idle); i++) {
        idle[i] = cv_plant_connect(plant, 0);
        assert_true(idle[i] >= 0);
    }
    assert_true(cv_plant_metric(plant, 0, "covey_serving") == 1);
    cv_plant_expect(plant, "analyst", 0, "[9]",
                    CV_WORDS("run", plant->square.text, plant->three.text));
    char byte;
    assert_int_equal(read(idle[0], &byte, 1), 0);
    assert_int_equal(cv_trial_stop(&plant->trial, 0, SIGTERM), 0);
    for (size_t i = 0; i < CV_COUNT(idle); i++)
        close(idle[i]);
}

static void a_metrics_port_that_is_taken_stops_the_start(void **state) {
    cv_plant *plant = *state;
    cv_trial_start(&plant->trial, 0);
    cv_plant_edit(plant, 1, plant->metrics[1].text, plant->metrics[0].text);
    cv_expect_exit(2, "metrics: cannot listen on",
                   CV_WORDS(CV_COVEYD, "--config", cv_plant_config(plant, 1).text));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CV_PLANT_TEST(health_follows_the_peers),
        CV_PLANT_TEST(an_unknown_service_is_named_as_such),
        CV_PLANT_TEST(a_site_with_no_port_and_a_long_path_can_be_asked),
        CV_PLANT_TEST(metrics_count_what_happened),
        CV_PLANT_TEST(a_lost_file_shows_as_a_value_in_trouble),
        CV_PLANT_TEST(odd_requests_get_short_answers),
        CV_PLANT_TEST(idle_scrapers_make_room_for_others),
        CV_PLANT_TEST(a_metrics_port_that_is_taken_stops_the_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
