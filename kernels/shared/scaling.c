#include "kernels/shared/scaling.h"

#include <math.h>

#include "mpc/primitives.h"

/* The n for which the factor is ±2^−n, if it is from 1 to `most`; otherwise 0. */
static unsigned shift_of(double factor, unsigned most) {
    int exponent;
    bool is_power = frexp(fabs(factor), &exponent) == 0.5;
    return is_power && exponent <= 0 && 1 - exponent <= (int)most ? (unsigned)(1 - exponent) : 0;
}

static bool is_whole(double factor) {
    return fabs(factor) < 0x1p62 && factor == (double)(int64_t)factor;
}

static cv_status repeat(cv_ctx *ctx, double factor, size_t count, double **out) {
    uint8_t *room;
    CV_TRY(cv_ctx_alloc(ctx, count * sizeof(double), &room));
    *out = (double *)room;
    for (size_t i = 0; i < count; i++)
        (*out)[i] = factor;
    return CV_OK;
}

cv_status cv_times_factor(cv_ctx *ctx, cv_share x, double factor, cv_share out) {
    if (is_whole(factor)) {
        cv_share_times_word(x, (cv_word)(int64_t)factor, out);
        return CV_OK;
    }
    unsigned shift = shift_of(factor, x.ring->bits / 2);
    cv_share source = x;
    if (x.part[0] == out.part[0]) {
        CV_TRY(cv_share_new(ctx, x.ring, x.count, &source));
        cv_share_copy(x, source);
    }
    if (shift == 0) {
        double *factors;
        CV_TRY(repeat(ctx, factor, x.count, &factors));
        return cv_scale(ctx, source, factors, out);
    }
    CV_TRY(cv_truncate(ctx, source, shift, out));
    if (factor < 0)
        cv_share_negate(out, out);
    return CV_OK;
}

cv_status cv_truncate_scaled(cv_ctx *ctx, cv_partial sum, double factor, cv_share out) {
    const cv_scheme *scheme = cv_ctx_scheme(ctx);
    unsigned bits = scheme->fraction_bits, shift = shift_of(factor, out.ring->bits - 3 - bits);
    if (shift > 0 || is_whole(factor) || scheme->protocol->scale_partial == NULL) {
        CV_TRY(cv_truncate_partial(ctx, sum, bits + shift, out));
        factor = ldexp(factor, (int)shift);
        return factor == 0 || factor == 1 ? CV_OK : cv_times_factor(ctx, out, factor, out);
    }
    return cv_scale_partial(ctx, sum, ldexp(factor, -(int)bits), out);
}
