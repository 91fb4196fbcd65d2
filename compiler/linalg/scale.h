/* Scaling by powers of two, which is exact in the clear. On secrets it brings numbers to a size at
 * which they have many digits and their products do not overflow. Each step selects between a
 * number and its product with a public factor, so it takes the whole range of a sum. */
#ifndef CV_COMPILER_LINALG_SCALE_H
#define CV_COMPILER_LINALG_SCALE_H

#include "compiler/linalg/matrix.h"

enum { CV_SCALE_STEPS = 8 };

/* A factor for each element of a matrix of sizes. */
typedef struct cv_scale {
    cv_matrix is_taken[CV_SCALE_STEPS];
    size_t count;
} cv_scale;

/* Brings each size below `limit`, if 2^-30 is enough. Smaller ones stay. Four comparisons deep. */
cv_scale cv_scale_below(cv_matrix size, double limit);

/* Brings each size between limit/4 and `limit`, if 2^±30 is enough. Eight comparisons deep. */
cv_scale cv_scale_to(cv_matrix size, double limit);

/* `x` times the factor to a power, which is ±1 or ±1/2. */
cv_matrix cv_scale_apply(const cv_scale *scale, cv_matrix x, double power);

#endif
