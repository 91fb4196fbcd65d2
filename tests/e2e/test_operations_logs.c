/* What real daemons write at their most talkative, in both formats. */
#include <jansson.h>
#include <signal.h>
#include <stdio.h>

#include "tests/support/plant.h"

/* The cube of its private argument is out of range if that is the marked one. */
static const char cube_text[] =
    "func.func @main(%own: tensor<1xf64>, %x: tensor<1xf64>) -> tensor<1xf64> {\n"
    "  %0 = stablehlo.multiply %own, %own : tensor<1xf64>\n"
    "  %1 = stablehlo.multiply %0, %own : tensor<1xf64>\n"
    "  %2 = stablehlo.add %1, %x : tensor<1xf64>\n"
    "  return %2 : tensor<1xf64>\n"
    "}\n";

static const char sum_text[] =
    "func.func @main(%own: tensor<1xf64>, %x: tensor<1xf64>) -> tensor<1xf64> {\n"
    "  %0 = stablehlo.add %own, %x : tensor<1xf64>\n"
    "  return %0 : tensor<1xf64>\n"
    "}\n";

static const double marked[] = {73194281, 15263748, 73194281 + 15263748};

static void expect_no_mark(const char *text) {
    for (size_t i = 0; i < CV_COUNT(marked); i++) {
        char forms[6][64];
        uint64_t whole = (uint64_t)marked[i];
        (void)snprintf(forms[0], 64, "%ju", (uintmax_t)whole);
        (void)snprintf(forms[1], 64, "%g", marked[i]);
        (void)snprintf(forms[2], 64, "%a", marked[i]);
        (void)snprintf(forms[3], 64, "%ju", (uintmax_t)whole << 18);
        (void)snprintf(forms[4], 64, "%jx", (uintmax_t)whole << 18);
        (void)snprintf(forms[5], 64, "%g", marked[i] * marked[i] * marked[i]);
        for (size_t k = 0; k < CV_COUNT(forms); k++)
            if (strstr(text, forms[k]) != NULL)
                cv_test_fail("%s is in:\n%s", forms[k], text);
    }
}

/* Returns how many lines are about a job. */
static unsigned expect_json_lines(const char *log, const char *party) {
    unsigned about_jobs = 0;
    for (const char *line = log, *end; (end = strchr(line, '\n')) != NULL; line = end + 1) {
        const char *time, *level, *who, *message, *job = NULL;
        json_t *object = json_loadb(line, (size_t)(end - line), JSON_REJECT_DUPLICATES, NULL);
        if (object == NULL ||
            json_unpack(object, "{s:s, s:s, s:s, s:s, s?s !}", "time", &time, "level", &level,
                        "party", &who, "message", &message, "job", &job))
            cv_test_fail("not a record: %.*s", (int)(end - line), line);
        assert_string_equal(who, party);
        assert_int_equal(job != NULL, strncmp(message, "job ", 4) == 0);
        about_jobs += job != NULL && strstr(message, job) != NULL;
        json_decref(object);
    }
    return about_jobs;
}

static void no_log_or_metric_holds_a_value(void **state) {
    cv_plant *plant = *state;
    const cv_path *folder = &plant->trial.folder;
    cv_path cube = cv_folder_write(folder, "cube.mlir", cube_text);
    cv_path sum = cv_folder_write(folder, "sum.mlir", sum_text);
    cv_path secret = cv_vector_file(folder, "secret.npy", COVEY_FLOAT64, 1, &marked[1]);
    cv_path own = cv_vector_file(folder, "own.npy", COVEY_FLOAT64, 1, &marked[0]);
    char at_p1[PATH_MAX + 4], at_p2[PATH_MAX + 4];
    (void)snprintf(at_p1, sizeof at_p1, "p1:%s", own.text);
    (void)snprintf(at_p2, sizeof at_p2, "p2:%s", own.text);
    cv_plant_edit(plant, 0, "log_level: info", "log_level: debug\nlog_format: json");
    cv_plant_edit(plant, 1, "log_level: info", "log_level: debug\nlog_format: json");
    cv_plant_edit(plant, 2, "log_level: info", "log_level: debug");
    cv_plant_start(plant);

    cv_plant_expect(plant, "op1", 0, "", CV_WORDS("put", "x", secret.text));
    cv_plant_expect(plant, "op1", 0, "15263748", CV_WORDS("get", "x"));
    for (unsigned turn = 0; turn < 2; turn++) {
        const char *input = turn == 0 ? at_p1 : at_p2;
        cv_plant_expect(plant, "op1", 0, "88458029",
                        CV_WORDS("run", sum.text, input, "@x", "--log-ops"));
        cv_plant_expect(plant, "op1", 1, "private value",
                        CV_WORDS("run", cube.text, input, "@x", "--log-ops"));
    }
    cv_plant_expect(plant, "op1", 0, "", CV_WORDS("audit"));
    expect_no_mark(cv_process_output(&plant->command));
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++)
        expect_no_mark(cv_plant_get(plant, party, "/metrics"));
    for (unsigned party = 0; party < CV_TRIAL_PARTIES; party++) {
        assert_int_equal(cv_trial_stop(&plant->trial, party, SIGTERM), 0);
        expect_no_mark(cv_process_errors(&plant->trial.daemons[party]));
    }
    assert_true(expect_json_lines(cv_process_errors(&plant->trial.daemons[0]), "p0") >= 6);
    assert_true(expect_json_lines(cv_process_errors(&plant->trial.daemons[1]), "p1") >= 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {CV_PLANT_TEST(no_log_or_metric_holds_a_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
