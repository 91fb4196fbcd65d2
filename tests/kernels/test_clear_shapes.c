/* Ops that make and rearrange tensors, from their StableHLO text. */
#include "tests/support/clear_op.h"

#define CONSTANT(value, type) \
    cv_test_clear_op("\"stablehlo.constant\"() <{value = " value "}>", type, NULL, 0)
#define IOTA(axis, type) \
    cv_test_clear_op("\"stablehlo.iota\"() <{iota_dimension = " #axis " : i64}>", type, NULL, 0)

static cv_tensor *two_by_three(void) {
    return cv_test_numbers(SHAPE(CV_F32, 2, 3), (double[]){1, 2, 3, 4, 5, 6});
}

static void constants_are_whole_repeated_or_empty(void **state) {
    (void)state;
    assert_numbers(CONSTANT("dense<[1, -2, 3]> : tensor<3xi16>", SHAPE(CV_I16, 3)), 1, -2, 3);
    assert_numbers(CONSTANT("dense<1.5> : tensor<2x2xbf16>", SHAPE(CV_BF16, 2, 2)), 1.5, 1.5, 1.5,
                   1.5);
    assert_numbers(CONSTANT("dense<true> : tensor<i1>", SCALAR(CV_I1)), 1);
    cv_assert_numbers(CONSTANT("dense<> : tensor<0xf32>", SHAPE(CV_F32, 0)), NULL, 0);
}

static void iota_counts_along_its_axis(void **state) {
    (void)state;
    for (cv_dtype dtype = CV_I8; dtype < CV_DTYPE_COUNT; dtype++) {
        assert_numbers(IOTA(0, SHAPE(dtype, 2, 3)), 0, 0, 0, 1, 1, 1);
        assert_numbers(IOTA(1, SHAPE(dtype, 2, 3)), 0, 1, 2, 0, 1, 2);
    }
    cv_tensor *line = IOTA(0, SHAPE(CV_U16, 70000));
    for (size_t i = 0; i < 70000; i++)
        assert_int_equal(cv_test_number(line, i), i % 65536);
    cv_assert_numbers(IOTA(1, SHAPE(CV_I64, 0, 1 << 30)), NULL, 0);
}

static void shape_ops_read_their_attributes(void **state) {
    (void)state;
    cv_tensor *x = two_by_three();
    assert_numbers(clear_op("stablehlo.transpose %a, dims = [1, 0]", SHAPE(CV_F32, 3, 2), x), 1, 4,
                   2, 5, 3, 6);
    assert_numbers(clear_op("stablehlo.reshape %a", SHAPE(CV_F32, 6), x), 1, 2, 3, 4, 5, 6);
    assert_numbers(clear_op("stablehlo.slice %a [1:2, 0:3:2]", SHAPE(CV_F32, 1, 2), x), 4, 6);
    assert_numbers(clear_op("\"stablehlo.reverse\"(%a) <{dimensions = array<i64: 0>}>", x->type, x),
                   4, 5, 6, 1, 2, 3);
    x = clear_op("stablehlo.broadcast_in_dim %a, dims = [0, 2]", SHAPE(CV_F32, 2, 2, 3), x);
    assert_numbers(x, 1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6);
}

static void a_private_piece_makes_the_whole_private(void **state) {
    (void)state;
    cv_tensor *own = cv_test_numbers(SHAPE(CV_F32, 2, 1), (double[]){7, 8});
    own->layout.visibility = 2;
    cv_tensor *got =
        clear_op("stablehlo.concatenate %a, %b, dim = 1", SHAPE(CV_F32, 2, 4), two_by_three(), own);
    assert_numbers(got, 1, 2, 3, 7, 4, 5, 6, 8);
    assert_int_equal(got->layout.visibility, 2);
}

static void elementwise_ops_take_views(void **state) {
    (void)state;
    const char *add = "\"stablehlo.add\"(%a, %b)",
               *spread = "stablehlo.broadcast_in_dim %a, dims = []";
    cv_tensor *ten = cv_test_numbers(SCALAR(CV_F32), (double[]){10});
    cv_tensor *x =
        clear_op("stablehlo.transpose %a, dims = [1, 0]", SHAPE(CV_F32, 3, 2), two_by_three());
    cv_tensor *tens = clear_op(spread, x->type, ten),
              *none = clear_op(spread, SHAPE(CV_F32, 0, 2), ten);
    assert_numbers(clear_op(add, x->type, x, tens), 11, 14, 12, 15, 13, 16);
    cv_tensor *twenties = clear_op(add, x->type, tens, tens);
    assert_numbers(twenties, 20, 20, 20, 20, 20, 20);
    assert_true(cv_tensor_is_splat(twenties));
    cv_assert_numbers(clear_op(add, none->type, none, none), NULL, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_are_whole_repeated_or_empty),
        cmocka_unit_test(iota_counts_along_its_axis),
        cmocka_unit_test(shape_ops_read_their_attributes),
        cmocka_unit_test(a_private_piece_makes_the_whole_private),
        cmocka_unit_test(elementwise_ops_take_views),
    };
    return cmocka_run_group_tests(tests, NULL, cv_test_release_tensors);
}
