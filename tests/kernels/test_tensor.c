#include "tests/support/tensors.h"

static cv_tensor *alias_of(const cv_tensor *x) {
    cv_tensor *alias;
    assert_ok(cv_tensor_alias(x, &alias));
    return cv_test_keep(alias);
}

static void planes_follow_each_other(void **state) {
    (void)state;
    cv_tensor *x = cv_test_noise(SHAPE(CV_F32, 3, 5), (cv_layout){CV_SECRET, 2, 16});
    assert_int_equal(x->plane[1] - x->plane[0], 15 * 16);
    assert_int_equal(x->storage->size, 2 * 15 * 16);
    assert_true(cv_tensor_is_dense(x));
    assert_false(cv_tensor_is_splat(x));
    assert_false(x->is_extended);
}

static void storage_lasts_as_long_as_any_alias(void **state) {
    (void)state;
    cv_tensor *x;
    assert_ok(cv_tensor_new(&SHAPE(CV_U8, 2), cv_clear_layout(CV_U8, 1), &x));
    memcpy(x->plane[0], (uint8_t[]){7, 9}, 2);
    cv_tensor *alias = alias_of(x);
    cv_tensor_release(cv_tensor_retain(x));
    assert_int_equal(alias->storage->references, 2);
    cv_tensor_release(x);
    cv_tensor_release(NULL);
    assert_int_equal(alias->storage->references, 1);
    assert_numbers(alias, 7, 9);
}

static void borrowing_copies_nothing(void **state) {
    (void)state;
    static const int32_t elements[] = {4, -5, 6};
    cv_tensor *x;
    assert_ok(cv_tensor_borrow(&SHAPE(CV_I32, 3), 2, elements, &x));
    assert_ptr_equal(cv_tensor_run(cv_test_keep(x), 0, 1, 2), elements + 1);
    assert_int_equal(x->layout.visibility, 2);
}

static void empty_and_absent_tensors_are_dense(void **state) {
    (void)state;
    cv_tensor *empty, *absent = cv_test_noise(SHAPE(CV_F64, 65536, 65536), (cv_layout){1, 0, 0});
    assert_ok(cv_tensor_borrow(&SHAPE(CV_F64, 1, 0, 4), CV_PUBLIC, NULL, &empty));
    cv_tensor_gather(cv_test_keep(empty), 0, 0, 0, NULL);
    assert_non_null(cv_tensor_run(empty, 0, 0, 0));
    assert_true(cv_tensor_is_dense(empty));
    assert_false(cv_tensor_is_splat(empty));
    assert_null(alias_of(absent)->storage);
    assert_true(cv_tensor_is_dense(absent));
}

static void a_scalar_repeats_without_end(void **state) {
    (void)state;
    cv_tensor *x = cv_test_numbers(SCALAR(CV_I16), (double[]){-3});
    int16_t got[3];
    cv_tensor_gather(x, 0, 1000, 3, got);
    assert_memory_equal(got, ((int16_t[]){-3, -3, -3}), sizeof got);
    assert_ptr_equal(cv_tensor_run(x, 0, 1000, 1), x->plane[0]);
    assert_null(cv_tensor_run(x, 0, 0, 2));
    assert_true(cv_tensor_is_splat(x) && cv_tensor_is_dense(x));
}

/* Its strides repeat, run backwards, leave gaps or continue the axis inside. */
static cv_tensor *random_view(const cv_tensor *base) {
    cv_tensor *view = alias_of(base);
    int64_t continued = 1;
    view->type.rank = 1 + cv_test_random() % 4;
    for (unsigned axis = view->type.rank; axis-- > 0;) {
        view->type.dims[axis] = 1 + (int64_t)(cv_test_random() % 4);
        view->strides[axis] =
            cv_test_random() % 2 ? continued : (int64_t)(cv_test_random() % 7) - 3;
        continued = view->strides[axis] * view->type.dims[axis];
    }
    view->plane[1] += cv_type_count(&base->type) / 2 * base->layout.element_size;
    return view;
}

static void check_reading(const cv_tensor *x) {
    size_t total = cv_type_count(&x->type), size = x->layout.element_size;
    size_t start = cv_test_random() % total, count = 1 + cv_test_random() % (total - start);
    uint8_t got[257 * 16] = {0};
    cv_tensor_gather(x, 1, start, count, got);
    for (size_t i = 0; i < count; i++)
        assert_memory_equal(got + i * size, cv_test_element(x, 1, start + i), size);
    assert_int_equal(got[count * size], 0);
    const void *run = cv_tensor_run(x, 1, start, count);
    if (run != NULL)
        assert_memory_equal(run, got, count * size);

    bool is_dense = true, is_splat = true;
    for (size_t i = 0; i < total; i++) {
        is_dense &= cv_test_element(x, 1, i) == x->plane[1] + i * size;
        is_splat &= cv_test_element(x, 1, i) == x->plane[1];
    }
    assert_int_equal(cv_tensor_is_dense(x), is_dense);
    assert_int_equal(cv_tensor_is_splat(x), is_splat);
    assert_true(run != NULL || !is_dense);
}

static void reading_follows_any_strides(void **state) {
    static const size_t sizes[] = {1, 2, 3, 4, 8, 16};
    for (size_t i = 0; i < CV_COUNT(sizes); i++) {
        cv_tensor *base = cv_test_noise(SHAPE(CV_I64, 2048), (cv_layout){CV_SECRET, 2, sizes[i]});
        for (int trial = 0; trial < 1000; trial++)
            check_reading(random_view(base));
        cv_test_release_tensors(state);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planes_follow_each_other),
        cmocka_unit_test(storage_lasts_as_long_as_any_alias),
        cmocka_unit_test(borrowing_copies_nothing),
        cmocka_unit_test(empty_and_absent_tensors_are_dense),
        cmocka_unit_test(a_scalar_repeats_without_end),
        cmocka_unit_test(reading_follows_any_strides),
    };
    return cmocka_run_group_tests(tests, NULL, cv_test_release_tensors);
}
