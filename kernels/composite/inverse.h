/* The reciprocal of a secret, or of its root, as a mantissa and a power of two. It keeps its
 * relative precision whatever the secret's size, as one fixed-point word would not. */
#ifndef CV_KERNELS_COMPOSITE_INVERSE_H
#define CV_KERNELS_COMPOSITE_INVERSE_H

#include "kernels/functions/steps.h"

/* What is known of a divisor's word. */
typedef struct cv_divisor {
    bool is_signed;   /* it may be negative */
    bool may_be_zero; /* which then counts as 1 */
    bool takes_root;
    int least, most; /* any other size is from 2^least to below 2^most */
} cv_divisor;

typedef struct cv_inverse {
    cv_divisor of;
    unsigned rungs;    /* powers of two, or for a root of four, that the size was compared with */
    cv_share is_below; /* a layer of flags for each, from the lowest up */
    cv_share mantissa; /* from a half to 1 in size, with the working bits */
} cv_inverse;

/* The count of y is a multiple of 8. About 17 rounds, and 7 more for a sign. */
cv_status cv_invert_divisor(cv_ctx *ctx, cv_divisor of, cv_share y, cv_inverse *out);

/* The fraction bits with which every inverse of such a divisor is a whole word. */
unsigned cv_inverse_bits(const cv_ctx *ctx, cv_divisor of);

/* The inverse times 2^(shift + i·stride) for each of `count` values of i, as that many layers of
 * whole parts, modulo the ring, and then as many of the rests, which are below 1 and have the
 * working bits. 2 rounds, or 1 for a shift of at least cv_inverse_bits. */
cv_status cv_inverse_parts(cv_ctx *ctx, const cv_inverse *inverse, unsigned shift, unsigned stride,
                           unsigned count, cv_share *out);

#endif
