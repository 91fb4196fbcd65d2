/* The divisor is compared with a ladder of powers of two, all at once. Any function of its exponent
 * is then a sum of those flags, which costs no message. */
#include "kernels/composite/inverse.h"

#include "kernels/composite/curve.h"
#include "mpc/crew.h"

enum { RUNGS_A_TASK = 16, GUARD_BITS = 6, BANDS = 3 };

static int step_of(cv_divisor of) {
    return of.takes_root ? 2 : 1;
}

/* Of a size with this many rungs at or below it. For a root, the fraction bits' parity is kept. */
static int exponent_at(const cv_ctx *ctx, cv_divisor of, unsigned rung) {
    bool is_odd = of.takes_root && (of.least + (int)cv_fraction_bits(ctx)) % 2 != 0;
    return of.least - is_odd + (int)rung * step_of(of);
}

static unsigned count_rungs(const cv_ctx *ctx, cv_divisor of) {
    return (unsigned)((of.most - 1 - exponent_at(ctx, of, 0)) / step_of(of));
}

/* The inverse's own exponent. */
static int inverse_exponent(const cv_ctx *ctx, cv_divisor of, unsigned rung) {
    return ((int)cv_fraction_bits(ctx) - exponent_at(ctx, of, rung)) / step_of(of);
}

unsigned cv_inverse_bits(const cv_ctx *ctx, cv_divisor of) {
    return (unsigned)((int)cv_working_bits(ctx) - inverse_exponent(ctx, of, count_rungs(ctx, of)));
}

typedef struct ladder {
    const cv_inverse *inverse;
    cv_share size;
    cv_share flags; /* for each rung, and then whether the size is 0 */
} ladder;

/* Low bits are left out, and the rungs lowered by as much, so a mantissa may fall a little short of
 * 1 but never passes its upper end. */
static cv_status climb(cv_ctx *ctx, void *argument, size_t first, size_t count) {
    const ladder *work = argument;
    const cv_inverse *inverse = work->inverse;
    size_t width = work->size.count;
    bool tests_zero = first + count > inverse->rungs;
    int low = tests_zero ? 0 : exponent_at(ctx, inverse->of, (unsigned)first + 1) - GUARD_BITS;
    cv_word slack = low > 0 ? cv_power_of_two((unsigned)low) : 0;
    cv_share distances, flags;
    CV_TRY(cv_share_new(ctx, work->size.ring, count * width, &distances));
    for (unsigned i = 0; i < count; i++) {
        unsigned rung = (unsigned)first + i + 1;
        int exponent = rung > inverse->rungs ? 0 : exponent_at(ctx, inverse->of, rung);
        cv_share distance = cv_layer(distances, count, i);
        cv_share_copy(work->size, distance);
        CV_TRY(cv_add_word(ctx, slack - cv_power_of_two((unsigned)exponent), distance));
    }
    CV_TRY(cv_negative_flags(ctx, distances, (unsigned)CV_MAX(low, 0),
                             (unsigned)inverse->of.most + 1, &flags));
    cv_share_copy(flags, cv_share_slice(work->flags, first * width, flags.count));
    return CV_OK;
}

/* Writes table[r] where r rungs are at or below the size. */
static cv_status look_up(cv_ctx *ctx, const cv_inverse *inverse, const cv_word *table,
                         cv_share out) {
    cv_share_zero(out);
    for (unsigned rung = 0; rung < inverse->rungs; rung++)
        if (table[rung] != table[rung + 1])
            CV_TRY(cv_accumulate(ctx, cv_layer(inverse->is_below, inverse->rungs, rung),
                                 table[rung] - table[rung + 1], out));
    return cv_add_word(ctx, table[inverse->rungs], out);
}

/* The size over its power of two, with `bits` fraction bits. */
static cv_status normalise(cv_ctx *ctx, const cv_inverse *inverse, cv_share size, unsigned bits,
                           cv_share *out) {
    int top = CV_MAX(exponent_at(ctx, inverse->of, inverse->rungs), (int)bits);
    cv_word table[8 * sizeof(cv_word)];
    cv_share power;
    for (unsigned rung = 0; rung <= inverse->rungs; rung++)
        table[rung] = cv_power_of_two((unsigned)(top - exponent_at(ctx, inverse->of, rung)));
    CV_TRY(cv_share_new(ctx, size.ring, size.count, &power));
    CV_TRY(look_up(ctx, inverse, table, power));
    CV_TRY(cv_product(ctx, size, power, 0, out));
    return top > (int)bits ? cv_shift_down(ctx, *out, (unsigned)top - bits, out) : CV_OK;
}

static cv_status invert_size(cv_ctx *ctx, cv_divisor of, cv_share size, cv_inverse *out) {
    *out = (cv_inverse){of, .rungs = count_rungs(ctx, of)};
    size_t layers = out->rungs + of.may_be_zero;
    ladder work = {out, .size = size};
    CV_TRY(cv_share_new(ctx, size.ring, layers * size.count, &work.flags));
    CV_TRY(cv_for_tiles(ctx, layers, RUNGS_A_TASK, climb, &work));
    out->is_below = cv_share_slice(work.flags, 0, out->rungs * size.count);
    if (of.may_be_zero) {
        size = cv_layer(work.flags, layers, out->rungs);
        cv_share_add(size, work.size, size);
    }
    const cv_curve *curve =
        cv_curve_for(ctx, of.takes_root ? cv_reciprocal_root_curve : cv_reciprocal_curve);
    unsigned bits = cv_working_bits(ctx) - (unsigned)CV_MAX(curve->shift, 0);
    cv_share mantissa;
    CV_TRY(normalise(ctx, out, size, bits, &mantissa));
    return cv_evaluate_curve(ctx, curve, mantissa, bits, cv_working_bits(ctx), &out->mantissa);
}

cv_status cv_invert_divisor(cv_ctx *ctx, cv_divisor of, cv_share y, cv_inverse *out) {
    if (!of.is_signed)
        return invert_size(ctx, of, y, out);
    cv_share is_negative, sign, size;
    CV_TRY(cv_negative_flags(ctx, y, 0, y.ring->bits, &is_negative));
    CV_TRY(cv_affine(ctx, is_negative, -2, 1, &sign));
    CV_TRY(cv_product(ctx, y, sign, 0, &size));
    CV_TRY(invert_size(ctx, of, size, out));
    return cv_product(ctx, out->mantissa, sign, 0, &out->mantissa);
}

/* The mantissa's word is to be multiplied by 2^u, and has w working bits. In band 0, u ≥ w and the
 * result is whole; in band 1 it is split; and in band 2, u < 0 and it is all rest. This is the
 * power of two for one band, and 0 where u lies in another. */
static cv_status band_power(cv_ctx *ctx, const cv_inverse *inverse, unsigned shift, unsigned band,
                            cv_share out) {
    int working = (int)cv_working_bits(ctx);
    cv_word table[8 * sizeof(cv_word)];
    for (unsigned rung = 0; rung <= inverse->rungs; rung++) {
        int exponent =
            inverse_exponent(ctx, inverse->of, rung) + (int)shift + ((int)band - 1) * working;
        bool is_in_band = exponent >= 0 && (band == 0 || exponent < working);
        table[rung] = is_in_band ? cv_power_of_two((unsigned)exponent) : 0;
    }
    return look_up(ctx, inverse, table, out);
}

cv_status cv_inverse_parts(cv_ctx *ctx, const cv_inverse *inverse, unsigned shift, unsigned stride,
                           unsigned count, cv_share *out) {
    const cv_ring *ring = inverse->mantissa.ring;
    unsigned bands = shift >= cv_inverse_bits(ctx, inverse->of) ? 1 : BANDS, layers = bands * count;
    size_t half = count * inverse->mantissa.count;
    cv_share powers, mantissas, products, lowered;
    CV_TRY(cv_share_new(ctx, ring, 2 * half, out));
    CV_TRY(cv_share_new(ctx, ring, bands * half, &powers));
    CV_TRY(cv_share_new(ctx, ring, bands * half, &mantissas));
    for (unsigned i = 0; i < layers; i++) {
        CV_TRY(band_power(ctx, inverse, shift + i % count * stride, i / count,
                          cv_layer(powers, layers, i)));
        cv_share_copy(inverse->mantissa, cv_layer(mantissas, layers, i));
    }
    CV_TRY(cv_product(ctx, mantissas, powers, 0, &products));
    cv_share wholes = cv_layer(*out, 2, 0), rests = cv_layer(*out, 2, 1);
    cv_share_copy(cv_layer(products, bands, 0), wholes);
    cv_share_zero(rests);
    if (bands == 1)
        return CV_OK;
    CV_TRY(cv_shift_down(ctx, cv_share_slice(products, half, 2 * half), cv_working_bits(ctx),
                         &lowered));
    cv_share_add(wholes, cv_layer(lowered, 2, 0), wholes);
    cv_share_add(cv_layer(products, bands, 1), cv_layer(lowered, 2, 1), rests);
    return cv_accumulate(ctx, cv_layer(lowered, 2, 0), -cv_power_of_two(cv_working_bits(ctx)),
                         rests);
}
