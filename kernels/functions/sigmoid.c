/* Functions that level off. Reading a word with fewer fraction bits multiplies it for free. */
#include "kernels/functions/coefficients.h"
#include "kernels/functions/formulas.h"

cv_status cv_fixed_logistic(cv_ctx *ctx, cv_share x, cv_share *out) {
    unsigned bits = cv_fraction_bits(ctx);
    return cv_evaluate_piecewise(ctx, cv_logistic_pieces, x, bits, bits, out);
}

/* 2·logistic(2x) − 1. */
cv_status cv_fixed_tanh(cv_ctx *ctx, cv_share x, cv_share *out) {
    unsigned bits = cv_fraction_bits(ctx);
    CV_TRY(cv_evaluate_piecewise(ctx, cv_logistic_pieces, x, bits - 1, bits + 1, out));
    return cv_add_word(ctx, -cv_power_of_two(bits), *out);
}

/* The pieces are those of erf(x / 4). */
cv_status cv_fixed_erf(cv_ctx *ctx, cv_share x, cv_share *out) {
    unsigned bits = cv_fraction_bits(ctx);
    return cv_evaluate_piecewise(ctx, cv_erf_pieces, x, bits - 2, bits, out);
}

cv_status cv_fixed_erfc(cv_ctx *ctx, cv_share x, cv_share *out) {
    cv_share erf;
    CV_TRY(cv_fixed_erf(ctx, x, &erf));
    return cv_affine(ctx, erf, -1, cv_power_of_two(cv_fraction_bits(ctx)), out);
}
