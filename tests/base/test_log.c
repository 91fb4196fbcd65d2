/* Whatever the text, a JSON log has one valid object a line. */
#include <jansson.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/log.h"
#include "tests/support/test.h"

typedef struct capture {
    int file, saved;
} capture;

static capture begin(void) {
    capture log = {memfd_create("log", 0), dup(STDERR_FILENO)};
    if (log.file < 0 || log.saved < 0)
        cv_test_fail("cannot capture the log");
    dup2(log.file, STDERR_FILENO);
    return log;
}

/* The one line that was written. The caller releases it. */
static json_t *end(capture log) {
    static char text[4 * CV_MESSAGE_SIZE];
    dup2(log.saved, STDERR_FILENO);
    ssize_t size = pread(log.file, text, sizeof text - 1, 0);
    close(log.saved);
    close(log.file);
    if (size <= 0)
        cv_test_fail("nothing was logged");
    text[size] = 0;
    assert_ptr_equal(strchr(text, '\n'), text + size - 1);
    json_t *object = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    if (object == NULL)
        cv_test_fail("not JSON: %s", text);
    return object;
}

static const char *field(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static void a_line_has_its_fields(void **state) {
    (void)state;
    capture log = begin();
    cv_log(CV_LOG_DEBUG, "hidden");
    cv_log(CV_LOG_WARNING, "job %s failed: %s", "0123456789ab", "\"a\"\\\n\t\xc3\xa9\xff");
    json_t *line = end(log);
    assert_string_equal(field(line, "level"), "warning");
    assert_string_equal(field(line, "party"), "p1");
    assert_string_equal(field(line, "job"), "0123456789ab");
    assert_string_equal(field(line, "message"), "job 0123456789ab failed: \"a\"\\??\xc3\xa9?");
    assert_int_equal(strlen(field(line, "time")), strlen("2000-01-01T00:00:00.000Z"));
    json_decref(line);
}

static void text_from_outside_is_no_field(void **state) {
    (void)state;
    capture log = begin();
    cv_log(CV_LOG_INFO, "%s", "job 0123456789ab\",\"level\":\"error");
    json_t *line = end(log);
    assert_null(json_object_get(line, "job"));
    assert_string_equal(field(line, "level"), "info");
    json_decref(line);
}

static void any_bytes_of_any_length_give_a_valid_line(void **state) {
    (void)state;
    static const char *const repeated[] = {"\"", "\\", "\xe2\x82\xac", "\xed\xa0\x80"};
    for (size_t turn = 0; turn < 200; turn++) {
        char text[CV_MESSAGE_SIZE + 100] = "";
        size_t length = CV_MESSAGE_SIZE - 50 + turn % 100;
        const char *unit = repeated[turn % CV_COUNT(repeated)];
        for (size_t i = 0; i < length; i++)
            text[i] = turn < 100 ? unit[i % strlen(unit)] : (char)(1 + cv_test_random() % 255);
        capture log = begin();
        cv_log(CV_LOG_INFO, "job %s", text);
        json_decref(end(log));
    }
}

int main(void) {
    cv_log_configure("p1", CV_LOG_INFO);
    cv_log_use_json(true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_has_its_fields),
        cmocka_unit_test(text_from_outside_is_no_field),
        cmocka_unit_test(any_bytes_of_any_length_give_a_valid_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
