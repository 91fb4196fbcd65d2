#include "tests/support/dense.h"

#include <math.h>

#include "graph/number.h"

cv_dense cv_dense_random(int rows, int columns) {
    cv_dense x = {rows, columns, {0}};
    for (int i = 0; i < rows * columns; i++)
        x.at[i] = round(cv_test_uniform(-64, 64)) / 64;
    return x;
}

cv_dense cv_dense_well_posed(int rows, int columns) {
    cv_dense x = cv_dense_times(cv_dense_random(rows, columns), 1.0 / 8);
    for (int i = 0; i < rows; i++)
        CV_AT(x, i, i % columns) += cv_test_random() % 2 ? 1 : -1;
    return x;
}

/* A product of plane rotations. */
cv_dense cv_dense_orthogonal(int size) {
    cv_dense x = cv_dense_identity(size);
    for (int p = 0; p < size; p++)
        for (int q = 0; q < p; q++) {
            cv_dense turn = cv_dense_identity(size);
            double angle = cv_test_uniform(-3, 3);
            CV_AT(turn, p, p) = CV_AT(turn, q, q) = cos(angle);
            CV_AT(turn, p, q) = sin(angle);
            CV_AT(turn, q, p) = -sin(angle);
            x = cv_dense_dot(x, turn);
        }
    return x;
}

cv_dense cv_dense_identity(int size) {
    cv_dense ones = {1, size, {0}};
    for (int i = 0; i < size; i++)
        ones.at[i] = 1;
    return cv_dense_diagonal(ones);
}

cv_dense cv_dense_diagonal(cv_dense row) {
    cv_dense x = {row.columns, row.columns, {0}};
    for (int i = 0; i < row.columns; i++)
        CV_AT(x, i, i) = row.at[i];
    return x;
}

cv_dense cv_dense_transpose(cv_dense x) {
    cv_dense turned = {x.columns, x.rows, {0}};
    for (int i = 0; i < x.rows; i++)
        for (int j = 0; j < x.columns; j++)
            CV_AT(turned, j, i) = CV_AT(x, i, j);
    return turned;
}

cv_dense cv_dense_times(cv_dense x, double factor) {
    for (int i = 0; i < x.rows * x.columns; i++)
        x.at[i] *= factor;
    return x;
}

cv_dense cv_dense_dot(cv_dense x, cv_dense y) {
    cv_dense product = {x.rows, y.columns, {0}};
    assert_int_equal(x.columns, y.rows);
    for (int i = 0; i < x.rows; i++)
        for (int j = 0; j < y.columns; j++)
            for (int k = 0; k < x.columns; k++)
                CV_AT(product, i, j) += CV_AT(x, i, k) * CV_AT(y, k, j);
    return product;
}

cv_dense cv_dense_band(cv_dense x, int low, int high) {
    for (int i = 0; i < x.rows; i++)
        for (int j = 0; j < x.columns; j++)
            if (j - i < low || j - i > high)
                CV_AT(x, i, j) = 0;
    return x;
}

cv_dense cv_dense_load(const void *elements, cv_dtype dtype, int number, int rows, int columns) {
    cv_dense x = {rows, columns, {0}};
    size_t count = (size_t)rows * (size_t)columns;
    cv_floats_load(x.at, (const char *)elements + (size_t)number * count * cv_dtype_size(dtype),
                   dtype, count);
    return x;
}

void cv_dense_check(cv_dense got, cv_dense want, double tolerance, const char *what) {
    assert_int_equal(got.rows, want.rows);
    assert_int_equal(got.columns, want.columns);
    for (int i = 0; i < got.rows * got.columns; i++)
        if (!(fabs(got.at[i] - want.at[i]) <= tolerance))
            cv_test_fail("%s: element %d of %d×%d is %.12g, not %.12g ± %g", what, i, got.rows,
                         got.columns, got.at[i], want.at[i], tolerance);
}

void cv_dense_run(cv_sim *sim, const cv_dense_setting *setting, const char *program, cv_dtype dtype,
                  const cv_dense *inputs, size_t count) {
    static double elements[CV_SIM_VALUES][CV_DENSE_ELEMENTS];
    cv_sim_input given[CV_SIM_VALUES];
    for (size_t i = 0; i < count; i++) {
        cv_floats_store(elements[i], dtype, inputs[i].at,
                        (size_t)inputs[i].rows * (size_t)inputs[i].columns);
        given[i] = (cv_sim_input){i == 0 ? setting->first : setting->others, elements[i]};
    }
    sim->options.ring_bits = setting->ring_bits;
    assert_ok(cv_sim_run(sim, program, given));
}
