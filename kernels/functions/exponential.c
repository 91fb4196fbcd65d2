/* Exponentials, logarithms, and the hyperbolic functions that are made of them. */
#include <math.h>

#include "kernels/functions/coefficients.h"
#include "kernels/functions/elementary.h"
#include "kernels/functions/formulas.h"

/* log 0 is −2^14: its exp is 0, and it may still be multiplied and summed. */
enum { LOG_OF_ZERO_BITS = 14 };

static cv_word one(const cv_ctx *ctx) {
    return cv_power_of_two(cv_fraction_bits(ctx));
}

cv_status cv_fixed_exp(cv_ctx *ctx, cv_share x, cv_share *out) {
    unsigned bits = cv_fraction_bits(ctx);
    return cv_exponential(ctx, x, bits, (cv_share){0}, bits, out);
}

cv_status cv_fixed_expm1(cv_ctx *ctx, cv_share x, cv_share *out) {
    CV_TRY(cv_fixed_exp(ctx, x, out));
    return cv_add_word(ctx, -one(ctx), *out);
}

/* offset + x and then offset − x. */
static cv_status mirror(cv_ctx *ctx, cv_share x, cv_word offset, cv_share *out) {
    CV_TRY(cv_stack(ctx, x, x, out));
    cv_share_negate(x, cv_layer(*out, 2, 1));
    return cv_add_word(ctx, offset, *out);
}

/* (exp(x) + sign·exp(−x)) / 2. One fraction bit less halves them. */
static cv_status hyperbolic(cv_ctx *ctx, cv_share x, int sign, cv_share *out) {
    unsigned bits = cv_fraction_bits(ctx);
    cv_share both, halves;
    CV_TRY(mirror(ctx, x, 0, &both));
    CV_TRY(cv_exponential(ctx, both, bits, (cv_share){0}, bits - 1, &halves));
    *out = cv_layer(halves, 2, 0);
    return cv_accumulate(ctx, cv_layer(halves, 2, 1), (cv_word)sign, *out);
}

cv_status cv_fixed_sinh(cv_ctx *ctx, cv_share x, cv_share *out) {
    return hyperbolic(ctx, x, -1, out);
}

cv_status cv_fixed_cosh(cv_ctx *ctx, cv_share x, cv_share *out) {
    return hyperbolic(ctx, x, 1, out);
}

/* log |x| with `bits` fraction bits. 0 is first taken for 1. */
static cv_status logarithm(cv_ctx *ctx, cv_share x, unsigned bits, cv_share *out) {
    unsigned k = x.ring->bits, precise_bits = k - 9;
    cv_normal parts;
    cv_share precise, is_zero;
    CV_TRY(cv_normalise(ctx, x, (cv_normal_form){.has_whole_exponent = true}, &parts));
    CV_TRY(cv_flags_of(ctx, parts.is_zero, &is_zero));
    CV_TRY(cv_sum_series(ctx, cv_whole_series(&cv_log_series[k == 128], 1), parts.size, k - 1,
                         precise_bits, &precise));
    CV_TRY(cv_accumulate(ctx, is_zero, cv_fraction_bits(ctx), parts.exponent));
    CV_TRY(cv_add_word(ctx, -(cv_word)cv_fraction_bits(ctx), parts.exponent));
    CV_TRY(cv_accumulate(ctx, parts.exponent, cv_fixed_word(M_LN2, precise_bits), precise));
    CV_TRY(cv_round_off(ctx, precise, precise_bits - bits, out));
    return cv_accumulate(ctx, is_zero, -cv_power_of_two(LOG_OF_ZERO_BITS + bits), *out);
}

cv_status cv_fixed_log(cv_ctx *ctx, cv_share x, cv_share *out) {
    return logarithm(ctx, x, cv_fraction_bits(ctx), out);
}

cv_status cv_fixed_log1p(cv_ctx *ctx, cv_share x, cv_share *out) {
    cv_share sum;
    CV_TRY(cv_affine(ctx, x, 1, one(ctx), &sum));
    return cv_fixed_log(ctx, sum, out);
}

/* (log(1 + x) − log(1 − x)) / 2. */
cv_status cv_fixed_atanh(cv_ctx *ctx, cv_share x, cv_share *out) {
    cv_share both, halves;
    CV_TRY(mirror(ctx, x, one(ctx), &both));
    CV_TRY(logarithm(ctx, both, cv_fraction_bits(ctx) - 1, &halves));
    *out = cv_layer(halves, 2, 0);
    cv_share_subtract(*out, cv_layer(halves, 2, 1), *out);
    return CV_OK;
}

/* log(x + √(x² + term)), for x ≥ 0. The square is exact. Where it would overflow, the root grows as
 * x does. */
static cv_status area(cv_ctx *ctx, cv_share x, int term, cv_share *out) {
    unsigned bits = cv_fraction_bits(ctx);
    cv_share limited, square, sum;
    CV_TRY(cv_limit(ctx, x, x.ring->bits / 2 - 2, &limited));
    CV_TRY(cv_product(ctx, limited, limited, 0, &square));
    CV_TRY(cv_add_word(ctx, cv_fixed_word(term, 2 * bits), square));
    CV_TRY(cv_square_root(ctx, square, 2 * bits, bits, &sum));
    cv_share_subtract(sum, limited, sum);
    CV_TRY(cv_accumulate(ctx, x, 2, sum));
    return cv_fixed_log(ctx, sum, out);
}

cv_status cv_fixed_acosh(cv_ctx *ctx, cv_share x, cv_share *out) {
    return area(ctx, x, -1, out);
}

cv_status cv_fixed_asinh(cv_ctx *ctx, cv_share x, cv_share *out) {
    cv_share is_negative, sign, size, result;
    CV_TRY(cv_negative_flags(ctx, x, 0, x.ring->bits, &is_negative));
    CV_TRY(cv_affine(ctx, is_negative, -2, 1, &sign));
    CV_TRY(cv_product(ctx, x, sign, 0, &size));
    CV_TRY(area(ctx, size, 1, &result));
    return cv_product(ctx, result, sign, 0, out);
}
