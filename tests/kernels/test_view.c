#include "kernels/view.h"
#include "tests/support/tensors.h"

#define INTS(...) ((int64_t[]){__VA_ARGS__})
#define VIEW(function, ...) (kept(function(__VA_ARGS__, &latest)))

static const cv_layout shared = {CV_SECRET, 2, 8};
static cv_tensor *latest;

static cv_tensor *kept(cv_status status) {
    assert_ok(status);
    return cv_test_keep(latest);
}

static cv_tensor *two_by_three(void) {
    return cv_test_numbers(SHAPE(CV_I16, 2, 3), (double[]){1, 2, 3, 4, 5, 6});
}

static void assert_same_elements(const cv_tensor *a, const cv_tensor *b) {
    assert_int_equal(cv_type_count(&a->type), cv_type_count(&b->type));
    for (unsigned plane = 0; plane < a->layout.planes; plane++)
        for (size_t i = 0; i < cv_type_count(&a->type); i++)
            assert_memory_equal(cv_test_element(a, plane, i), cv_test_element(b, plane, i),
                                a->layout.element_size);
}

static void views_rearrange_without_copying(void **state) {
    (void)state;
    cv_tensor *x = two_by_three();
    assert_numbers(VIEW(cv_view_transpose, x, INTS(1, 0)), 1, 4, 2, 5, 3, 6);
    assert_numbers(VIEW(cv_view_reverse, x, INTS(1), 1), 3, 2, 1, 6, 5, 4);
    cv_tensor *back = VIEW(cv_view_reverse, x, INTS(1, 0), 2);
    assert_numbers(VIEW(cv_view_slice, back, INTS(0, 0), INTS(2, 3), INTS(1, 2)), 6, 4, 3, 1);
    cv_tensor *row = VIEW(cv_view_slice, x, INTS(1, 1), INTS(2, 3), INTS(INT64_MAX, 1));
    cv_tensor *wide = VIEW(cv_view_broadcast, row, &SHAPE(CV_F64, 2, 2, 2), INTS(2, 1));
    assert_numbers(wide, 5, 5, 6, 6, 5, 5, 6, 6);
    assert_int_equal(wide->type.dtype, CV_I16);
    assert_int_equal(VIEW(cv_view_relabel, x, 2)->layout.visibility, 2);
    assert_int_equal(x->layout.visibility, CV_PUBLIC);
    assert_int_equal(x->storage->references, 8);
}

static void reshape_copies_only_when_it_must(void **state) {
    (void)state;
    cv_tensor *x = cv_test_noise(SHAPE(CV_I32, 4, 6), shared);
    x->is_extended = true;
    cv_tensor *turned = VIEW(cv_view_transpose, x, INTS(1, 0));
    cv_tensor *split = VIEW(cv_view_reshape, turned, &SHAPE(CV_I32, 3, 1, 2, 2, 2));
    cv_tensor *flat = VIEW(cv_view_reshape, turned, &SHAPE(CV_I32, 24));
    assert_ptr_equal(split->storage, x->storage);
    assert_ptr_not_equal(flat->storage, x->storage);
    assert_true(split->is_extended && flat->is_extended);
    assert_ptr_equal(VIEW(cv_view_dense, x), x);
}

static void reshape_keeps_the_order_of_any_view(void **state) {
    const cv_type shapes[] = {SHAPE(CV_I8, 24),      SHAPE(CV_I8, 2, 12),
                              SHAPE(CV_I8, 6, 1, 4), SHAPE(CV_I8, 4, 3, 2),
                              SHAPE(CV_I8, 1, 8, 3), SHAPE(CV_I8, 2, 2, 2, 3)};
    const int64_t orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    for (int trial = 0; trial < 500; trial++) {
        cv_tensor *x = cv_test_noise(SHAPE(CV_I8, 2, trial % 2 ? 3 : 1, 4), shared);
        x = VIEW(cv_view_broadcast, x, &SHAPE(CV_I8, 2, 3, 4), orders[0]);
        x = VIEW(cv_view_reverse, x, orders[cv_test_random() % 6], cv_test_random() % 4);
        x = VIEW(cv_view_transpose, x, orders[cv_test_random() % 6]);
        const cv_type *shape = &shapes[cv_test_random() % CV_COUNT(shapes)];
        cv_tensor *reshaped = VIEW(cv_view_reshape, x, shape);
        assert_true(cv_type_equal(&reshaped->type, shape));
        assert_same_elements(reshaped, x);
        cv_test_release_tensors(state);
    }
}

static void concatenation_joins_any_axis(void **state) {
    (void)state;
    cv_tensor *x = two_by_three(), *back = VIEW(cv_view_reverse, x, INTS(1), 1);
    cv_tensor *pieces[] = {x, back, cv_test_tensor(SHAPE(CV_I16, 2, 0), NULL)};
    x->is_extended = true;
    assert_numbers(VIEW(cv_view_concatenate, pieces, 2, 0), 1, 2, 3, 4, 5, 6, 3, 2, 1, 6, 5, 4);
    assert_numbers(VIEW(cv_view_concatenate, pieces, 3, 1), 1, 2, 3, 3, 2, 1, 4, 5, 6, 6, 5, 4);
    assert_false(latest->is_extended);
}

static void large_copies_cover_every_element(void **state) {
    (void)state;
    cv_tensor *x = cv_test_noise(SHAPE(CV_I64, 301, 301), shared);
    cv_tensor *pieces[] = {x, VIEW(cv_view_transpose, x, INTS(1, 0))};
    cv_tensor *whole = VIEW(cv_view_concatenate, pieces, 2, 1);
    for (int64_t i = 0; i < 2; i++)
        assert_same_elements(
            VIEW(cv_view_slice, whole, INTS(0, 301 * i), INTS(301, 301 * i + 301), INTS(1, 1)),
            pieces[i]);
    assert_same_elements(VIEW(cv_view_dense, pieces[1]), pieces[1]);
    assert_true(cv_tensor_is_dense(latest));
}

static void check_every_view(cv_layout layout, int64_t rows) {
    cv_tensor *x = cv_test_noise(SHAPE(CV_F32, 4, 3), layout);
    x = VIEW(cv_view_slice, x, INTS(4 - rows, 0), INTS(4, 3), INTS(1, 1));
    x = VIEW(cv_view_reverse, x, INTS(0, 1), 2);
    x = VIEW(cv_view_broadcast, x, &SHAPE(CV_F32, rows, 5, 3), INTS(0, 2));
    x = VIEW(cv_view_transpose, x, INTS(2, 0, 1));
    assert_true(cv_tensor_is_dense(VIEW(cv_view_dense, x)));
    x = VIEW(cv_view_reshape, x, &SHAPE(CV_F32, 15, rows));
    x = VIEW(cv_view_concatenate, ((cv_tensor *[]){x, x}), 2, 0);
    assert_true(cv_type_equal(&x->type, &SHAPE(CV_F32, 30, rows)));
    assert_int_equal(x->layout.planes, layout.planes);
}

static void empty_and_absent_tensors_take_every_view(void **state) {
    (void)state;
    check_every_view(shared, 0);
    check_every_view((cv_layout){1, 0, 0}, 0);
    check_every_view((cv_layout){1, 0, 0}, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_rearrange_without_copying),
        cmocka_unit_test(reshape_copies_only_when_it_must),
        cmocka_unit_test(reshape_keeps_the_order_of_any_view),
        cmocka_unit_test(concatenation_joins_any_axis),
        cmocka_unit_test(large_copies_cover_every_element),
        cmocka_unit_test(empty_and_absent_tensors_take_every_view),
    };
    return cmocka_run_group_tests(tests, NULL, cv_test_release_tensors);
}
