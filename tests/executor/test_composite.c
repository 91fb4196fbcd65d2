/* The kernels of kernels/composite/ against long double, over their whole ranges. */
#include <math.h>

#include "tests/support/sim.h"

enum { ROWS = 61, COLUMNS = 9, COUNT = ROWS * COLUMNS };

#define T "tensor<61x9xf64>"
#define R "tensor<61xf64>"
#define MAIN(body)                                                                                \
    "func.func @main(%x: " T ", %y: " R ") -> " T " {\n"                                          \
    "%b = stablehlo.broadcast_in_dim %y, dims = [0] : (" R ") -> " T "\n" body "\nreturn %z : " T \
    " }"
#define APPLY(op) MAIN("%z = stablehlo." op " : " T)
#define AFTER(join, op) \
    MAIN("%s = stablehlo." join " %x, %b : " T "\n%z = stablehlo." op " %s : " T)

static const cv_job_options schemes[] = {
    {.ring_bits = 64, .fraction_bits = 18}, {.ring_bits = 64, .fraction_bits = 22},
    {.ring_bits = 64, .fraction_bits = 9},  {.ring_bits = 128, .fraction_bits = 42},
    {.ring_bits = 128, .fraction_bits = 9},
};

typedef struct trial {
    cv_job_options options;
    double x[COUNT], y[ROWS];
    long double wanted[COUNT];
} trial;

static double on_grid(const trial *run, double value) {
    int bits = (int)run->options.fraction_bits;
    return ldexp(round(ldexp(value, bits)), -bits);
}

/* Of any size from one unit to 2^most, and either sign. */
static double any_size(const trial *run, double most) {
    double size = exp2(cv_test_uniform(-(double)run->options.fraction_bits, most));
    return on_grid(run, cv_test_random() % 2 ? size : -size);
}

static void expect_within(const trial *run, const char *program, cv_visibility of_y, double units) {
    cv_sim sim = {.options = run->options};
    assert_ok(cv_sim_run(&sim, program, (cv_sim_input[]){{CV_SECRET, run->x}, {of_y, run->y}}));
    for (size_t i = 0; i < COUNT; i++) {
        long double got = ((const double *)sim.results[0])[i], want = run->wanted[i];
        if (!(ldexpl(fabsl(got - want), (int)run->options.fraction_bits) <=
              units * fmaxl(1, fabsl(want))))
            cv_test_fail("ring %u, %u bits: %.17g and %.17g give %.17Lg, not %.17Lg",
                         run->options.ring_bits, run->options.fraction_bits, run->x[i],
                         run->y[i / COLUMNS], got, want);
    }
    cv_sim_free(&sim);
}

static double range_of(const trial *run) {
    return run->options.ring_bits - 2.01 - run->options.fraction_bits;
}

static void a_repeated_divisor_loses_no_range_or_digits(void **state) {
    (void)state;
    for (size_t s = 0; s < CV_COUNT(schemes); s++) {
        trial run = {.options = schemes[s]};
        double unit = ldexp(1, -(int)run.options.fraction_bits), range = range_of(&run);
        for (size_t row = 0; row < ROWS; row++)
            run.y[row] = row == 0   ? 0
                         : row == 1 ? on_grid(&run, exp2(range))
                                    : any_size(&run, range);
        for (size_t i = 0; i < COUNT; i++) {
            double y = i < COLUMNS ? unit : run.y[i / COLUMNS];
            run.x[i] = any_size(&run, fmin(range, range - 2 + log2(fabs(y))));
            run.wanted[i] = (long double)run.x[i] / y;
        }
        expect_within(&run, APPLY("divide %x, %b"), s % 2 ? 1 : CV_SECRET, 1);
    }
}

static void small_quotients_that_fit_are_exact(void **state) {
    (void)state;
    trial run = {.options = schemes[0]};
    for (size_t i = 0; i < COUNT; i++) {
        if (i % COLUMNS == 0)
            run.y[i / COLUMNS] = round(exp2(cv_test_uniform(0, 28)));
        run.wanted[i] = on_grid(&run, cv_test_uniform(-32, 32));
        run.x[i] = (double)run.wanted[i] * run.y[i / COLUMNS];
    }
    expect_within(&run, APPLY("divide %x, %b"), CV_SECRET, 0);
}

static void activations_hold_for_any_size(void **state) {
    (void)state;
    for (size_t s = 0; s < CV_COUNT(schemes); s++) {
        trial run = {.options = schemes[s]};
        for (size_t i = 0; i < COUNT; i++) {
            long double x = run.x[i] =
                i % 4 == 0 ? any_size(&run, range_of(&run)) : on_grid(&run, cv_test_uniform(-9, 9));
            run.wanted[i] = x * erfcl(-x / sqrtl(2)) / 2;
        }
        expect_within(&run, APPLY("gelu_erf %x"), CV_PUBLIC, 3);
        for (size_t i = 0; i < COUNT; i++) {
            long double x = run.x[i];
            run.wanted[i] = x * (1 + tanhl(sqrtl(2 / acosl(-1)) * (x + 0.044715L * x * x * x))) / 2;
        }
        expect_within(&run, APPLY("gelu_tanh %x"), CV_PUBLIC, 3);
    }
}

/* Taking a NaN away gives the lowest word, which the kernels read as −∞. */
static void activations_keep_a_nan_of_either_sign(void **state) {
    (void)state;
    static const char *const programs[] = {AFTER("add", "gelu_erf"), AFTER("subtract", "gelu_erf"),
                                           AFTER("add", "gelu_tanh"),
                                           AFTER("subtract", "gelu_tanh")};
    static const double x[COUNT], y[ROWS] = {NAN};
    for (size_t i = 0; i < CV_COUNT(programs); i++) {
        cv_sim sim = {0};
        assert_fails(
            cv_sim_run(&sim, programs[i], (cv_sim_input[]){{CV_SECRET, x}, {CV_PUBLIC, y}}),
            CV_ERR_RANGE, "is NaN");
        cv_sim_free(&sim);
    }
}

static void a_norm_holds_to_the_range_of_squares(void **state) {
    (void)state;
    for (size_t s = 0; s < CV_COUNT(schemes); s++) {
        trial run = {.options = schemes[s]};
        for (size_t i = 0; i < COUNT; i++) {
            if (i % COLUMNS == 0)
                run.y[i / COLUMNS] =
                    fabs(any_size(&run, range_of(&run) - 1 - run.options.fraction_bits));
            long double root = sqrtl(run.y[i / COLUMNS]);
            run.x[i] = on_grid(&run, (double)root * any_size(&run, 7.9));
            run.wanted[i] = run.x[i] / root;
        }
        expect_within(&run, APPLY("norm_divide %x, %b"), CV_SECRET, 3);
    }
}

/* A client may write these ops itself. What the parties send must not depend on the values. */
static void operands_outside_a_domain_change_no_message(void **state) {
    (void)state;
    static const char *const programs[] = {APPLY("norm_divide %x, %b"), APPLY("norm_divide %b, %x"),
                                           APPLY("gelu_erf %x")};
    trial tame = {.options = schemes[0]}, wild = tame;
    for (size_t i = 0; i < COUNT; i++) {
        wild.x[i] = any_size(&wild, 43);
        wild.y[i / COLUMNS] = any_size(&wild, 43);
    }
    cv_fate kept = CV_FATE_SHARE;
    for (size_t i = 0; i < CV_COUNT(programs); i++) {
        cv_sim_stored stored[2] = {0};
        cv_sim first = {.fates = &kept, .store = &stored[0]},
               second = {.fates = &kept, .store = &stored[1]};
        assert_ok(
            cv_sim_run(&first, programs[i], (cv_sim_input[]){{CV_SECRET, tame.x}, {0, tame.y}}));
        assert_ok(
            cv_sim_run(&second, programs[i], (cv_sim_input[]){{CV_SECRET, wild.x}, {0, wild.y}}));
        assert_int_equal(first.bytes, second.bytes);
        assert_int_equal(first.rounds, second.rounds);
        cv_sim_stored_free(&stored[0]);
        cv_sim_stored_free(&stored[1]);
        cv_sim_free(&first);
        cv_sim_free(&second);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_repeated_divisor_loses_no_range_or_digits),
        cmocka_unit_test(small_quotients_that_fit_are_exact),
        cmocka_unit_test(activations_hold_for_any_size),
        cmocka_unit_test(activations_keep_a_nan_of_either_sign),
        cmocka_unit_test(a_norm_holds_to_the_range_of_squares),
        cmocka_unit_test(operands_outside_a_domain_change_no_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
