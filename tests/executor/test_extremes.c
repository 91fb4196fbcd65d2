/* Infinities, huge masks and NaN among secrets, against the same program in the clear. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "tests/support/sim.h"

enum { KINDS = 9, COUNT = KINDS * KINDS };
#define T "tensor<81xf32>"
#define BITS "tensor<81xi1>"
#define S "tensor<f32>"

static const float kinds[KINDS] = {0, 1.5F, -2, 1e9F, INFINITY, -INFINITY, 1e30F, -FLT_MAX, NAN};

/* %a and %b hold every pair of kinds, and are secret or private if %on is. A NaN in %r becomes 777,
 * since it may not reach a result. */
static const char *program_of(const char *body) {
    return cv_sim_text("func.func @main(%%x: " T ", %%y: " T ", %%on: " BITS ") -> " T " {\n"
                       "%%zero = stablehlo.constant dense<0.0> : " T
                       "\n%%mark = stablehlo.constant dense<777.0> : " T "\n"
                       "%%a = stablehlo.select %%on, %%x, %%zero : " BITS ", " T "\n"
                       "%%b = stablehlo.select %%on, %%y, %%zero : " BITS ", " T "\n%s\n"
                       "%%nan = stablehlo.compare NE, %%r, %%r : (" T ", " T ") -> " BITS "\n"
                       "%%out = stablehlo.select %%nan, %%mark, %%r : " BITS ", " T
                       "\nreturn %%out : " T "\n}",
                       body);
}

static float x[COUNT], y[COUNT];

static const float *run(cv_sim *sim, const char *body, cv_visibility visibility) {
    bool on[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        x[i] = kinds[i % KINDS];
        y[i] = kinds[i / KINDS];
        on[i] = true;
    }
    assert_ok(cv_sim_run(sim, program_of(body),
                         (cv_sim_input[]){{CV_PUBLIC, x}, {CV_PUBLIC, y}, {visibility, on}}));
    return sim->results[0];
}

/* Arithmetic keeps a mask's size only roughly, so any two of one sign count as alike. */
static void check(const char *body, bool (*is_open)(float a, float b)) {
    cv_sim clear = {0}, shared = {0};
    const float *want = run(&clear, body, CV_PUBLIC);
    for (int k = 0; k < 3; k++) {
        shared.options = (cv_job_options){.ring_bits = k == 1 ? 128 : 64,
                                          .protocol = k == 2 && is_open == NULL ? "plain" : NULL};
        const float *got = run(&shared, body, CV_SECRET);
        for (size_t i = 0; i < COUNT; i++) {
            bool are_masks = fabsf(want[i]) > 1e26F && isfinite(got[i]) &&
                             got[i] * copysignf(1, want[i]) > 1e26F &&
                             (isfinite(want[i]) || (isfinite(x[i]) && isfinite(y[i])));
            bool is_close =
                got[i] == want[i] ||
                (isfinite(want[i]) && fabsf(got[i] - want[i]) <= 1e-5F + 1e-6F * fabsf(want[i]));
            if (!is_close && !are_masks && !(is_open != NULL && is_open(x[i], y[i])))
                cv_test_fail("%g and %g give %g, not %g, in\n%s", x[i], y[i], got[i], want[i],
                             body);
        }
    }
    cv_sim_free(&clear);
    cv_sim_free(&shared);
}

static void sums_and_choices_are_as_in_the_clear(void **state) {
    (void)state;
    const char *const ops[] = {"add", "subtract", "maximum", "minimum"};
    const char *const operands[] = {"%a, %b", "%a, %y", "%x, %b", "%a, %mark"};
    for (size_t i = 0; i < CV_COUNT(ops) * CV_COUNT(operands); i++) {
        char body[100];
        (void)snprintf(body, sizeof body, "%%r = stablehlo.%s %s : " T, ops[i % CV_COUNT(ops)],
                       operands[i / CV_COUNT(ops)]);
        check(body, NULL);
    }
    check("%n = stablehlo.negate %a : " T "\n%r = stablehlo.add %n, %b : " T, NULL);
    check("%n = stablehlo.abs %a : " T "\n%r = stablehlo.subtract %b, %n : " T, NULL);
    check("%r = stablehlo.logistic %a : " T, NULL);
}

static void comparisons_are_as_in_the_clear(void **state) {
    (void)state;
    const char *const directions[] = {"EQ", "NE", "LT", "LE", "GT", "GE"};
    for (size_t i = 0; i < CV_COUNT(directions); i++) {
        char body[200];
        (void)snprintf(body, sizeof body,
                       "%%c = stablehlo.compare %s, %%a, %%b : (" T ", " T ") -> " BITS "\n"
                       "%%r = stablehlo.convert %%c : (" BITS ") -> " T,
                       directions[i]);
        check(body, NULL);
    }
    check("%c = stablehlo.is_finite %a : (" T ") -> " BITS "\n%r = stablehlo.convert %c : (" BITS
          ") -> " T,
          NULL);
}

static bool overflows(float a, float b) {
    return (a == 1e9F || b == 1e9F) && fabsf(a) < 1e10F && fabsf(b) < 1e10F;
}

static bool divides_masks_or_by_0(float a, float b) {
    return b == 0 || a == 1e9F || (fabsf(a) > 1e10F && fabsf(b) > 1e10F) ||
           (b == 1e9F && isfinite(a));
}

static void masks_survive_products(void **state) {
    (void)state;
    check("%r = stablehlo.multiply %a, %b : " T, overflows);
    check("%r = stablehlo.multiply %x, %b : " T, overflows);
    check("%r = stablehlo.divide %a, %b : " T, divides_masks_or_by_0);
    check("%k = stablehlo.constant dense<-4.0> : " T "\n%r = stablehlo.divide %a, %k : " T, NULL);
}

#define PAIRS                                                                                  \
    "%u = stablehlo.reshape %a : (" T ") -> tensor<1x81xf32>\n%v = stablehlo.reshape %b : (" T \
    ") -> tensor<1x81xf32>\n"                                                                  \
    "%m = stablehlo.concatenate %u, %v, dim = 0 : (tensor<1x81xf32>, tensor<1x81xf32>) -> "    \
    "tensor<2x81xf32>\n"

static bool has_extreme(float a, float b) {
    return !(fabsf(a) < 1e10F && fabsf(b) < 1e10F);
}

static void reductions_and_loops_carry_them(void **state) {
    (void)state;
    check(PAIRS "%i = stablehlo.constant dense<0.0> : " S
                "\n%r = stablehlo.reduce(%m init: %i) applies stablehlo.add across dimensions = "
                "[0] : (tensor<2x81xf32>, " S ") -> " T,
          NULL);
    check(PAIRS "%i = stablehlo.constant dense<0xFF800000> : " S
                "\n%g = stablehlo.reduce(%m init: %i) applies stablehlo.maximum across dimensions "
                "= [0] : (tensor<2x81xf32>, " S ") -> " T "\n%r = stablehlo.subtract %a, %g : " T,
          NULL);
    check("%first = stablehlo.constant dense<true> : tensor<i1>\n"
          "%w:2 = stablehlo.while(%go = %first, %z = %zero) : tensor<i1>, " T
          "\ncond { stablehlo.return %go : tensor<i1> }\n"
          "do { %stop = stablehlo.not %go : tensor<i1>\nstablehlo.return %stop, %a : tensor<i1>, " T
          " }\n"
          "%r = stablehlo.add %w#1, %b : " T,
          NULL);
}

static void a_matrix_product_with_one_is_nan(void **state) {
    (void)state;
    cv_sim sim = {0};
    const float *got = run(&sim,
                           PAIRS "%k = stablehlo.constant dense<[1.0, -2.0]> : tensor<2xf32>\n"
                                 "%r = stablehlo.dot_general %k, %m, contracting_dims = [0] x [0] "
                                 ": (tensor<2xf32>, tensor<2x81xf32>) -> " T,
                           CV_SECRET);
    for (size_t i = 0; i < COUNT; i++)
        assert_true(got[i] == (has_extreme(x[i], y[i]) ? 777 : (float)((double)x[i] - 2.0 * y[i])));
    cv_sim_free(&sim);
}

#define MASKED(fill, tail)                                                                    \
    "func.func @main(%x: " S ", %on: tensor<i1>) -> " S                                       \
    " {\n%fill = stablehlo.constant dense<" fill "> : " S "\n"                                \
    "%zero = stablehlo.constant dense<0.0> : " S                                              \
    "\n%m = stablehlo.select %on, %zero, %fill : tensor<i1>, " S "\n" tail "\nreturn %r : " S \
    "\n}"

static void a_nan_is_an_error_only_in_a_result(void **state) {
    (void)state;
    cv_sim sim = {0};
    const char *program = MASKED("0x7FC00000", "%r = stablehlo.add %x, %m : " S);
    assert_ok(cv_sim_run(&sim, program,
                         (cv_sim_input[]){{CV_SECRET, &(float){2}}, {CV_SECRET, &(bool){true}}}));
    assert_true(*(float *)sim.results[0] == 2);
    assert_fails(
        cv_sim_run(&sim, program,
                   (cv_sim_input[]){{CV_SECRET, &(float){2}}, {CV_SECRET, &(bool){false}}}),
        CV_ERR_RANGE, "is NaN");
    cv_sim_free(&sim);
}

#define V "tensor<4xf64>"
#define FOUR(body) \
    "func.func @main(%x: " V ", %w: " V ") -> " V " {\n" body "\nreturn %r : " V "\n}"

static const double *run_four(cv_sim *sim, const char *program, const double *secrets,
                              const double *publics) {
    assert_ok(
        cv_sim_run(sim, program, (cv_sim_input[]){{CV_SECRET, secrets}, {CV_PUBLIC, publics}}));
    return sim->results[0];
}

static void public_factors_are_exact_wherever_the_product_fits(void **state) {
    (void)state;
    cv_sim sim = {0};
    const char *product = FOUR("%r = stablehlo.multiply %x, %w : " V);
    const double *got = run_four(&sim, product, (double[]){0x1p20, 1e9, -3, 4},
                                 (double[]){0x1p-20, 0.5, INFINITY, 1});
    assert_memory_equal(got, ((double[]){1, 5e8, -INFINITY, 4}), 4 * sizeof *got);
    got = run_four(&sim, product, (double[]){0, 1, -0x1p-17, -1},
                   (double[]){-0x1p59, -0x1p59, -0x1p59, -0x1p59});
    assert_memory_equal(got, ((double[]){0, -0x1p59, 0x1p42, 0x1p59}), 4 * sizeof *got);
    cv_sim_free(&sim);
}

static void roots_and_logarithms_keep_infinity(void **state) {
    (void)state;
    cv_sim sim = {0};
    const double *got =
        run_four(&sim,
                 FOUR("%s = stablehlo.add %x, %w : " V "\n%q = stablehlo.sqrt %s : " V
                      "\n%r = stablehlo.log %q : " V),
                 (double[]){1, 1, 0, -5}, (double[]){0, INFINITY, 1, INFINITY});
    assert_memory_equal(got, ((double[]){0, INFINITY, 0, INFINITY}), 4 * sizeof *got);
    cv_sim_free(&sim);
}

static void an_infinity_made_in_a_body_is_tracked(void **state) {
    (void)state;
    cv_sim sim = {0};
    const double *got = run_four(
        &sim,
        FOUR(
            "%m = \"stablehlo.map\"(%x) <{dimensions = array<i64: 0>}> ({\n^bb0(%a: tensor<f64>):\n"
            "%z = stablehlo.constant dense<0.0> : tensor<f64>\n%l = stablehlo.log %z : "
            "tensor<f64>\n%b = stablehlo.add %a, %l : tensor<f64>\n"
            "stablehlo.return %b : tensor<f64>\n}) : (" V ") -> " V
            "\n%d = stablehlo.add %m, %m : " V "\n%r = stablehlo.add %d, %d : " V),
        (double[]){1, 2, 3, 4}, (double[]){0, 0, 0, 0});
    assert_true(got[0] == -INFINITY);
    cv_sim_free(&sim);
}

static void a_private_mask_meets_secrets(void **state) {
    (void)state;
    cv_sim sim = {0};
    assert_ok(cv_sim_run(&sim, MASKED("-1.0e30", "%r = stablehlo.add %x, %m : " S),
                         (cv_sim_input[]){{CV_SECRET, &(float){2}}, {1, &(bool){false}}}));
    assert_true(*(float *)sim.results[0] == -1e30F);
    cv_sim_free(&sim);
}

static void values_that_cannot_hold_one_pay_nothing(void **state) {
    (void)state;
    cv_sim sim = {0};
    cv_sim_input inputs[] = {{CV_SECRET, &(float){2}}, {CV_PUBLIC, &(bool){true}}};
    assert_ok(
        cv_sim_run(&sim,
                   MASKED("0x7FC00000", "%s = stablehlo.select %on, %x, %fill : tensor<i1>, " S
                                        "\n%r = stablehlo.add %s, %x : " S),
                   inputs));
    assert_int_equal(sim.bytes, 0);
    assert_ok(cv_sim_run(&sim,
                         MASKED("0xFF800000", "%s = stablehlo.maximum %x, %fill : " S
                                              "\n%r = stablehlo.add %s, %x : " S),
                         inputs));
    assert_true(*(float *)sim.results[0] == 4);
    assert_int_equal(sim.rounds, 5);
    cv_sim_free(&sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_and_choices_are_as_in_the_clear),
        cmocka_unit_test(comparisons_are_as_in_the_clear),
        cmocka_unit_test(masks_survive_products),
        cmocka_unit_test(reductions_and_loops_carry_them),
        cmocka_unit_test(a_matrix_product_with_one_is_nan),
        cmocka_unit_test(a_nan_is_an_error_only_in_a_result),
        cmocka_unit_test(public_factors_are_exact_wherever_the_product_fits),
        cmocka_unit_test(roots_and_logarithms_keep_infinity),
        cmocka_unit_test(an_infinity_made_in_a_body_is_tracked),
        cmocka_unit_test(a_private_mask_meets_secrets),
        cmocka_unit_test(values_that_cannot_hold_one_pay_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
