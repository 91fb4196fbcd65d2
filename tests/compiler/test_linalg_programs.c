/* Programs as JAX lowers them, from fixtures/linalg/make.py, on data with a known answer. */
#include <math.h>

#include "tests/support/dense.h"
#include "tests/support/graphs.h"

static cv_sim sim;
static const cv_dense_setting settings[] = {
    {CV_PUBLIC, CV_PUBLIC, 64, 1e-5},  {CV_SECRET, CV_SECRET, 64, 3e-4},
    {CV_SECRET, CV_SECRET, 128, 1e-5}, {0, 1, 64, 3e-4},
    {CV_PUBLIC, CV_SECRET, 64, 3e-4},
};

typedef void check(const cv_dense_setting *setting, const char *program);

static void in_every_setting(check *run, const char *fixture) {
    cv_bytes text = cv_fixture_text(fixture);
    for (size_t i = 0; i < CV_COUNT(settings); i++)
        run(&settings[i], (const char *)text.data);
    cv_bytes_free(&text);
}

static cv_dense result(int number, int matrix, int rows, int columns) {
    return cv_dense_load(sim.results[number], CV_F32, matrix, rows, columns);
}

static void append(cv_dense *batch, cv_dense x) {
    memcpy(&CV_AT(*batch, batch->rows, 0), x.at, (size_t)(x.rows * x.columns) * sizeof(double));
    batch->rows += x.rows;
}

/* A rotation has determinant 1, and its transpose is its inverse. */
static void check_solve(const cv_dense_setting *setting, const char *program) {
    static const cv_dense stretch[] = {{1, 5, {1, 2, 1, 2, 1}}, {1, 5, {-1, 1, 1, 1, 2}}};
    cv_dense a[2], x[2], inputs[] = {{0, 5, {0}}, {0, 2, {0}}};
    for (int i = 0; i < 2; i++) {
        a[i] = cv_dense_dot(cv_dense_orthogonal(5), cv_dense_diagonal(stretch[i]));
        x[i] = cv_dense_random(5, 2);
        append(&inputs[0], a[i]);
        append(&inputs[1], cv_dense_dot(a[i], x[i]));
    }
    cv_dense_run(&sim, setting, program, CV_F32, inputs, 2);
    for (int i = 0; i < 2; i++) {
        assert_dense_near(result(0, i, 5, 2), x[i], setting->tolerance);
        assert_dense_near(cv_dense_dot(a[i], result(1, i, 5, 5)), cv_dense_identity(5),
                          setting->tolerance);
    }
    assert_dense_near(result(2, 0, 1, 2), ((cv_dense){1, 2, {4, -2}}), 2 * setting->tolerance);
}

static void test_solve_inverse_and_determinant_of_a_batch(void **state) {
    (void)state;
    in_every_setting(check_solve, "linalg/solve_cpu");
    in_every_setting(check_solve, "linalg/solve_tpu");
}

/* The diagonal starts with 0, so rows must be swapped. */
static void check_tridiagonal(const cv_dense_setting *setting, const char *program) {
    cv_dense bands = {3, 5, {0, 2, 1, -1, 1, 0, 1, 3, 4, -2, 2, 1, 1, 1, 0}}, a = {5, 5, {0}};
    for (int i = 0; i < 5; i++)
        for (int j = CV_MAX(i - 1, 0); j <= CV_MIN(i + 1, 4); j++)
            CV_AT(a, i, j) = CV_AT(bands, j - i + 1, i);
    cv_dense x = cv_dense_random(5, 2), inputs[] = {bands, cv_dense_dot(a, x)};
    cv_dense_run(&sim, setting, program, CV_F32, inputs, 2);
    assert_dense_near(result(0, 0, 5, 2), x, setting->tolerance);
}

static void test_tridiagonal_solve(void **state) {
    (void)state;
    in_every_setting(check_tridiagonal, "linalg/tridiagonal_cpu");
}

/* The features are not standardised: their Gram matrix reaches 10^5. */
static void fit(const cv_dense_setting *setting, const char *program, int methods) {
    cv_dense units = cv_dense_diagonal((cv_dense){1, 4, {128, 16, 64, 32}});
    cv_dense x = cv_dense_dot(cv_dense_well_posed(40, 4), units), weights = cv_dense_random(4, 1);
    cv_dense_run(&sim, setting, program, CV_F32, (cv_dense[]){x, cv_dense_dot(x, weights)}, 2);
    for (int i = 0; i < methods; i++)
        assert_dense_near(result(i, 0, 4, 1), weights, 10 * setting->tolerance);
}

static void check_regression(const cv_dense_setting *setting, const char *program) {
    fit(setting, program, 3);
}

static void check_lstsq(const cv_dense_setting *setting, const char *program) {
    fit(setting, program, 1);
}

static void test_linear_regression(void **state) {
    (void)state;
    in_every_setting(check_regression, "linalg/regression_cpu");
    in_every_setting(check_regression, "linalg/regression_tpu");
    in_every_setting(check_lstsq, "linalg/lstsq_cpu");
}

/* Along axis j the points are ±2^j from their mean, in patterns that do not correlate. */
static void check_pca(const cv_dense_setting *setting, const char *program) {
    cv_dense axes = cv_dense_orthogonal(4), x = {40, 4, {0}};
    for (int i = 0; i < 40; i++)
        for (int j = 0; j < 4; j++)
            CV_AT(x, i, j) = 3 + ldexp(__builtin_parity((unsigned)(i & (j + 1))) ? -1 : 1, j);
    x = cv_dense_dot(x, axes);
    cv_dense_run(&sim, setting, program, CV_F32, &x, 1);
    assert_dense_near(result(0, 0, 1, 4), ((cv_dense){1, 4, {1, 4, 16, 64}}),
                      16 * setting->tolerance);
    cv_dense cosines = cv_dense_dot(axes, result(1, 0, 4, 4));
    for (int i = 0; i < 16; i++)
        cosines.at[i] = fabs(cosines.at[i]);
    assert_dense_near(cosines, cv_dense_identity(4), setting->tolerance);
}

static void test_principal_components(void **state) {
    (void)state;
    in_every_setting(check_pca, "linalg/pca_cpu");
    in_every_setting(check_pca, "linalg/pca_tpu");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_solve_inverse_and_determinant_of_a_batch),
        cmocka_unit_test(test_tridiagonal_solve),
        cmocka_unit_test(test_linear_regression),
        cmocka_unit_test(test_principal_components),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cv_sim_free(&sim);
    return failures;
}
