#include "kernels/functions/elementary.h"

#include <math.h>

#include "kernels/functions/coefficients.h"

/* (GUESS − m) / 2 is 1 / m on [1, 2] to within 0.072, relative: 4√3 − 4. */
static const double GUESS = 2.928203230275509;

/* exp is 0 or infinite beyond ±2^7 in every scheme. */
enum { EXPONENTIAL_LIMIT_BITS = 7 };

/* Goldschmidt's method. With the quotient q·(1 − e) and e known, a step multiplies the first by
 * 1 + e and squares e. 2 rounds for the guess, and 2 for each of 3 steps, or 4 at ring 128. */
cv_status cv_divide_mantissas(cv_ctx *ctx, const void *pair, cv_share *out) {
    const cv_share *mantissas = pair;
    unsigned bits = cv_working_bits(ctx), steps = mantissas[0].ring->bits == 64 ? 3 : 4;
    cv_share guess, factors, state, next;
    CV_TRY(cv_affine(ctx, mantissas[1], -1, cv_fixed_word(GUESS, bits), &guess));
    CV_TRY(cv_stack(ctx, guess, guess, &factors));
    CV_TRY(cv_stack(ctx, mantissas[0], mantissas[1], &next));
    CV_TRY(cv_product(ctx, next, factors, bits + 1, &state));
    cv_share error = cv_layer(state, 2, 1);
    *out = cv_layer(state, 2, 0);
    cv_share_negate(error, error);
    CV_TRY(cv_add_word(ctx, cv_power_of_two(bits), error));
    for (unsigned step = 1; step < steps; step++) {
        CV_TRY(cv_stack(ctx, error, error, &factors));
        CV_TRY(cv_product(ctx, state, factors, bits, &next));
        cv_share_add(*out, cv_layer(next, 2, 0), *out);
        cv_share_copy(cv_layer(next, 2, 1), error);
    }
    CV_TRY(cv_product(ctx, *out, error, bits, &next));
    cv_share_add(*out, next, *out);
    return CV_OK;
}

cv_status cv_quotient(cv_ctx *ctx, const cv_floating *x, const cv_floating *y, unsigned bits,
                      cv_share *out) {
    cv_share mantissas[] = {x->mantissa, y->mantissa}, x_sign, y_sign;
    cv_recipe recipe = {.mantissa = cv_divide_mantissas, .argument = mantissas};
    CV_TRY(cv_signum(ctx, x, &x_sign));
    CV_TRY(cv_affine(ctx, y->is_negative, -2, 1, &y_sign));
    CV_TRY(cv_product(ctx, x_sign, y_sign, 0, &recipe.sign));
    CV_TRY(cv_affine(ctx, y->exponent, -1, 0, &recipe.exponent));
    cv_share_add(recipe.exponent, x->exponent, recipe.exponent);
    return cv_compose(ctx, recipe, bits, out);
}

typedef struct root {
    const cv_floating *x;
    const cv_polynomial *polynomial;
    double of_two; /* the root of the 2 that an odd exponent leaves over */
    int direction; /* of the exponent */
} root;

static cv_status root_of_mantissa(cv_ctx *ctx, const void *argument, cv_share *out) {
    const root *work = argument;
    unsigned bits = cv_working_bits(ctx);
    cv_word one = cv_power_of_two(bits);
    cv_share centred, value, factor;
    CV_TRY(cv_affine(ctx, work->x->mantissa, 2, -3 * one, &centred));
    CV_TRY(cv_evaluate(ctx, work->polynomial, centred, &value));
    CV_TRY(cv_affine(ctx, work->x->is_odd, cv_fixed_word(work->of_two, bits) - one, one, &factor));
    return cv_product(ctx, value, factor, bits, out);
}

static cv_status take_root(cv_ctx *ctx, root work, cv_share sign, unsigned bits, cv_share *out) {
    cv_recipe recipe = {.mantissa = root_of_mantissa, .argument = &work, .sign = sign};
    cv_share even;
    CV_TRY(cv_affine(ctx, work.x->exponent, (cv_word)work.direction, 0, &even));
    CV_TRY(cv_accumulate(ctx, work.x->is_odd, (cv_word)-work.direction, even));
    CV_TRY(cv_shift_down(ctx, even, 1, &recipe.exponent));
    return cv_compose(ctx, recipe, bits, out);
}

cv_status cv_square_root(cv_ctx *ctx, const cv_floating *x, unsigned bits, cv_share *out) {
    cv_share is_not_zero;
    CV_TRY(cv_affine(ctx, x->is_zero, -1, 1, &is_not_zero));
    return take_root(ctx, (root){x, cv_sqrt_polynomial, M_SQRT2, 1}, is_not_zero, bits, out);
}

cv_status cv_reciprocal_root(cv_ctx *ctx, const cv_floating *x, unsigned bits, cv_share *out) {
    return take_root(ctx, (root){x, cv_rsqrt_polynomial, M_SQRT1_2, -1}, (cv_share){0}, bits, out);
}

static cv_status two_to_fraction(cv_ctx *ctx, const void *fraction, cv_share *out) {
    return cv_evaluate(ctx, cv_exp2_polynomial, *(const cv_share *)fraction, out);
}

/* x·log2(e) is a whole exponent, rounded at random, and a fraction in (−1, 1). */
cv_status cv_exponential(cv_ctx *ctx, cv_share x, unsigned x_bits, cv_share sign, unsigned bits,
                         cv_share *out) {
    unsigned working_bits = cv_working_bits(ctx);
    cv_share limited, fraction;
    cv_recipe recipe = {.mantissa = two_to_fraction, .argument = &fraction, .sign = sign};
    CV_TRY(cv_limit(ctx, x, x_bits + EXPONENTIAL_LIMIT_BITS, &limited));
    CV_TRY(cv_times_real(ctx, limited, ldexp(M_LOG2E, (int)working_bits - (int)x_bits), &fraction));
    CV_TRY(cv_shift_down(ctx, fraction, working_bits, &recipe.exponent));
    CV_TRY(cv_accumulate(ctx, recipe.exponent, -cv_power_of_two(working_bits), fraction));
    return cv_compose(ctx, recipe, bits, out);
}

/* A mantissa above 3/2 is halved, so that an x near 1 has the exponent 0. With the mantissa then
 * 1 + u/2, the logarithm is exponent·log 2 + u·P(u). */
cv_status cv_logarithm(cv_ctx *ctx, const cv_floating *x, cv_share *out) {
    unsigned bits = cv_working_bits(ctx), out_bits = cv_logarithm_bits(ctx);
    cv_share room, exponent, halved, u, ratio;
    CV_TRY(cv_affine(ctx, x->mantissa, -1, cv_fixed_word(1.5, bits), &room));
    CV_TRY(cv_negative_flags(ctx, room, bits - 6, bits + 2, &exponent));
    CV_TRY(cv_product(ctx, exponent, x->mantissa, 0, &halved));
    CV_TRY(cv_affine(ctx, x->mantissa, 2, -cv_power_of_two(bits + 1), &u));
    cv_share_subtract(u, halved, u);
    cv_share_add(exponent, x->exponent, exponent);
    CV_TRY(cv_evaluate(ctx, cv_log_polynomial, u, &ratio));
    CV_TRY(cv_product(ctx, u, ratio, 2 * bits - out_bits, out));
    return cv_accumulate(ctx, exponent, cv_fixed_word(M_LN2, out_bits), *out);
}
