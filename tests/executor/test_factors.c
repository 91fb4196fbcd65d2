/* Public factors in matrix products, at the ends of their range and of the secret's. */
#include <math.h>

#include "tests/support/sim.h"

enum { MOST = 1 << 20 };
static double secrets[MOST], factors[MOST];

typedef struct trial {
    size_t rows, depth, columns;
    unsigned ring_bits, fraction_bits;
    bool is_public_left;
    uint64_t rounds, bytes;
} trial;

static const char *program_of(const trial *t) {
    size_t left = t->is_public_left ? t->columns : t->rows;
    size_t right = t->is_public_left ? t->rows : t->columns;
    return cv_sim_text("func.func @main(%%a: tensor<%zux%zuxf64>, %%b: tensor<%zux%zuxf64>) -> "
                       "tensor<%zux%zuxf64> {\n"
                       "%%r = stablehlo.dot_general %%a, %%b, contracting_dims = [1] x [1] : "
                       "(tensor<%zux%zuxf64>, tensor<%zux%zuxf64>) -> tensor<%zux%zuxf64>\n"
                       "return %%r : tensor<%zux%zuxf64>\n}",
                       left, t->depth, right, t->depth, left, right, left, t->depth, right,
                       t->depth, left, right, left, right);
}

/* The error allowed is 8 units, and that of doubles. */
static void check_element(const trial *t, size_t row, size_t column, double got) {
    long double want = 0, size = 0;
    for (size_t k = 0; k < t->depth; k++) {
        long double term =
            (long double)secrets[row * t->depth + k] * factors[column * t->depth + k];
        want += term;
        size += fabsl(term);
    }
    if (!(fabsl(got - want) <= ldexp(8, -(int)t->fraction_bits) + size * 0x1p-44))
        cv_test_fail("[%zu, %zu] is %.17g, not %.17Lg", row, column, got, want);
}

static void check(trial *t) {
    for (size_t i = 0; i < t->rows * t->depth; i++)
        secrets[i] = ldexp(trunc(ldexp(secrets[i], (int)t->fraction_bits)), -(int)t->fraction_bits);
    cv_sim sim = {.options = {.ring_bits = t->ring_bits, .fraction_bits = t->fraction_bits}};
    cv_sim_input inputs[2];
    inputs[t->is_public_left] = (cv_sim_input){CV_SECRET, secrets};
    inputs[!t->is_public_left] = (cv_sim_input){CV_PUBLIC, factors};
    assert_ok(cv_sim_run(&sim, program_of(t), inputs));
    const double *got = sim.results[0];
    for (size_t row = 0; row < t->rows; row++)
        for (size_t column = 0; column < t->columns; column++)
            check_element(
                t, row, column,
                got[t->is_public_left ? column * t->rows + row : row * t->columns + column]);
    t->rounds = sim.rounds;
    t->bytes = sim.bytes;
    cv_sim_free(&sim);
}

static double of_size(double exponent) {
    return cv_test_uniform(-1, 1) * exp2(exponent);
}

/* Each term is as large as the range allows, whether its factor is tiny or huge. */
static void factors_of_every_size_meet_secrets_of_every_size(void **state) {
    (void)state;
    static const unsigned schemes[][2] = {{64, 18}, {64, 8}, {64, 22}, {128, 40}, {128, 8}};
    for (size_t i = 0; i < 4 * CV_COUNT(schemes); i++) {
        trial t = {9, 16, 7, schemes[i / 4][0], schemes[i / 4][1], .is_public_left = i % 2};
        double range = t.ring_bits - 2 - t.fraction_bits;
        for (size_t k = 0; k < t.depth; k++) {
            double size = k == 0 ? range : cv_test_uniform(-6, range);
            for (size_t row = 0; row < t.rows; row++)
                secrets[row * t.depth + k] = of_size(row == 0 ? fmin(size, 0) : size);
            for (size_t column = 0; column < t.columns; column++)
                factors[column * t.depth + k] = of_size(range - 4 - size - 11.0 * (double)column);
        }
        check(&t);
    }
}

static void the_mean_of_a_million_rows_holds_over_the_whole_range(void **state) {
    (void)state;
    static const double sizes[] = {1, 0x1.fffffp43, -0x1.fffffp43};
    for (size_t i = 0; i < CV_COUNT(sizes); i++) {
        trial t = {1, 1000000, 1, 64, .fraction_bits = 18};
        for (size_t k = 0; k < t.depth; k++) {
            secrets[k] = sizes[i] * cv_test_uniform(0.999, 1);
            factors[k] = (float)1e-6;
        }
        check(&t);
        assert_in_range(t.rounds, 2, 3);
    }
}

static trial with_factors_in_steps(double step, double size) {
    trial t = {100, 20, 10, 64, .fraction_bits = 18};
    for (size_t i = 0; i < t.rows * t.depth; i++) {
        secrets[i] = of_size(size);
        factors[i] = step * round(cv_test_uniform(-3, 3));
    }
    factors[0] = step;
    check(&t);
    return t;
}

static void round_factors_cost_less(void **state) {
    (void)state;
    assert_int_equal(with_factors_in_steps(1, 38).bytes, 0);
    trial sixteenths = with_factors_in_steps(0x1p-4, 38);
    assert_in_range(sixteenths.rounds, 1, 2);
    assert_in_range(sixteenths.bytes, 1, 15 * 1000);
    assert_in_range(with_factors_in_steps(0x1p-7, 44).bytes, 15 * 2000, 20 * 2000 + 25 * 1000);
}

static void factors_too_small_to_matter_give_0(void **state) {
    (void)state;
    assert_in_range(with_factors_in_steps(1e-300, 44).rounds, 0, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(factors_of_every_size_meet_secrets_of_every_size),
        cmocka_unit_test(the_mean_of_a_million_rows_holds_over_the_whole_range),
        cmocka_unit_test(round_factors_cost_less),
        cmocka_unit_test(factors_too_small_to_matter_give_0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
