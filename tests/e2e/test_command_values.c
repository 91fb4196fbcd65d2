/* put, get, drop, hold and release, and jobs that read and store values, on one trial cluster. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/public.h"

#define COVEY(...) CV_WORDS(CV_COVEY, __VA_ARGS__)
#define RUN(...) COVEY("run", "--cluster", trial.cluster_file.text, product.text, __VA_ARGS__)
#define TYPE "tensor<2xf32>"

static cv_trial trial;
static cv_path product, small, large;

static void put(const char *name, const cv_path *file) {
    char said[64];
    (void)snprintf(said, sizeof said, "stored @%s: " TYPE "\n", name);
    cv_expect_output(said, COVEY("put", name, file->text));
}

static void expect_stored(const char *name, const char *elements) {
    char said[64];
    (void)snprintf(said, sizeof said, "result 0: " TYPE "\n%s\n", elements);
    cv_expect_output(said, COVEY("get", name));
}

static void a_value_comes_back_as_it_was_put(void **state) {
    static const char *const who[] = {"secret", "public", "p1"};
    for (size_t k = 0; k < CV_COUNT(who); k++) {
        char word[PATH_MAX + 16];
        (void)snprintf(word, sizeof word, "%s:%s", who[k], k == 1 ? large.text : small.text);
        cv_expect_output("stored @kept: " TYPE "\n", COVEY("put", "@kept", word));
        expect_stored("@kept", k == 1 ? "[10, 100]" : "[1.5, -2]");
    }
    const char *const places[][2] = {{"one.npy", "one.npy"}, {"many", "many/0.npy"}};
    for (size_t k = 0; k < CV_COUNT(places); k++) {
        cv_path out = cv_path_in(&trial.folder, places[k][0]);
        cv_expect_output("", COVEY("get", "kept", "--out", out.text));
        covey_tensor *tensor;
        assert_covey_ok(covey_tensor_load(cv_path_in(&trial.folder, places[k][1]).text, &tensor));
        assert_memory_equal(covey_tensor_elements(tensor), ((float[]){1.5F, -2}), 8);
        covey_tensor_free(tensor);
    }
    (void)state;
}

static void a_name_that_is_absent_or_malformed_is_bad_input(void **state) {
    cv_expect_exit(2, "absent", COVEY("get", "absent"));
    cv_expect_exit(2, "absent", RUN("@absent", small.text));
    cv_expect_exit(2, "absent", COVEY("drop", "absent", "--dry-run"));
    cv_expect_exit(2, "name", COVEY("put", "a/b", small.text));
    (void)state;
}

static void a_job_reads_and_stores_values(void **state) {
    put("x", &small);
    cv_expect_output("stored @y: " TYPE "\n", RUN("@x", large.text, "--store", "y"));
    cv_expect_output("result 0: " TYPE "\n[22.5, 400]\n", RUN("@x", "@y", "--store", "-"));
    cv_expect_exit(2, "no stored values", RUN("@x", "@y", "--protocol", "plain"));
    (void)state;
}

static void a_job_takes_the_ring_of_what_it_reads(void **state) {
    cv_expect_output("stored @wide: " TYPE "\n",
                     COVEY("put", "wide", small.text, "--ring", "128", "--fraction-bits", "30"));
    cv_expect_output("result 0: " TYPE "\n[15, -200]\n", RUN(large.text, "@wide"));
    cv_expect_exit(2, "128", RUN(large.text, "@wide", "--ring", "64"));

    /* The version that counts is the one that a queued job has yet to write. */
    cv_expect_printed("holding @wide", COVEY("hold", "wide"));
    cv_expect_job_id(COVEY("put", "wide", large.text, "--fraction-bits", "12", "--no-wait"));
    cv_id_text reader = cv_expect_job_id(COVEY("submit", product.text, large.text, "@wide"));
    cv_expect_printed("@wide", COVEY("release", "wide"));
    cv_expect_printed("[100, 10000]", COVEY("wait", reader.text));
    (void)state;
}

static void a_hold_keeps_writers_off_until_it_is_released(void **state) {
    put("held", &small);
    cv_expect_printed("holding @held", COVEY("hold", "@held", "--for", "2h"));
    expect_stored("held", "[1.5, -2]");
    cv_process writer = {0};
    cv_process_start(&writer, COVEY("put", "held", large.text));
    cv_process_await(&writer, "(which uses @held)", 1);
    cv_expect_printed("@held", COVEY("release", "held"));
    assert_int_equal(cv_process_wait(&writer), 0);
    cv_process_free(&writer);
    expect_stored("held", "[10, 100]");
    (void)state;
}

static void drop_lists_what_it_erases(void **state) {
    put("root", &small);
    put("spare", &small);
    cv_expect_exit(0, "", RUN("@root", "@spare", "--store", "stem"));
    cv_expect_exit(0, "", RUN("@stem", "@spare", "--store", "twig"));
    cv_expect_output("would erase @root\n", COVEY("drop", "root", "--dry-run"));
    cv_expect_output("would erase @root\nwould erase @stem\nwould erase @twig\n",
                     COVEY("drop", "root", "--derived", "--dry-run"));
    expect_stored("stem", "[2.25, 4]");
    cv_expect_output("erased @root\nerased @stem\nerased @twig\n",
                     COVEY("drop", "root", "--derived"));
    cv_expect_exit(2, "twig", COVEY("get", "twig"));
    cv_expect_output("erased @spare\n", COVEY("drop", "@spare"));
    (void)state;
}

static void a_bundle_reads_what_its_pending_jobs_store(void **state) {
    cv_path owner = cv_path_in(&trial.folder, "op1.pem");
    cv_expect_exit(0, "",
                   COVEY("put", "theirs", small.text, "--ring=128", "--identity", owner.text));
    cv_id_text first =
        cv_expect_job_id(COVEY("submit", product.text, "@theirs", large.text, "--store", "mid"));
    cv_id_text second = cv_expect_job_id(
        COVEY("submit", product.text, "@mid", large.text, "--store", "end", "--after", first.text));
    second.text[10] = 0;
    cv_id_text last = cv_expect_job_id(COVEY("get", "end", "--after", second.text, "--no-wait"));
    cv_expect_exit(0, "", COVEY("approve", last.text, "--identity", owner.text));
    cv_expect_printed("[150, -20000]", COVEY("wait", last.text));
    cv_expect_printed("is done\nstored @mid: " TYPE "\n", COVEY("wait", first.text));
    (void)state;
}

static int set_up(void **state) {
    (void)state;
    cv_trial_init(&trial);
    cv_trial_start_all(&trial);
    product = cv_folder_write(&trial.folder, "product.mlir", cv_product_text("2xf32"));
    small = cv_vector_file(&trial.folder, "small.npy", COVEY_FLOAT32, 2, (float[]){1.5F, -2});
    large = cv_vector_file(&trial.folder, "large.npy", COVEY_FLOAT32, 2, (float[]){10, 100});
    return setenv("COVEY_CLUSTER", trial.cluster_file.text, 1) | unsetenv("COVEY_IDENTITY");
}

static int tear_down(void **state) {
    (void)state;
    cv_trial_free(&trial);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_comes_back_as_it_was_put),
        cmocka_unit_test(a_name_that_is_absent_or_malformed_is_bad_input),
        cmocka_unit_test(a_job_reads_and_stores_values),
        cmocka_unit_test(a_job_takes_the_ring_of_what_it_reads),
        cmocka_unit_test(a_hold_keeps_writers_off_until_it_is_released),
        cmocka_unit_test(drop_lists_what_it_erases),
        cmocka_unit_test(a_bundle_reads_what_its_pending_jobs_store),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
