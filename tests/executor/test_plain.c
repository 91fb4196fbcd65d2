/* The plain protocol names the first value that leaves the range. */
#include "tests/support/sim.h"

#define T "tensor<2xf32>"
#define BITS "tensor<2xi1>"
#define MAIN(body) \
    "func.func @main(%x: " T ", %y: " T ") -> " T " {\n" body "\nreturn %r : " T "\n}"

static cv_sim sim;

static cv_status run(const char *program, float x, float y, cv_visibility of_y) {
    return cv_sim_run(&sim, program,
                      (cv_sim_input[]){{1, (float[]){1, x}}, {of_y, (float[]){1, y}}});
}

static float second_result(void) {
    return ((float *)sim.results[0])[1];
}

static int set_up(void **state) {
    (void)state;
    sim = (cv_sim){.options.protocol = "plain"};
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    cv_sim_free(&sim);
    return 0;
}

static void a_product_that_wraps_is_named(void **state) {
    (void)state;
    const char *program =
        MAIN("%s = stablehlo.add %x, %y : " T "\n%r = stablehlo.multiply %s, %y : " T);
    assert_ok(run(program, 3000, 2000, 2));
    assert_true(second_result() == 1e7F);
    assert_int_equal(sim.bytes, 0);
    assert_fails(run(program, 3000, 1e5F, 2), CV_ERR_RANGE,
                 "test.mlir:3:6: multiply: the value 1.03e+10 is out of range");
    assert_contains(cv_message(), "below 2^25 in size; scale the data, or use --ring 128");
    sim.options.ring_bits = 128;
    assert_ok(run(program, 3000, 1e5F, 2));
    assert_true(second_result() == 1.03e10F);
}

static void sums_have_the_whole_range(void **state) {
    (void)state;
    const char *program = MAIN("%r = stablehlo.add %x, %y : " T);
    assert_ok(run(program, 8e12F, 8e12F, CV_SECRET));
    assert_fails(run(program, 9e12F, 9e12F, CV_SECRET), CV_ERR_RANGE, "add: the value 1.8e+13");
    assert_contains(cv_message(), "below 2^44");
}

static void a_matrix_product_is_watched(void **state) {
    (void)state;
    assert_fails(run(MAIN("%d = stablehlo.dot_general %x, %y, contracting_dims = [0] x [0] : (" T
                          ", " T ") -> tensor<f32>\n"
                          "%r = stablehlo.broadcast_in_dim %d, dims = [] : (tensor<f32>) -> " T),
                     0x1p14F, 0x1p14F, 0),
                 CV_ERR_RANGE, "dot_general: the value 2.68435e+08");
}

static void a_division_by_0_counts_only_if_it_is_used(void **state) {
    (void)state;
    assert_fails(
        run(MAIN("%q = stablehlo.divide %x, %y : " T "\n%r = stablehlo.add %q, %x : " T), 5, 0, 2),
        CV_ERR_RANGE, "test.mlir:2:6: divide: the value inf is out of range");
    assert_ok(
        run(MAIN("%q = stablehlo.divide %x, %y : " T "\n%p = stablehlo.multiply %q, %y : " T "\n"
                 "%c = stablehlo.convert %y : (" T ") -> " BITS
                 "\n%r = stablehlo.select %c, %p, %x : " BITS ", " T),
            5, 0, 2));
    assert_true(second_result() == 5);
}

static void the_logarithm_of_0_is_a_mask_but_an_overflow_is_not(void **state) {
    (void)state;
    const char *program = MAIN("%l = stablehlo.log %y : " T "\n%s = stablehlo.add %l, %x : " T
                               "\n%r = stablehlo.exponential %s : " T);
    assert_ok(run(program, 5, 0, CV_SECRET));
    assert_true(second_result() == 0);
    assert_fails(run(program, 500, 1, CV_SECRET), CV_ERR_RANGE, "exponential: the value inf");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_product_that_wraps_is_named),
        TEST(sums_have_the_whole_range),
        TEST(a_matrix_product_is_watched),
        TEST(the_logarithm_of_0_is_a_mask_but_an_overflow_is_not),
        TEST(a_division_by_0_counts_only_if_it_is_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
