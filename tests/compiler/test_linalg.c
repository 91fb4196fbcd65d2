/* Each factorisation by its defining equations, in the clear and on secrets of both rings. */
#include <math.h>
#include <stdio.h>

#include "tests/support/dense.h"
#include "tests/support/graphs.h"

enum { ALL = CV_DENSE_ELEMENTS };

static cv_sim sim;
static const cv_dense_setting *setting;

typedef struct text {
    char at[256];
} text;

static text matrix_type(int rows, int columns) {
    text type;
    (void)snprintf(type.at, sizeof type.at, "tensor<%dx%dxf64>", rows, columns);
    return type;
}

/* A program that returns the `count` results of one op on %a, and on %b if there is one. */
static const char *program_of(const char *op, const char *attributes, const char *a, const char *b,
                              const char *results, int count) {
    const char *comma = b[0] != '\0' ? ", " : "";
    return cv_sim_text("func.func @main(%%a: %s%s%s) -> (%s) {\n"
                       "  %%r:%d = \"stablehlo.%s\"(%%a%s) {%s} : (%s%s%s) -> (%s)\n"
                       "  return %.*s : %s\n}\n",
                       a, b[0] != '\0' ? ", %b: " : "", b, results, count, op,
                       b[0] != '\0' ? ", %b" : "", attributes, a, comma, b, results, 6 * count - 2,
                       "%r#0, %r#1, %r#2, %r#3, %r#4", results);
}

static void call(const char *attributes, cv_dense a, const char *results, int count) {
    text copy;
    (void)snprintf(copy.at, sizeof copy.at, "%s", results);
    const char *program = program_of("custom_call", attributes, matrix_type(a.rows, a.columns).at,
                                     "", copy.at, count);
    cv_dense_run(&sim, setting, program, CV_F64, &a, 1);
}

static cv_dense result(int number, int rows, int columns) {
    return cv_dense_load(sim.results[number], CV_F64, 0, rows, columns);
}

static cv_dense gram(cv_dense x) {
    return cv_dense_dot(cv_dense_transpose(x), x);
}

static cv_dense cholesky(cv_dense a, bool is_lower) {
    text type = matrix_type(a.rows, a.rows);
    const char *program = program_of("cholesky", is_lower ? "lower = true" : "lower = false",
                                     type.at, "", type.at, 1);
    cv_dense_run(&sim, setting, program, CV_F64, &a, 1);
    return result(0, a.rows, a.rows);
}

static void test_cholesky_reads_one_triangle_of_any_size(void **state) {
    setting = *state;
    for (int i = 0; i < 4; i++) {
        double root = (double[]){1, 0x1p-3, 1e3, 1e5}[i];
        cv_dense u = cv_dense_band(cv_dense_well_posed(2 * i + 1, 2 * i + 1), 0, ALL);
        for (int k = 0; k < u.rows; k++)
            CV_AT(u, k, k) = fabs(CV_AT(u, k, k));
        u = cv_dense_times(u, root);
        cv_dense upper = cv_dense_band(gram(u), 0, ALL);
        double tolerance = setting->tolerance * fmax(root, 1);
        assert_dense_near(cholesky(upper, false), u, tolerance);
        assert_dense_near(cholesky(cv_dense_transpose(upper), true), cv_dense_transpose(u),
                          tolerance);
    }
}

static void test_cholesky_of_an_indefinite_matrix_is_nan_in_the_clear(void **state) {
    setting = *state;
    assert_true(isnan(cholesky((cv_dense){2, 2, {1, 2, 2, 1}}, true).at[0]));
}

static void check_triangular_solve(int flags, double size) {
    bool is_left = flags & 1, is_lower = flags & 2, is_transposed = flags & 4, is_unit = flags & 8;
    cv_dense given = cv_dense_times(cv_dense_well_posed(4, 4), is_unit ? 1 : size);
    cv_dense a = cv_dense_band(given, is_lower ? -ALL : 0, is_lower ? 0 : ALL);
    for (int k = 0; k < 4 && is_unit; k++)
        CV_AT(a, k, k) = 1;
    a = is_transposed ? cv_dense_transpose(a) : a;
    cv_dense x = is_left ? cv_dense_random(4, 3) : cv_dense_random(3, 4);
    text attributes, type = matrix_type(x.rows, x.columns);
    (void)snprintf(attributes.at, sizeof attributes.at,
                   "left_side = %s, lower = %s, unit_diagonal = %s, "
                   "transpose_a = #stablehlo<transpose %sTRANSPOSE>",
                   is_left ? "true" : "false", is_lower ? "true" : "false",
                   is_unit ? "true" : "false", is_transposed ? "" : "NO_");
    cv_dense inputs[] = {given, is_left ? cv_dense_dot(a, x) : cv_dense_dot(x, a)};
    const char *program =
        program_of("triangular_solve", attributes.at, "tensor<4x4xf64>", type.at, type.at, 1);
    cv_dense_run(&sim, setting, program, CV_F64, inputs, 2);
    assert_dense_near(result(0, x.rows, x.columns), x, setting->tolerance);
}

static void test_triangular_solve_in_every_form(void **state) {
    setting = *state;
    for (int flags = 0; flags < 16; flags++)
        check_triangular_solve(flags, (double[]){1, 1e6, 1e10}[flags % 3]);
}

static uint64_t rounds_of_substitution(int n) {
    text a = matrix_type(n, n), b = matrix_type(n, 1);
    const char *program = program_of(
        "triangular_solve", "left_side = true, transpose_a = #stablehlo<transpose NO_TRANSPOSE>",
        a.at, b.at, b.at, 1);
    cv_dense inputs[] = {cv_dense_well_posed(n, n), cv_dense_random(n, 1)};
    cv_dense_run(&sim, setting, program, CV_F64, inputs, 2);
    return sim.rounds;
}

static void test_a_row_of_a_triangular_solve_costs_four_products(void **state) {
    setting = *state;
    uint64_t fewer = rounds_of_substitution(4);
    assert_in_range(rounds_of_substitution(14) - fewer, 10, 10 * 4 * 2);
}

static void check_lu(cv_dense a, double size) {
    int m = a.rows, n = a.columns, k = CV_MIN(m, n);
    call("call_target_name = \"LuDecomposition\"", a,
         cv_sim_text("%s, tensor<%dxi32>, tensor<%dxi32>", matrix_type(m, n).at, k, m), 3);
    const int32_t *pivots = sim.results[1], *permutation = sim.results[2];
    cv_dense factors = result(0, m, n), u = cv_dense_band(factors, 0, ALL);
    cv_dense l = cv_dense_identity(m), moved = a;
    int order[] = {0, 1, 2, 3, 4, 5, 6, 7};
    for (int j = 0; j < k; j++) {
        assert_in_range(pivots[j], j, m - 1);
        int displaced = order[j];
        order[j] = order[pivots[j]];
        order[pivots[j]] = displaced;
        for (int i = j + 1; i < m; i++) {
            CV_AT(l, i, j) = CV_AT(factors, i, j);
            assert_true(fabs(CV_AT(l, i, j)) <= 1 + setting->tolerance);
        }
    }
    for (int i = 0; i < m; i++) {
        assert_int_equal(permutation[i], order[i]);
        memcpy(&CV_AT(moved, i, 0), &CV_AT(a, order[i], 0), (size_t)n * sizeof(double));
    }
    assert_dense_near(cv_dense_dot(l, u), moved, 2 * size * setting->tolerance);
}

static void test_lu_pivots_as_lapack_does(void **state) {
    setting = *state;
    check_lu(cv_dense_random(1, 1), 1);
    check_lu(cv_dense_random(6, 3), 1);
    check_lu(cv_dense_random(3, 6), 1);
    check_lu(cv_dense_times(cv_dense_random(7, 7), 1e10), 1e10);
    check_lu((cv_dense){3, 3, {0, 1, 2, 0, 2, 4, 0, -4, 1}}, 1);
    check_lu((cv_dense){3, 3, {0, 1, 0, 0, -1, 1, 2, 0, 0}}, 1);
    assert_memory_equal(sim.results[1], ((int32_t[]){2, 1, 2}), 3 * sizeof(int32_t));
}

static void check_qr(cv_dense a, double size) {
    int m = a.rows, n = a.columns, k = CV_MIN(m, n);
    call("call_target_name = \"lapack_dgeqrf_ffi\"", a,
         cv_sim_text("%s, tensor<%dxf64>", matrix_type(m, n).at, k), 2);
    cv_dense inputs[] = {{m, m, {0}}, result(1, 1, k)}, factors = result(0, m, n);
    for (int i = 0; i < m; i++)
        memcpy(&CV_AT(inputs[0], i, 0), &CV_AT(factors, i, 0), (size_t)k * sizeof(double));
    inputs[0] = cv_dense_band(inputs[0], -ALL, -1);
    text square = matrix_type(m, m), taus;
    (void)snprintf(taus.at, sizeof taus.at, "tensor<%dxf64>", k);
    const char *program = program_of("custom_call", "call_target_name = \"lapack_dorgqr_ffi\"",
                                     square.at, taus.at, square.at, 1);
    cv_dense_run(&sim, setting, program, CV_F64, inputs, 2);
    cv_dense q = result(0, m, m);
    assert_dense_near(gram(q), cv_dense_identity(m), 2 * setting->tolerance);
    assert_dense_near(cv_dense_dot(q, cv_dense_band(factors, 0, ALL)), a,
                      4 * size * setting->tolerance);
}

static void test_qr_is_orthogonal_at_any_rank(void **state) {
    setting = *state;
    check_qr(cv_dense_random(1, 1), 1);
    check_qr(cv_dense_random(3, 5), 1);
    check_qr(cv_dense_times(cv_dense_random(7, 4), 1e9), 1e9);
    check_qr(cv_dense_dot(cv_dense_random(5, 2), cv_dense_random(2, 5)), 2);
    check_qr((cv_dense){3, 2, {0}}, 1);
}

static void test_qr_has_the_signs_of_lapack(void **state) {
    setting = *state;
    call("call_target_name = \"Qr\"", (cv_dense){2, 2, {3, 1, 4, 2}},
         "tensor<2x2xf64>, tensor<2xf64>", 2);
    assert_dense_near(result(0, 2, 2), ((cv_dense){2, 2, {-5, -2.2, 0.5, 0.4}}),
                      setting->tolerance);
    assert_dense_near(result(1, 1, 2), ((cv_dense){1, 2, {1.6, 0}}), setting->tolerance);
}

static void check_eigen(cv_dense values, double size) {
    int n = values.columns;
    cv_dense q = cv_dense_orthogonal(n);
    cv_dense a = cv_dense_dot(q, cv_dense_dot(cv_dense_diagonal(values), cv_dense_transpose(q)));
    call(n % 2 ? "call_target_name = \"Eigh\", backend_config = \"0,1,100,1e-6\""
               : "call_target_name = \"Eigh\", backend_config = \"1,1,100,1e-6\"",
         cv_dense_band(a, n % 2 ? 0 : -ALL, n % 2 ? ALL : 0),
         cv_sim_text("%s, tensor<%dxf64>", matrix_type(n, n).at, n), 2);
    cv_dense v = result(0, n, n);
    assert_dense_near(result(1, 1, n), values, size * setting->tolerance);
    assert_dense_near(gram(v), cv_dense_identity(n), setting->tolerance);
    assert_dense_near(cv_dense_dot(a, v), cv_dense_dot(v, cv_dense_diagonal(values)),
                      size * setting->tolerance);
}

static void test_eigenvalues_ascend_however_they_are_spread(void **state) {
    setting = *state;
    check_eigen((cv_dense){1, 1, {-3}}, 3);
    check_eigen((cv_dense){1, 2, {0, 0}}, 1);
    check_eigen((cv_dense){1, 5, {-1, -1, 0, 1, 1}}, 1);
    check_eigen((cv_dense){1, 4, {1, 1e3, 1e6, 1e9}}, 1e9);
}

static void check_svd(int m, int n, cv_dense values, bool is_full) {
    int k = values.columns, left = is_full ? m : k, right = is_full ? n : k;
    cv_dense a = {m, n, {0}}, middle = {left, right, {0}};
    for (int i = 0; i < k; i++)
        CV_AT(a, i, i) = CV_AT(middle, i, i) = values.at[i];
    a = cv_dense_dot(cv_dense_orthogonal(m), cv_dense_dot(a, cv_dense_orthogonal(n)));
    call("call_target_name = \"lapack_dgesdd_ffi\"", a,
         cv_sim_text("%s, tensor<%dxf64>, %s, %s, tensor<i32>", matrix_type(m, n).at, k,
                     matrix_type(m, left).at, matrix_type(right, n).at),
         5);
    cv_dense u = result(2, m, left), vt = result(3, right, n);
    double tolerance = 4 * setting->tolerance;
    assert_dense_near(result(1, 1, k), values, values.at[0] * tolerance);
    assert_dense_near(gram(u), cv_dense_identity(left), tolerance);
    assert_dense_near(gram(cv_dense_transpose(vt)), cv_dense_identity(right), tolerance);
    assert_dense_near(cv_dense_dot(u, cv_dense_dot(middle, vt)), a, values.at[0] * tolerance);
}

static void test_svd_of_any_shape_and_rank(void **state) {
    setting = *state;
    check_svd(5, 3, (cv_dense){1, 3, {2, 1, 0}}, true);
    check_svd(2, 4, (cv_dense){1, 2, {1e6, 1e4}}, false);
    check_svd(3, 1, (cv_dense){1, 1, {1}}, false);
}

static void test_empty_matrices_have_empty_factors(void **state) {
    setting = *state;
    call("call_target_name = \"lapack_dgetrf_ffi\"", (cv_dense){0, 3, {0}},
         "tensor<0x3xf64>, tensor<0xi32>, tensor<i32>", 3);
    assert_int_equal(*(int32_t *)sim.results[2], 0);
}

static void test_calls_that_do_not_fit_are_refused(void **state) {
    (void)state;
    static const char square[] = "tensor<2x2xf32>", wide[] = "tensor<2x3xf32>";
    static const char form[] = "left_side = true, transpose_a = #stablehlo<transpose ADJOINT>";
    static const char *const calls[][6] = {
        {"cholesky", "", wide, "", wide, "square"},
        {"cholesky", "", square, "", wide, "wrong shape"},
        {"cholesky", "", square, square, square, "expected 1 operands"},
        {"cholesky", "", "tensor<2xf32>", "", square, "at least 2 dimensions"},
        {"cholesky", "", "tensor<2x2xi32>", "", square, "floats"},
        {"triangular_solve", "", square, square, square, "transpose_a"},
        {"triangular_solve", form, square, "tensor<1x2xf32>", square, "does not fit the matrix"},
        {"triangular_solve", form, square, "tensor<3x2x2xf32>", square, "batch"},
        {"custom_call", "call_target_name = \"lapack_sorgqr_ffi\"", square, "tensor<3xf32>", square,
         "reflections"},
    };
    for (size_t i = 0; i < CV_COUNT(calls); i++)
        cv_expect_refusal(
            program_of(calls[i][0], calls[i][1], calls[i][2], calls[i][3], calls[i][4], 1),
            CV_ERR_INPUT, calls[i][5]);
    cv_expect_refusal(
        program_of("custom_call", "call_target_name = \"lapack_sgeev_ffi\"", square, "", square, 1),
        CV_ERR_UNSUPPORTED, "lapack_sgeev_ffi");
}

static void test_the_graph_does_not_grow_with_the_matrix(void **state) {
    (void)state;
    size_t ops[2];
    for (int i = 0; i < 2; i++) {
        text type = matrix_type(4 << 8 * i, 4 << 8 * i);
        cv_graph *graph = cv_graph_of(program_of("cholesky", "", type.at, "", type.at, 1));
        ops[i] = graph->ops_made;
        cv_graph_free(graph);
    }
    assert_int_equal(ops[0], ops[1]);
}

static cv_dense_setting clear = {CV_PUBLIC, CV_PUBLIC, 64, 1e-12}, owned = {1, 1, 128, 1e-10},
                        narrow = {CV_SECRET, CV_SECRET, 64, 1e-4},
                        wide = {CV_SECRET, CV_SECRET, 128, 1e-9};

#define EVERYWHERE(test)                                                              \
    cmocka_unit_test_prestate(test, &clear), cmocka_unit_test_prestate(test, &owned), \
        cmocka_unit_test_prestate(test, &narrow), cmocka_unit_test_prestate(test, &wide)

int main(void) {
    const struct CMUnitTest tests[] = {
        EVERYWHERE(test_cholesky_reads_one_triangle_of_any_size),
        EVERYWHERE(test_triangular_solve_in_every_form),
        EVERYWHERE(test_lu_pivots_as_lapack_does),
        EVERYWHERE(test_qr_is_orthogonal_at_any_rank),
        EVERYWHERE(test_qr_has_the_signs_of_lapack),
        EVERYWHERE(test_eigenvalues_ascend_however_they_are_spread),
        EVERYWHERE(test_svd_of_any_shape_and_rank),
        EVERYWHERE(test_empty_matrices_have_empty_factors),
        cmocka_unit_test_prestate(test_cholesky_of_an_indefinite_matrix_is_nan_in_the_clear,
                                  &clear),
        cmocka_unit_test_prestate(test_a_row_of_a_triangular_solve_costs_four_products, &narrow),
        cmocka_unit_test(test_calls_that_do_not_fit_are_refused),
        cmocka_unit_test(test_the_graph_does_not_grow_with_the_matrix),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cv_sim_free(&sim);
    return failures;
}
