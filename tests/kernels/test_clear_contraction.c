/* dot_general and reduce, against plain loops. */
#include <math.h>
#include <stdio.h>

#include "compiler/compile.h"
#include "kernels/clear/clear.h"
#include "kernels/contraction.h"
#include "tests/support/clear_op.h"

static const char *const matrix_product =
    "stablehlo.dot_general %a, %b, contracting_dims = [1] x [0]";

/* Whole numbers below `limit`, or with a limit of 0, reals in [-1, 1). */
static cv_tensor *random_numbers(cv_type type, unsigned limit) {
    double *values = test_calloc(cv_type_count(&type) + 1, sizeof *values);
    for (size_t i = 0; i < cv_type_count(&type); i++)
        values[i] = limit > 0 ? (double)(cv_test_random() % limit) : cv_test_uniform(-1, 1);
    cv_tensor *x = cv_test_numbers(type, values);
    test_free(values);
    return x;
}

static cv_tensor *reduce(const char *op, const char *axes, cv_type result, cv_tensor *x,
                         double initial) {
    char text[128];
    (void)snprintf(text, sizeof text,
                   "stablehlo.reduce(%%a init: %%b) applies stablehlo.%s across dimensions = [%s]",
                   op, axes);
    return clear_op(text, result, x, cv_test_numbers(SCALAR(result.dtype), &initial));
}

static void check_matrix_product(int64_t rows, int64_t depth, int64_t columns) {
    cv_tensor *a = random_numbers(SHAPE(CV_F64, rows, depth), 0);
    cv_tensor *b = random_numbers(SHAPE(CV_F64, depth, columns), 0);
    cv_tensor *got = clear_op(matrix_product, SHAPE(CV_F64, rows, columns), a, b);
    const double *x = (const void *)a->plane[0], *y = (const void *)b->plane[0];
    for (int64_t i = 0; i < rows * columns; i++) {
        double sum = 0;
        for (int64_t k = 0; k < depth; k++)
            sum += x[i / columns * depth + k] * y[k * columns + i % columns];
        assert_true(cv_test_number(got, i) == sum);
    }
}

static void float_products_add_their_terms_in_order(void **state) {
    (void)state;
    const int64_t sizes[][3] = {{1, 1, 1}, {569, 30, 1}, {1, 999, 7}, {37, 131, 523},
                                {3, 0, 2}, {0, 3, 2},    {2, 3, 0}};
    for (unsigned workers = 0; workers <= 3; workers += 3) {
        cv_test_clear_workers(workers);
        for (size_t i = 0; i < CV_COUNT(sizes); i++)
            check_matrix_product(sizes[i][0], sizes[i][1], sizes[i][2]);
    }
}

/* out[n, i, j] = sum over p and q of a[q, i, n, p] * b[p, j, q, n] */
static void products_take_any_axes_and_type(void **state) {
    (void)state;
    const char *text = "stablehlo.dot_general %a, %b, batching_dims = [2] x [3], "
                       "contracting_dims = [3, 0] x [0, 2]";
    for (cv_dtype dtype = CV_I1; dtype < CV_DTYPE_COUNT; dtype++) {
        cv_tensor *a = random_numbers(SHAPE(dtype, 2, 5, 2, 3), dtype == CV_I1 ? 2 : 5);
        cv_tensor *b = random_numbers(SHAPE(dtype, 3, 4, 2, 2), dtype == CV_I1 ? 2 : 5);
        cv_tensor *got = clear_op(text, SHAPE(dtype, 2, 5, 4), a, b);
        for (size_t at = 0; at < 40; at++) {
            size_t n = at / 20, i = at / 4 % 5, j = at % 4;
            double sum = 0;
            for (size_t p = 0; p < 3; p++)
                for (size_t q = 0; q < 2; q++)
                    sum += cv_test_number(a, ((q * 5 + i) * 2 + n) * 3 + p) *
                           cv_test_number(b, ((p * 4 + j) * 2 + q) * 2 + n);
            assert_true(cv_test_number(got, at) == (dtype == CV_I1 ? sum > 0 : sum));
        }
    }
}

static void integer_products_wrap(void **state) {
    (void)state;
    cv_tensor *a = cv_test_numbers(SHAPE(CV_I8, 1, 2), (double[]){100, -128});
    cv_tensor *b = cv_test_numbers(SHAPE(CV_I8, 2, 1), (double[]){3, -1});
    assert_numbers(clear_op(matrix_product, SHAPE(CV_I8, 1, 1), a, b), 300 + 128 - 512);
}

static void check_sums(cv_dtype dtype, int64_t outer, int64_t middle, int64_t inner) {
    cv_tensor *x = random_numbers(SHAPE(dtype, outer, middle, inner), 10);
    cv_tensor *got = reduce("add", "2, 0", SHAPE(dtype, middle), x, 1000);
    for (int64_t j = 0; j < middle; j++) {
        double sum = 1000;
        for (int64_t i = 0; i < outer * inner; i++)
            sum += cv_test_number(x, (i / inner * middle + j) * inner + i % inner);
        assert_true(cv_test_number(got, j) == sum);
    }
}

static void sums_apply_the_initial_value_once(void **state) {
    const int64_t sizes[][3] = {{1, 1, 1},       {70001, 1, 1}, {3, 7, 5},
                                {1, 3, 30000},   {257, 128, 1}, {130, 515, 2},
                                {17000, 129, 1}, {0, 300, 2},   {2, 0, 2}};
    cv_test_clear_workers(2);
    for (size_t i = 0; i < CV_COUNT(sizes); i++) {
        check_sums(i % 2 ? CV_F32 : CV_I32, sizes[i][0], sizes[i][1], sizes[i][2]);
        cv_test_release_tensors(state);
    }
}

static void float_sums_are_wide_and_the_same_on_any_threads(void **state) {
    (void)state;
    cv_tensor *x = random_numbers(SHAPE(CV_F64, 200000), 0);
    double sums[3];
    for (unsigned workers = 0; workers < CV_COUNT(sums); workers++) {
        cv_test_clear_workers(workers);
        sums[workers] = cv_test_number(reduce("add", "0", SCALAR(CV_F64), x, 0), 0);
    }
    assert_true(sums[0] == sums[1] && sums[0] == sums[2]);
    x = clear_op("stablehlo.broadcast_in_dim %a, dims = []", SHAPE(CV_BF16, 1 << 17),
                 cv_test_numbers(SCALAR(CV_BF16), (double[]){3}));
    assert_numbers(reduce("add", "0", SCALAR(CV_BF16), x, 0), 3 << 17);
}

static void every_associative_op_folds(void **state) {
    (void)state;
    cv_tensor *x = cv_test_numbers(SHAPE(CV_I8, 2, 3), (double[]){7, -3, 13, 6, 5, 12});
    cv_type pair = SHAPE(CV_I8, 2);
    assert_numbers(reduce("multiply", "1", pair, x, 1), -273 + 256, 360 - 256);
    assert_numbers(reduce("maximum", "1", pair, x, -128), 13, 12);
    assert_numbers(reduce("minimum", "1", pair, x, 2), -3, 2);
    assert_numbers(reduce("and", "1", pair, x, -1), 5, 4);
    assert_numbers(reduce("or", "1", pair, x, 0), -1, 15);
    assert_numbers(reduce("xor", "1", pair, x, 1), -10, 14);
    assert_numbers(reduce("add", "", x->type, x, 1), 8, -2, 14, 7, 6, 13);
    x = cv_test_numbers(SHAPE(CV_F16, 2, 2), (double[]){NAN, -1, 2, -4});
    assert_numbers(reduce("maximum", "0", SHAPE(CV_F16, 2), x, -INFINITY), NAN, -1);
    x = cv_test_numbers(SHAPE(CV_I1, 2, 2), (double[]){1, 1, 0, 0});
    assert_numbers(reduce("add", "1", SHAPE(CV_I1, 2), x, 0), 1, 0);
}

/* The body has the arguments %x and %y, and computes %z. */
static bool is_fold(const char *computed, const char *returned) {
    char text[1024];
    int size =
        snprintf(text, sizeof text,
                 "func.func public @main(%%a: tensor<4xi32>, %%b: tensor<i32>) -> tensor<i32> {\n"
                 "%%r = \"stablehlo.reduce\"(%%a, %%b) <{dimensions = array<i64: 0>}> ({\n"
                 "^bb0(%%x: tensor<i32>, %%y: tensor<i32>):\n"
                 "%%z = stablehlo.%s : tensor<i32>\n"
                 "stablehlo.return %s : tensor<i32>\n"
                 "}) : (tensor<4xi32>, tensor<i32>) -> tensor<i32>\n"
                 "return %%r : tensor<i32>\n}\n",
                 computed, returned);
    cv_graph *graph;
    cv_opcode code;
    assert_ok(cv_compile("reduce.mlir", text, (size_t)size, &graph));
    bool folds = cv_reduce_applies(graph->main->ops[0], &code) && cv_clear_can_fold(code);
    cv_graph_free(graph);
    return folds;
}

static void other_bodies_do_not_fold(void **state) {
    (void)state;
    assert_true(is_fold("add %y, %x", "%z"));
    assert_false(is_fold("add %x, %x", "%z"));
    assert_false(is_fold("add %x, %b", "%z"));
    assert_false(is_fold("add %x, %y", "%x"));
    assert_false(is_fold("subtract %x, %y", "%z"));
    assert_false(is_fold("negate %x", "%z"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_products_add_their_terms_in_order),
        cmocka_unit_test(products_take_any_axes_and_type),
        cmocka_unit_test(integer_products_wrap),
        cmocka_unit_test(sums_apply_the_initial_value_once),
        cmocka_unit_test(float_sums_are_wide_and_the_same_on_any_threads),
        cmocka_unit_test(every_associative_op_folds),
        cmocka_unit_test(other_bodies_do_not_fold),
    };
    return cmocka_run_group_tests(tests, NULL, cv_test_release_tensors);
}
