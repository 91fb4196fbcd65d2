/* Small matrices of doubles, as the independent answer in tests of linear algebra. */
#ifndef CV_TESTS_SUPPORT_DENSE_H
#define CV_TESTS_SUPPORT_DENSE_H

#include "tests/support/sim.h"

enum { CV_DENSE_ELEMENTS = 256 };

typedef struct cv_dense {
    int rows, columns;
    double at[CV_DENSE_ELEMENTS]; /* row-major */
} cv_dense;

#define CV_AT(x, i, j) (x).at[(i) * (x).columns + (j)]

/* Multiples of 1/64 in [-1, 1], which every type and ring holds exactly. */
cv_dense cv_dense_random(int rows, int columns);

/* Random, with singular values near 1. */
cv_dense cv_dense_well_posed(int rows, int columns);

cv_dense cv_dense_orthogonal(int size);
cv_dense cv_dense_identity(int size);
cv_dense cv_dense_diagonal(cv_dense row);
cv_dense cv_dense_transpose(cv_dense x);
cv_dense cv_dense_times(cv_dense x, double factor);
cv_dense cv_dense_dot(cv_dense x, cv_dense y);

/* Elements with a column's number less the row's outside [low, high] become 0. */
cv_dense cv_dense_band(cv_dense x, int low, int high);

/* The matrix of this number among those that follow each other at `elements`. */
cv_dense cv_dense_load(const void *elements, cv_dtype dtype, int number, int rows, int columns);

/* No two elements differ by more than the tolerance. */
void cv_dense_check(cv_dense got, cv_dense want, double tolerance, const char *what);
#define assert_dense_near(got, want, tolerance) cv_dense_check(got, want, tolerance, #got)

/* Who holds a program's first input and who the others, and what error that allows on numbers of
 * size 1. */
typedef struct cv_dense_setting {
    cv_visibility first, others;
    unsigned ring_bits;
    double tolerance;
} cv_dense_setting;

/* Runs a program on inputs of floats, and leaves the results in `sim`. */
void cv_dense_run(cv_sim *sim, const cv_dense_setting *setting, const char *program, cv_dtype dtype,
                  const cv_dense *inputs, size_t count);

#endif
