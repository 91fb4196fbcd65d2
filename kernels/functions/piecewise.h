/* Bounded functions that level off on both sides, as polynomials on pieces. */
#ifndef CV_KERNELS_FUNCTIONS_PIECEWISE_H
#define CV_KERNELS_FUNCTIONS_PIECEWISE_H

#include "mpc/share.h"

/* As scripts/coefficients.py derives it. A polynomial's variable is a quarter of the distance from
 * its piece's middle, and it holds an eighth beyond either end. */
typedef struct cv_piecewise {
    unsigned working_bits;      /* fraction bits while evaluating */
    unsigned pieces, terms;     /* `terms` is a power of 2 */
    const int *breaks;          /* pieces + 1, ascending and symmetric about 0 */
    const double *coefficients; /* `terms` for each piece, the constant first */
    double below, above;        /* the values outside all pieces */
} cv_piecewise;

/* The function for the job's ring, of a pair for rings 64 and 128, with `bits` fraction bits. x is
 * any word, with `x_bits`, and its count a multiple of 8. One sign, two more rounds, and two for
 * each doubling of the terms. */
cv_status cv_evaluate_piecewise(cv_ctx *ctx, const cv_piecewise pair[2], cv_share x,
                                unsigned x_bits, unsigned bits, cv_share *out);

#endif
