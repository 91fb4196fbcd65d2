/* Random well-typed programs, with inputs, drawn from cv_test_random.
 *
 * Each float value carries a bound on its size, and one on how far any execution, in fixed point or
 * in its own type, may be from the real number. An op that would make either too large is left out,
 * and one that jumps takes only values with no error. So two executions can always be compared. */
#ifndef CV_TESTS_SUPPORT_RANDOM_PROGRAM_H
#define CV_TESTS_SUPPORT_RANDOM_PROGRAM_H

#include "tests/support/sim.h"

enum { CV_RANDOM_ELEMENTS = 160, CV_RANDOM_VALUES = 512 };

/* All 0 for integers. Without error, a float is a multiple of 2^−grid. */
typedef struct cv_bounds {
    double size, error;
    int grid;
} cv_bounds;

typedef struct cv_random_value {
    char name[16];
    cv_type type;
    cv_type_text spelled;
    cv_bounds bounds;
} cv_random_value;

typedef struct cv_random_program {
    cv_bytes body; /* in the end, the whole text */
    unsigned fraction_bits;
    cv_random_value values[CV_RANDOM_VALUES];
    size_t value_count;
    const cv_random_value *visible[CV_RANDOM_VALUES]; /* from the block being written */
    size_t visible_count;
    const cv_random_value *inputs[CV_SIM_VALUES], *results[CV_SIM_VALUES];
    size_t input_count, result_count;
    uint64_t elements[CV_SIM_VALUES][CV_RANDOM_ELEMENTS]; /* of the inputs */
} cv_random_program;

cv_random_program *cv_random_program_new(unsigned fraction_bits);
void cv_random_program_free(cv_random_program *program);

/* How far two executions may differ in a result. */
double cv_random_tolerance(const cv_random_value *result);

/* From 0 to count − 1. */
static inline size_t cv_random_below(size_t count) {
    return cv_test_random() % count;
}

#define CV_RANDOM_ONE_OF(array) ((array)[cv_random_below(CV_COUNT(array))])

#endif
