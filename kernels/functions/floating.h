/* Secret numbers as a mantissa and an exponent, exactly. Working on these is what keeps a
 * function's relative error the same over the whole range. normal.h has a rougher, cheaper form. */
#ifndef CV_KERNELS_FUNCTIONS_FLOATING_H
#define CV_KERNELS_FUNCTIONS_FLOATING_H

#include "kernels/functions/steps.h"

/* ±mantissa·2^exponent. Apart from its flag, 0 has the parts of the least positive word. */
typedef struct cv_floating {
    cv_share mantissa;             /* in [1, 2], with the working bits */
    cv_share exponent;             /* an integer */
    cv_share is_negative, is_zero; /* words of 0 or 1 */
} cv_floating;

/* Public exponents are held to this size, far beyond what a word holds. */
enum { CV_LARGEST_EXPONENT = 200 };

/* Splits any word x, which has `bits` fraction bits. 18 rounds at ring 64. */
cv_status cv_split(cv_ctx *ctx, cv_share x, unsigned bits, cv_floating *out);

/* The same for public values, without messages and however small or large they are. */
cv_status cv_split_public(cv_ctx *ctx, const double *values, size_t count, cv_floating *out);

/* Splits x and y, with their fraction bits, in the rounds of one. */
cv_status cv_split_pair(cv_ctx *ctx, cv_share x, unsigned x_bits, cv_share y, unsigned y_bits,
                        cv_floating out[2]);

/* −1, 0 or 1. */
cv_status cv_signum(cv_ctx *ctx, const cv_floating *x, cv_share *out);

#endif
