#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "tests/support/test.h"

static cv_status halve(int number, int *out) {
    CV_REQUIRE(number % 2 == 0, CV_ERR_INPUT, "%d is odd", number);
    *out = number / 2;
    return CV_OK;
}

static cv_status quarter(int number, int *out) {
    CV_TRY(halve(number, out));
    return cv_annotate(halve(*out, out), "half of %d", number);
}

static void failures_pass_up_with_their_place(void **state) {
    (void)state;
    int result;
    assert_ok(quarter(12, &result));
    assert_int_equal(result, 3);
    assert_int_equal(quarter(5, &result), CV_ERR_INPUT);
    assert_string_equal(cv_message(), "5 is odd");
    assert_int_equal(quarter(6, &result), CV_ERR_INPUT);
    assert_string_equal(cv_message(), "half of 6: 3 is odd");
}

static void a_long_message_is_cut(void **state) {
    (void)state;
    cv_status status = cv_annotate(CV_FAIL(CV_ERR_IO, "%5000d", 1), "place");
    assert_int_equal(status, CV_ERR_IO);
    assert_int_equal(strlen(cv_message()), CV_MESSAGE_SIZE - 1);
    assert_memory_equal(cv_message(), "place: ", 7);
}

static void the_first_failure_is_kept(void **state) {
    (void)state;
    cv_error error = {0};
    cv_error_keep(&error, CV_OK);
    assert_ok(cv_error_raise(&error));
    cv_error_keep(&error, CV_FAIL(CV_ERR_PEER, "%s", "first %s"));
    cv_error_keep(&error, CV_FAIL(CV_ERR_IO, "second"));
    assert_fails(cv_error_raise(&error), CV_ERR_PEER, "first %s");
}

static void *fail_elsewhere(void *unused) {
    cv_set_message("theirs");
    return unused;
}

static void each_thread_has_its_own_message(void **state) {
    (void)state;
    pthread_t thread;
    cv_set_message("ours");
    assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, NULL), 0);
    pthread_join(thread, NULL);
    assert_string_equal(cv_message(), "ours");
}

static void log_levels_have_names(void **state) {
    (void)state;
    cv_log_level level;
    assert_ok(cv_log_level_named("warning", &level));
    assert_int_equal(level, CV_LOG_WARNING);
    assert_fails(cv_log_level_named("loud", &level), CV_ERR_INPUT, "'loud'");
}

static void the_log_filters_and_no_text_forges_a_line(void **state) {
    (void)state;
    int ends[2], saved = dup(STDERR_FILENO);
    assert_int_equal(pipe(ends), 0);
    dup2(ends[1], STDERR_FILENO);
    cv_log_configure("p1", CV_LOG_INFO);
    cv_log(CV_LOG_DEBUG, "hidden");
    cv_log(CV_LOG_INFO, "job %s", "a\nb\x1b");
    dup2(saved, STDERR_FILENO);
    close(saved);
    close(ends[1]);
    char text[256] = {0};
    assert_true(read(ends[0], text, sizeof text - 1) > 0);
    close(ends[0]);
    assert_string_equal(text + strlen("2000-01-01T00:00:00.000"), "Z p1 info: job a?b?\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(failures_pass_up_with_their_place),
        cmocka_unit_test(a_long_message_is_cut),
        cmocka_unit_test(the_first_failure_is_kept),
        cmocka_unit_test(each_thread_has_its_own_message),
        cmocka_unit_test(log_levels_have_names),
        cmocka_unit_test(the_log_filters_and_no_text_forges_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
