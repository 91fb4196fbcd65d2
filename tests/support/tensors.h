/* Tensors for the tests of kernels. A failure fails the test. */
#ifndef CV_TESTS_SUPPORT_TENSORS_H
#define CV_TESTS_SUPPORT_TENSORS_H

#include "kernels/tensor.h"
#include "tests/support/test.h"

#define SCALAR(element) ((cv_type){.dtype = (element)})
#define SHAPE(element, ...) \
    ((cv_type){element, CV_COUNT(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})

/* Takes over a reference until cv_test_release_tensors, which suits as a teardown. */
cv_tensor *cv_test_keep(cv_tensor *tensor);
int cv_test_release_tensors(void **state);

/* All that follow give tensors that are kept so. */

/* Random bytes in every plane. */
cv_tensor *cv_test_noise(cv_type type, cv_layout layout);

/* Public, from row-major elements of the type itself, or from doubles that it holds exactly. */
cv_tensor *cv_test_tensor(cv_type type, const void *elements);
cv_tensor *cv_test_numbers(cv_type type, const double *values);

/* Finds an element from the strides alone. */
const void *cv_test_element(const cv_tensor *x, unsigned plane, size_t index);
double cv_test_number(const cv_tensor *x, size_t index);

void cv_assert_numbers(const cv_tensor *x, const double *expected, size_t count);
#define assert_numbers(x, ...) \
    cv_assert_numbers(x, (double[]){__VA_ARGS__}, CV_COUNT(((double[]){__VA_ARGS__})))

#endif
