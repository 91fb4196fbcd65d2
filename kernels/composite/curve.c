/* Paterson and Stockmeyer's scheme: Horner's rule in t^block, on sums of the lower powers. */
#include "kernels/composite/curve.h"

/* Layer i holds t^(i+1). The highest power known, times all that are known, doubles them. */
static cv_status raise_powers(cv_ctx *ctx, size_t block, cv_share powers) {
    size_t width = powers.count / block;
    for (size_t known = 1; known < block; known *= 2) {
        size_t fresh = CV_MIN(known, block - known);
        cv_share highest;
        CV_TRY(cv_share_new(ctx, powers.ring, fresh * width, &highest));
        for (size_t i = 0; i < fresh; i++)
            cv_share_copy(cv_layer(powers, block, known - 1), cv_layer(highest, fresh, i));
        CV_TRY(cv_multiply_fixed(ctx, cv_share_slice(powers, 0, highest.count), highest,
                                 cv_working_bits(ctx),
                                 cv_share_slice(powers, known * width, highest.count)));
    }
    return CV_OK;
}

/* The polynomial of `terms` coefficients from `first` on, with twice the working bits. */
static cv_status sum_terms(cv_ctx *ctx, const cv_curve *curve, cv_share powers, unsigned first,
                           unsigned terms, cv_share *out) {
    const double *coefficients = curve->coefficients + first;
    unsigned bits = cv_working_bits(ctx);
    CV_TRY(cv_affine(ctx, cv_layer(powers, curve->block, 0), cv_fixed_word(coefficients[1], bits),
                     cv_fixed_word(coefficients[0], 2 * bits), out));
    for (unsigned i = 2; i < terms; i++)
        CV_TRY(cv_accumulate(ctx, cv_layer(powers, curve->block, i - 1),
                             cv_fixed_word(coefficients[i], bits), *out));
    return CV_OK;
}

/* `value` becomes value·t^block, plus the block of terms from `first` on, over 2^shift. */
static cv_status step_down(cv_ctx *ctx, const cv_curve *curve, cv_share powers, unsigned first,
                           unsigned shift, cv_share value) {
    cv_share terms;
    cv_partial sum;
    CV_TRY(sum_terms(ctx, curve, powers, first, curve->block, &terms));
    CV_TRY(cv_partial_new(ctx, value.ring, value.count, true, &sum));
    CV_TRY(cv_add_product(ctx, &sum, &cv_elementwise, value,
                          cv_layer(powers, curve->block, curve->block - 1)));
    CV_TRY(cv_add_share(ctx, &sum, terms));
    return cv_truncate_partial(ctx, sum, shift, value);
}

static cv_status evaluate(cv_ctx *ctx, const cv_curve *curve, cv_share x, unsigned x_bits,
                          unsigned bits, cv_share out) {
    unsigned working = cv_working_bits(ctx), last_shift = 2 * working - bits;
    unsigned t_bits = (unsigned)((int)working - curve->shift);
    unsigned first = curve->degree - curve->block;
    cv_share powers, value;
    CV_TRY(cv_share_new(ctx, x.ring, curve->block * x.count, &powers));
    cv_share t = cv_layer(powers, curve->block, 0);
    cv_share_times_word(x, cv_power_of_two(t_bits - x_bits), t);
    CV_TRY(cv_add_word(ctx, -cv_fixed_word(curve->middle, t_bits), t));
    CV_TRY(raise_powers(ctx, curve->block, powers));
    CV_TRY(sum_terms(ctx, curve, powers, first, curve->block + 1, &value));
    CV_TRY(cv_truncate(ctx, value, working, out));
    void *mark = cv_ctx_mark(ctx);
    while (first > 0) {
        first -= curve->block;
        unsigned shift = first == 0 && curve->squarings == 0 ? last_shift : working;
        CV_TRY(cv_ctx_rewind(ctx, mark, step_down(ctx, curve, powers, first, shift, out)));
    }
    for (unsigned left = curve->squarings; left > 0; left--) {
        cv_share_copy(out, value);
        CV_TRY(cv_multiply_fixed(ctx, value, value, left == 1 ? last_shift : working, out));
    }
    return CV_OK;
}

cv_status cv_evaluate_curve(cv_ctx *ctx, const cv_curve *curve, cv_share x, unsigned x_bits,
                            unsigned bits, cv_share *out) {
    CV_TRY(cv_share_new(ctx, x.ring, x.count, out));
    void *mark = cv_ctx_mark(ctx);
    return cv_ctx_rewind(ctx, mark, evaluate(ctx, curve, x, x_bits, bits, *out));
}
