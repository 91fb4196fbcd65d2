/* JAX's signbit becomes a comparison, and nothing that only looks like it does. */
#include <math.h>

#include "tests/support/sim.h"

#define F "tensor<4xf32>"
#define I "tensor<4xi32>"
#define B "tensor<4xi1>"

static cv_status run(cv_sim *sim, int shift, int other, cv_visibility visibility, const float *x) {
    const char *program = cv_sim_text("func.func @main(%%x: " F ") -> " B " {\n"
                                      "%%b = stablehlo.bitcast_convert %%x : (" F ") -> " I "\n"
                                      "%%n = stablehlo.constant dense<%d> : " I "\n"
                                      "%%z = stablehlo.constant dense<%d> : " I "\n"
                                      "%%s = stablehlo.shift_right_arithmetic %%b, %%n : " I "\n"
                                      "%%r = stablehlo.compare NE, %%s, %%z : (" I ", " I ") -> " B
                                      "\nreturn %%r : " B "\n}",
                                      shift, other);
    return cv_sim_run(sim, program, &(cv_sim_input){visibility, x});
}

static void sign_bit_runs_on_secrets_and_is_exact_in_the_clear(void **state) {
    (void)state;
    cv_sim sim = {0};
    assert_ok(run(&sim, 31, 0, CV_SECRET, (float[]){-3, 0, 0.5f, -0.25f}));
    assert_memory_equal(sim.results[0], ((uint8_t[]){1, 0, 0, 1}), 4);
    assert_ok(run(&sim, 31, 0, CV_PUBLIC, (float[]){-0.0f, 0, NAN, -NAN}));
    assert_memory_equal(sim.results[0], ((uint8_t[]){1, 0, 0, 1}), 4);
    cv_sim_free(&sim);
}

static void other_bits_are_left_alone(void **state) {
    (void)state;
    const float x[] = {-3, 0, 0.5f, 2};
    cv_sim sim = {0};
    assert_ok(run(&sim, 30, 0, CV_PUBLIC, x));
    assert_memory_equal(sim.results[0], ((uint8_t[]){1, 0, 0, 1}), 4);
    assert_ok(run(&sim, 31, -1, CV_PUBLIC, x));
    assert_memory_equal(sim.results[0], ((uint8_t[]){0, 1, 1, 1}), 4);
    cv_sim_free(&sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sign_bit_runs_on_secrets_and_is_exact_in_the_clear),
        cmocka_unit_test(other_bits_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
