#include <float.h>
#include <math.h>

#include "tests/support/clear_op.h"

#define UNARY(name, a) clear_op("\"stablehlo." name "\"(%a)", (a)->type, a)
#define BINARY(name, a, b) clear_op("\"stablehlo." name "\"(%a, %b)", (a)->type, a, b)
#define COMPARE(direction, order, a, b)                                                          \
    clear_op("stablehlo.compare " direction ", %a, %b, " order, SHAPE(CV_I1, (a)->type.dims[0]), \
             a, b)

static cv_tensor *converted(cv_tensor *x, cv_dtype dtype) {
    return clear_op("stablehlo.convert %a", SHAPE(dtype, x->type.dims[0]), x);
}

/* Random bits give subnormals, overflows and NaNs too. */
static void arithmetic_rounds_as_the_type_does(void **state) {
    (void)state;
    enum { COUNT = 70000 };
    static double expected[4][COUNT];
    cv_test_clear_workers(2);
    for (cv_dtype dtype = CV_F32; dtype <= CV_F64; dtype++) {
        cv_tensor *a = cv_test_noise(SHAPE(dtype, COUNT), cv_clear_layout(dtype, CV_PUBLIC));
        cv_tensor *b = cv_test_noise(a->type, cv_clear_layout(dtype, 1));
        for (size_t i = 0; i < COUNT; i++) {
            double x = cv_test_number(a, i), y = cv_test_number(b, i);
            expected[0][i] = dtype == CV_F32 ? (float)x + (float)y : x + y;
            expected[1][i] = dtype == CV_F32 ? (float)x - (float)y : x - y;
            expected[2][i] = dtype == CV_F32 ? (float)x * (float)y : x * y;
            expected[3][i] = dtype == CV_F32 ? (float)x / (float)y : x / y;
        }
        cv_assert_numbers(BINARY("add", a, b), expected[0], COUNT);
        cv_assert_numbers(BINARY("subtract", a, b), expected[1], COUNT);
        cv_assert_numbers(BINARY("multiply", a, b), expected[2], COUNT);
        cv_assert_numbers(BINARY("divide", a, b), expected[3], COUNT);
    }
    cv_test_clear_workers(0);
}

static void halves_round_to_even(void **state) {
    (void)state;
    cv_tensor *a = NUMBERS(CV_F16, 2048, 2050, 65504), *b = NUMBERS(CV_F16, 1, 1, 16);
    assert_numbers(BINARY("add", a, b), 2048, 2052, INFINITY);
    a = NUMBERS(CV_BF16, 1, 0, -1), b = NUMBERS(CV_BF16, 3, 0, 0);
    assert_numbers(BINARY("divide", a, b), 0x1.56p-2, NAN, -INFINITY);
}

static void extremes_propagate_nan_and_order_zeros(void **state) {
    (void)state;
    for (cv_dtype dtype = CV_F16; dtype <= CV_F64; dtype++) {
        cv_tensor *a = NUMBERS(dtype, NAN, 1, 0.0, -0.0, -INFINITY, 3);
        cv_tensor *b = NUMBERS(dtype, 1, NAN, -0.0, 0.0, 2, -3);
        assert_numbers(BINARY("maximum", a, b), NAN, NAN, 0.0, 0.0, 2, 3);
        assert_numbers(BINARY("minimum", a, b), NAN, NAN, -0.0, -0.0, -INFINITY, -3);
        assert_numbers(UNARY("negate", a), NAN, -1, -0.0, 0.0, INFINITY, -3);
        assert_numbers(UNARY("abs", a), NAN, 1, 0.0, 0.0, INFINITY, 3);
    }
}

static void comparisons_are_partial_or_total(void **state) {
    (void)state;
    for (cv_dtype dtype = CV_F16; dtype <= CV_F64; dtype++) {
        cv_tensor *a = NUMBERS(dtype, NAN, INFINITY, -0.0, -2, 2, -INFINITY);
        cv_tensor *b = NUMBERS(dtype, NAN, NAN, 0.0, -1, 1, NAN);
        assert_numbers(COMPARE("EQ", "FLOAT", a, b), 0, 0, 1, 0, 0, 0);
        assert_numbers(COMPARE("NE", "FLOAT", a, b), 1, 1, 0, 1, 1, 1);
        assert_numbers(COMPARE("LT", "FLOAT", a, b), 0, 0, 0, 1, 0, 0);
        assert_numbers(COMPARE("GE", "FLOAT", a, b), 0, 0, 1, 0, 1, 0);
        assert_numbers(COMPARE("EQ", "TOTALORDER", a, b), 1, 0, 0, 0, 0, 0);
        assert_numbers(COMPARE("LT", "TOTALORDER", a, b), 0, 1, 1, 1, 0, 1);
        cv_tensor *negated = UNARY("negate", b);
        assert_numbers(COMPARE("GT", "TOTALORDER", a, negated), 1, 1, 0, 0, 1, 1);
    }
}

static void select_keeps_every_bit(void **state) {
    (void)state;
    cv_tensor *nans = cv_test_tensor(SHAPE(CV_F32, 2), (uint32_t[]){0xff800001, 0x7fc01234});
    cv_tensor *got = clear_op("\"stablehlo.select\"(%a, %b, %c)", nans->type, NUMBERS(CV_I1, 1, 0),
                              nans, NUMBERS(CV_F32, 2, 1));
    assert_memory_equal(got->plane[0], ((uint32_t[]){0xff800001, 0x3f800000}), 8);
}

static void conversions_to_integers_truncate_and_saturate(void **state) {
    (void)state;
    cv_tensor *x = NUMBERS(CV_F64, NAN, -0.0, -0.9, -1.9, 127.9, 300, -129, INFINITY);
    assert_numbers(converted(x, CV_I8), 0, 0, 0, -1, 127, 127, -128, 127);
    assert_numbers(converted(x, CV_U8), 0, 0, 0, 0, 127, 255, 0, 255);
    assert_numbers(converted(x, CV_I1), 1, 0, 1, 1, 1, 1, 1, 1);
    x = NUMBERS(CV_F32, 0x1p63, -0x1p63, -INFINITY, 0x1p64);
    assert_numbers(converted(x, CV_I32), INT32_MAX, INT32_MIN, INT32_MIN, INT32_MAX);
    assert_memory_equal(converted(x, CV_I64)->plane[0],
                        ((int64_t[]){INT64_MAX, INT64_MIN, INT64_MIN, INT64_MAX}), 32);
    assert_memory_equal(converted(x, CV_U64)->plane[0],
                        ((uint64_t[]){(uint64_t)1 << 63, 0, 0, UINT64_MAX}), 32);
}

/* Each is just past a tie that a wider float on the way would round it to. */
static void conversions_round_once(void **state) {
    (void)state;
    const int64_t top = (int64_t)1 << 62;
    cv_tensor *x = cv_test_tensor(SHAPE(CV_I64, 2),
                                  (int64_t[]){top + (top >> 24) + 1, -(top + (top >> 8) + 1)});
    assert_numbers(converted(x, CV_F32), 0x1.000002p62, -0x1.01p62);
    assert_numbers(converted(x, CV_BF16), 0x1p62, -0x1.02p62);
    assert_numbers(converted(NUMBERS(CV_F64, 1 + 0x1p-11 + 0x1p-40), CV_F16), 1 + 0x1p-10);
}

static void functions_are_accurate_over_the_whole_range(void **state) {
    (void)state;
    enum { COUNT = 1000 };
    double values[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        values[i] = cv_test_uniform(-1, 1) * (i % 2 ? 700 : 5);
    cv_tensor *x = cv_test_numbers(SHAPE(CV_F64, COUNT), values);
    cv_tensor *powers = UNARY("exponential", x), *sigmoids = UNARY("logistic", x);
    for (size_t i = 0; i < COUNT; i++) {
        assert_true(fabsl(cv_test_number(powers, i) / expl(values[i]) - 1) < 2 * DBL_EPSILON);
        assert_true(fabsl(cv_test_number(sigmoids, i) * (1 + expl(-values[i])) - 1) <
                    4 * DBL_EPSILON);
    }
    for (cv_dtype dtype = CV_F16; dtype <= CV_F64; dtype++) {
        x = NUMBERS(dtype, -INFINITY, -1024, 0, 1024, INFINITY, NAN);
        assert_numbers(UNARY("exponential", x), 0, 0, 1, INFINITY, INFINITY, NAN);
        assert_numbers(UNARY("logistic", x), 0, 0, 0.5, 1, 1, NAN);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_rounds_as_the_type_does),
        cmocka_unit_test(halves_round_to_even),
        cmocka_unit_test(extremes_propagate_nan_and_order_zeros),
        cmocka_unit_test(comparisons_are_partial_or_total),
        cmocka_unit_test(select_keeps_every_bit),
        cmocka_unit_test(conversions_to_integers_truncate_and_saturate),
        cmocka_unit_test(conversions_round_once),
        cmocka_unit_test(functions_are_accurate_over_the_whole_range),
    };
    return cmocka_run_group_tests(tests, NULL, cv_test_release_tensors);
}
