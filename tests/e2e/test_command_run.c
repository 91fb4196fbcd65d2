/* Jobs that succeed, through the covey command and the library, on real daemons. */
#include <jansson.h>

#include "base/file.h"
#include "tests/support/public.h"

#define RUN(...) CV_WORDS(CV_COVEY, "run", __VA_ARGS__)
#define RUN_RICHEST(...) RUN(CV_RICHEST_PROGRAM, CV_RICHEST_INPUTS, __VA_ARGS__)

static cv_path folder;

static void runs_a_compiled_graph(void **state) {
    cv_path graph = cv_path_in(&folder, "richest.graph");
    cv_expect_exit(0, "", CV_WORDS(CV_COVEY, "compile", CV_RICHEST_PROGRAM, "-o", graph.text));
    cv_expect_output(CV_RICHEST_OUTPUT, RUN(graph.text, CV_RICHEST_INPUTS));
    (void)state;
}

static void options_leave_the_result_alone(void **state) {
    cv_expect_output(CV_RICHEST_OUTPUT, RUN_RICHEST("--sequential", "--type-check"));
    cv_expect_output(CV_RICHEST_OUTPUT, RUN("--concurrency=1", "--ring", "32", CV_RICHEST_PROGRAM,
                                            "--protocol", "semi3", CV_RICHEST_INPUTS, "--ring=64"));
    cv_expect_exit(0, "p2: ", RUN_RICHEST("--log-ops"));
    cv_expect_exit(0, "maximum", RUN_RICHEST("--log-ops"));
    (void)state;
}

static void plain_runs_alone_and_names_an_overflow(void **state) {
    static const char text[] =
        "func.func @main(%x: tensor<i32>) -> tensor<f32> {\n"
        "%f = stablehlo.convert %x : (tensor<i32>) -> tensor<f32>\n"
        "%k = stablehlo.constant dense<1.0e5> : tensor<f32>\n%s = stablehlo.add %f, %k : "
        "tensor<f32>\n"
        "%r = stablehlo.multiply %s, %s : tensor<f32>\nreturn %r : tensor<f32>\n}";
    cv_expect_output(CV_RICHEST_OUTPUT, RUN_RICHEST("--protocol", "plain"));
    cv_path program = cv_path_in(&folder, "square.mlir");
    assert_ok(cv_file_write(program.text, text, sizeof text - 1, 0600));
    cv_expect_exit(1, "square.mlir:5:6: multiply: the value",
                   RUN(program.text, "examples/richest/bob.npy", "--protocol=plain"));
    (void)state;
}

static void statistics_can_follow_the_printed_results(void **state) {
    cv_process command = {0};
    assert_int_equal(cv_process_run(&command, RUN_RICHEST("--stats", "/dev/stdout")), 0);
    assert_contains(cv_process_output(&command), CV_RICHEST_OUTPUT "{\"seconds\": ");
    cv_process_free(&command);
    (void)state;
}

static json_int_t stat_named(const cv_path *path, const char *key) {
    json_t *stats = json_load_file(path->text, 0, NULL);
    assert_int_equal(json_object_size(stats), 3);
    assert_true(json_number_value(json_object_get(stats, "seconds")) > 0);
    assert_true(json_is_integer(json_object_get(stats, key)));
    json_int_t value = json_integer_value(json_object_get(stats, key));
    json_decref(stats);
    return value;
}

static void expect_file(const cv_path *path, covey_dtype dtype, const void *elements, size_t size) {
    covey_tensor *tensor;
    assert_covey_ok(covey_tensor_load(path->text, &tensor));
    assert_int_equal(covey_type_dtype(covey_tensor_type(tensor)), dtype);
    assert_int_equal(covey_type_size(covey_tensor_type(tensor)), size);
    assert_memory_equal(covey_tensor_elements(tensor), elements, size);
    covey_tensor_free(tensor);
}

/* Each party's shares are larger than one gRPC message. */
static void streams_large_tensors_and_counts_their_cost(void **state) {
    enum { COUNT = 300000 };
    static uint64_t values[COUNT];
    cv_test_fill(values, sizeof values);
    cv_path program = cv_folder_write(&folder, "large.mlir", cv_product_text("300000xui64"));
    cv_path input = cv_vector_file(&folder, "large.npy", COVEY_UINT64, COUNT, values);
    cv_path out = cv_path_in(&folder, "new/out");
    cv_path stats = cv_path_in(&out, "stats.json");
    cv_expect_output(
        "", RUN(program.text, input.text, input.text, "--out", out.text, "--stats", stats.text));
    for (size_t k = 0; k < COUNT; k++)
        values[k] *= values[k];
    cv_path result = cv_path_in(&out, "0.npy");
    expect_file(&result, COVEY_UINT64, values, sizeof values);
    assert_in_range(stat_named(&stats, "rounds"), 1, 2);
    assert_in_range(stat_named(&stats, "bytes"), 24 * COUNT, 25 * COUNT);
    (void)state;
}

static void fraction_bits_set_the_precision(void **state) {
    cv_path program = cv_folder_write(
        &folder, "same.mlir",
        "func.func @main(%x: tensor<1xf64>) -> tensor<1xf64> {\n return %x : tensor<1xf64>\n}\n");
    cv_path input = cv_vector_file(&folder, "fine.npy", COVEY_FLOAT64, 1, (double[]){1 + 0x1p-16});
    cv_expect_output("result 0: tensor<1xf64>\n[1.0000152587890625]\n",
                     RUN(program.text, input.text));
    cv_expect_output("result 0: tensor<1xf64>\n[1]\n",
                     RUN(program.text, input.text, "--fraction-bits", "12"));
    (void)state;
}

static void prints_results_of_every_kind(void **state) {
    cv_path program = cv_folder_write(
        &folder, "constants.mlir",
        "func.func @main() -> (tensor<2x1x2xi8>, tensor<2xi1>, tensor<3xf32>, tensor<0xui64>) {\n"
        " %a = stablehlo.constant dense<[[[1, -2]], [[3, 4]]]> : tensor<2x1x2xi8>\n"
        " %b = stablehlo.constant dense<[true, false]> : tensor<2xi1>\n"
        " %c = stablehlo.constant dense<[0.1, 16777215.0, 0xFF800000]> : tensor<3xf32>\n"
        " %d = stablehlo.constant dense<> : tensor<0xui64>\n"
        " return %a, %b, %c, %d : tensor<2x1x2xi8>, tensor<2xi1>, tensor<3xf32>, tensor<0xui64>\n"
        "}\n");
    cv_expect_output("result 0: tensor<2x1x2xi8>\n[[[1, -2]],\n [[3, 4]]]\n"
                     "result 1: tensor<2xi1>\n[true, false]\n"
                     "result 2: tensor<3xf32>\n[0.1, 16777215, -inf]\n"
                     "result 3: tensor<0xui64>\n[]\n",
                     RUN(program.text));
    (void)state;
}

static void bfloat16_travels_as_float32(void **state) {
    cv_path program = cv_folder_write(&folder, "narrow.mlir", cv_product_text("2xbf16"));
    cv_path input = cv_vector_file(&folder, "narrow.npy", COVEY_FLOAT32, 2, (float[]){1.501F, -4});
    cv_expect_output("", RUN(program.text, input.text, input.text, "--out", folder.text));
    cv_path result = cv_path_in(&folder, "0.npy");
    expect_file(&result, COVEY_FLOAT32, (float[]){2.25F, 16}, 8);
    (void)state;
}

static void one_cluster_serves_every_mix_of_visibilities(void **state) {
    static const char *const who[] = {"secret", "public", "p0", "p2"};
    covey_program *program = cv_product_program("2xi32");
    covey_tensor *x = cv_vector(COVEY_INT32, 2, (int32_t[]){-3, 1000});
    covey_tensor *y = cv_vector(COVEY_INT32, 2, (int32_t[]){7, 11});
    covey_cluster *cluster;
    covey_job *job;
    assert_covey_ok(covey_cluster_throwaway(CV_COVEYD, &cluster));
    assert_covey_ok(covey_job_new(program, &job));
    for (size_t mix = 0; mix < 16; mix++) {
        assert_covey_ok(covey_job_set_input(job, 0, who[mix / 4], x));
        assert_covey_ok(covey_job_set_input(job, 1, who[mix % 4], y));
        assert_covey_ok(covey_job_run(job, cluster));
        assert_memory_equal(covey_tensor_elements(covey_job_result(job, 0)),
                            ((int32_t[]){-21, 11000}), 8);
    }
    assert_covey_ok(covey_cluster_close(cluster));
    covey_job_free(job);
    covey_tensor_free(x);
    covey_tensor_free(y);
    covey_program_free(program);
    (void)state;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_a_compiled_graph),
        cmocka_unit_test(options_leave_the_result_alone),
        cmocka_unit_test(plain_runs_alone_and_names_an_overflow),
        cmocka_unit_test(statistics_can_follow_the_printed_results),
        cmocka_unit_test(streams_large_tensors_and_counts_their_cost),
        cmocka_unit_test(fraction_bits_set_the_precision),
        cmocka_unit_test(prints_results_of_every_kind),
        cmocka_unit_test(bfloat16_travels_as_float32),
        cmocka_unit_test(one_cluster_serves_every_mix_of_visibilities),
    };
    folder = cv_folder_new();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cv_folder_remove(&folder);
    return failures;
}
