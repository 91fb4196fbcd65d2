/* Compiles one StableHLO op and runs its kernel in the clear, in a fiber that has workers. */
#ifndef CV_TESTS_SUPPORT_CLEAR_OP_H
#define CV_TESTS_SUPPORT_CLEAR_OP_H

#include "tests/support/tensors.h"

/* `op` is the op's text up to the colon before its types, and calls its operands %a, %b and %c.
 * The result is kept as by cv_test_keep. */
cv_tensor *cv_test_clear_op(const char *op, cv_type result, cv_tensor *const *operands,
                            size_t count);

#define clear_op(op, result, ...)                              \
    cv_test_clear_op(op, result, (cv_tensor *[]){__VA_ARGS__}, \
                     CV_COUNT(((cv_tensor *[]){__VA_ARGS__})))

/* A public vector. */
#define NUMBERS(dtype, ...) \
    cv_test_numbers(SHAPE(dtype, CV_COUNT(((double[]){__VA_ARGS__}))), (double[]){__VA_ARGS__})

/* Sets how many workers later ops have; at first none. */
void cv_test_clear_workers(unsigned count);

#endif
