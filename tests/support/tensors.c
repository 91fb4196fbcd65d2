#include "tests/support/tensors.h"

#include <math.h>

#include "graph/number.h"

static cv_tensor *kept[1024];
static size_t kept_count;

cv_tensor *cv_test_keep(cv_tensor *tensor) {
    assert_true(kept_count < CV_COUNT(kept));
    kept[kept_count++] = tensor;
    return tensor;
}

int cv_test_release_tensors(void **state) {
    (void)state;
    for (; kept_count > 0; kept[kept_count] = NULL)
        cv_tensor_release(kept[--kept_count]);
    return 0;
}

static cv_tensor *unfilled(cv_type type, cv_layout layout) {
    cv_tensor *x;
    assert_ok(cv_tensor_new(&type, layout, &x));
    return cv_test_keep(x);
}

cv_tensor *cv_test_noise(cv_type type, cv_layout layout) {
    cv_tensor *x = unfilled(type, layout);
    if (layout.planes > 0)
        cv_test_fill(x->plane[0], x->storage->size);
    return x;
}

cv_tensor *cv_test_tensor(cv_type type, const void *elements) {
    cv_tensor *x = unfilled(type, cv_clear_layout(type.dtype, CV_PUBLIC));
    if (x->storage->size > 0)
        memcpy(x->plane[0], elements, x->storage->size);
    return x;
}

cv_tensor *cv_test_numbers(cv_type type, const double *values) {
    cv_tensor *x = unfilled(type, cv_clear_layout(type.dtype, CV_PUBLIC));
    for (size_t i = 0; i < cv_type_count(&type); i++) {
        uint8_t *element = x->plane[0] + i * x->layout.element_size;
        if (cv_dtype_kind(type.dtype) == CV_KIND_FLOAT)
            cv_floats_store(element, type.dtype, &values[i], 1);
        else
            cv_integers_store(element, type.dtype, &(uint64_t){(uint64_t)(int64_t)values[i]}, 1);
    }
    return x;
}

const void *cv_test_element(const cv_tensor *x, unsigned plane, size_t index) {
    int64_t offset = 0;
    for (unsigned axis = x->type.rank; axis-- > 0; index /= (size_t)x->type.dims[axis])
        offset += (int64_t)(index % (size_t)x->type.dims[axis]) * x->strides[axis];
    return x->plane[plane] + offset * (int64_t)x->layout.element_size;
}

double cv_test_number(const cv_tensor *x, size_t index) {
    double real;
    uint64_t word;
    if (cv_dtype_kind(x->type.dtype) == CV_KIND_FLOAT) {
        cv_floats_load(&real, cv_test_element(x, 0, index), x->type.dtype, 1);
        return real;
    }
    cv_integers_load(&word, cv_test_element(x, 0, index), x->type.dtype, 1);
    return cv_dtype_kind(x->type.dtype) == CV_KIND_SIGNED ? (double)(int64_t)word : (double)word;
}

void cv_assert_numbers(const cv_tensor *x, const double *expected, size_t count) {
    assert_int_equal(cv_type_count(&x->type), count);
    for (size_t i = 0; i < count; i++) {
        double got = cv_test_number(x, i);
        bool is_same = got == expected[i] && !signbit(got) == !signbit(expected[i]);
        if (!is_same && !(isnan(got) && isnan(expected[i])))
            cv_test_fail("element %zu of a %s is %.17g, not %.17g", i, cv_type_name(&x->type).text,
                         got, expected[i]);
    }
}
