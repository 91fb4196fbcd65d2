/* Smooth functions on one interval, as a polynomial that is squared a few times. */
#ifndef CV_KERNELS_COMPOSITE_CURVE_H
#define CV_KERNELS_COMPOSITE_CURVE_H

#include "kernels/functions/steps.h"

/* p((x − middle) / 2^shift)^(2^squarings), as scripts/curves.py derives it. It holds to a sixteenth
 * beyond `end`. */
typedef struct cv_curve {
    int end;
    double middle;
    int shift;
    unsigned degree, block; /* the degree is a multiple of the block */
    unsigned squarings;
    const double *coefficients; /* the constant first */
} cv_curve;

/* Pairs for rings 64 and 128. From 0, 1 − Φ(x) in GELU's tanh form; from 1, 1 / x and 1 / √x. */
extern const cv_curve cv_tanh_tail_curve[2];
extern const cv_curve cv_reciprocal_curve[2], cv_reciprocal_root_curve[2];

static inline const cv_curve *cv_curve_for(const cv_ctx *ctx, const cv_curve pair[2]) {
    return &pair[cv_ctx_scheme(ctx)->ring->bits == 128];
}

/* The curve at x, which has `x_bits` fraction bits, as a new temporary with `bits`. Neither is more
 * than the working bits, less the shift for x. Outside the interval the result is noise. Takes
 * block − 1 + degree / block + squarings truncations. */
cv_status cv_evaluate_curve(cv_ctx *ctx, const cv_curve *curve, cv_share x, unsigned x_bits,
                            unsigned bits, cv_share *out);

#endif
