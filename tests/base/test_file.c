#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/test.h"

static char folder[] = "/tmp/covey-file-XXXXXX";

static int enter_folder(void **state) {
    (void)state;
    return mkdtemp(folder) == NULL || chdir(folder) != 0;
}

static void assert_holds(const char *path, const void *data, size_t size) {
    cv_bytes found = {0};
    assert_ok(cv_file_read(path, size, &found));
    assert_int_equal(found.size, size);
    assert_memory_equal(found.data, data, size);
    cv_bytes_free(&found);
}

static void a_file_is_replaced_whole_with_its_mode(void **state) {
    (void)state;
    static uint8_t data[200001];
    cv_test_fill(data, sizeof data);
    assert_ok(cv_file_write("data", data, sizeof data, 0644));
    assert_holds("data", data, sizeof data);
    assert_ok(cv_file_write("data", "", 0, 0600));
    assert_holds("data", "", 0);
    struct stat found;
    assert_int_equal(stat("data", &found), 0);
    assert_int_equal(found.st_mode & 0777, 0600);
    unlink("data");
}

static void a_link_is_written_through(void **state) {
    (void)state;
    assert_ok(cv_file_write("target", "longer", 6, 0600));
    assert_int_equal(symlink("target", "link"), 0);
    assert_ok(cv_file_write("link", "new", 3, 0600));
    assert_holds("target", "new", 3);
    unlink("link");
    unlink("target");
}

static void failures_name_the_path_and_the_cause(void **state) {
    (void)state;
    cv_bytes found = {0};
    assert_fails(cv_file_read("absent", 10, &found), CV_ERR_INPUT, "absent: No such file");
    assert_fails(cv_file_read(".", 10, &found), CV_ERR_INPUT, "Is a directory");
    assert_ok(cv_file_write("four", "1234", 4, 0600));
    assert_fails(cv_file_read("four", 3, &found), CV_ERR_INPUT,
                 "four is larger than the limit of 3");
    assert_fails(cv_file_write("absent/x", "", 0, 0600), CV_ERR_IO, "absent/x: No such file");
    assert_fails(cv_file_write(".", "", 0, 0600), CV_ERR_IO, "Is a directory");
    cv_bytes_free(&found);
    unlink("four");
}

static void no_draft_is_left_behind(void **state) {
    (void)state;
    assert_int_equal(rmdir(folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_replaced_whole_with_its_mode),
        cmocka_unit_test(a_link_is_written_through),
        cmocka_unit_test(failures_name_the_path_and_the_cause),
        cmocka_unit_test(no_draft_is_left_behind),
    };
    return cmocka_run_group_tests(tests, enter_folder, NULL);
}
