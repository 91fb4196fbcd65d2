/* One bit decomposition finds the sign and the leading bit. The word is then shifted up until that
 * bit is the highest that a truncation takes, and down to the working bits. */
#include <math.h>

#include "kernels/functions/floating.h"

enum { FIELDS = 4 };

static cv_status floating_new(cv_ctx *ctx, size_t count, cv_floating *out) {
    cv_share all;
    CV_TRY(cv_share_new(ctx, cv_ctx_scheme(ctx)->ring, FIELDS * count, &all));
    *out = (cv_floating){cv_layer(all, FIELDS, 0), cv_layer(all, FIELDS, 1),
                         cv_layer(all, FIELDS, 2), cv_layer(all, FIELDS, 3)};
    return CV_OK;
}

/* Row i tells whether the i + 1 bits below the sign all equal it. The last goes on to a 0 below the
 * word, and so tells whether x is 0. */
static cv_status find_blanks(cv_ctx *ctx, cv_share x, cv_share sign, cv_share *blanks) {
    unsigned k = x.ring->bits;
    cv_share bits;
    CV_TRY(cv_rows_new(ctx, k, x.count, &bits));
    CV_TRY(cv_rows_new(ctx, k, x.count, blanks));
    CV_TRY(cv_to_bits(ctx, x, k, bits));
    cv_share_copy(cv_layer(bits, k, k - 1), sign);
    for (unsigned i = 0; i < k - 1; i++)
        cv_share_add(cv_layer(bits, k, k - 2 - i), sign, cv_layer(*blanks, k, i));
    cv_share_copy(sign, cv_layer(*blanks, k, k - 1));
    CV_TRY(cv_invert(ctx, *blanks));
    return cv_and_prefixes(ctx, *blanks, k);
}

/* The shift for a word with this many blank rows. That of 0 is that of 1. */
static unsigned shift_after(unsigned blanks, unsigned k) {
    return blanks == 0 ? 0 : blanks == k ? k - 3 : blanks - 1;
}

/* Layers of flags: the shift's `digits` bits, whether x is negative, and whether it is 0. A bit of
 * the shift is the sum of the rows at which it changes. */
static cv_status find_shift(cv_ctx *ctx, cv_share x, unsigned digits, cv_share *flags) {
    unsigned k = x.ring->bits, layers = digits + 2;
    cv_share rows, blanks;
    CV_TRY(cv_rows_new(ctx, layers, x.count, &rows));
    cv_share_zero(rows);
    CV_TRY(find_blanks(ctx, x, cv_layer(rows, layers, digits), &blanks));
    for (unsigned digit = 0; digit < digits; digit++) {
        cv_share bit = cv_layer(rows, layers, digit);
        for (unsigned i = 0; i < k; i++)
            if ((shift_after(i, k) ^ shift_after(i + 1, k)) >> digit & 1)
                cv_share_add(bit, cv_layer(blanks, k, i), bit);
    }
    cv_share_copy(cv_layer(blanks, k, k - 1), cv_layer(rows, layers, digits + 1));
    return cv_flags_of(ctx, rows, flags);
}

/* Turns the flags into factors whose product is |x|·2^shift, or 2^shift for 0. */
static cv_status find_mantissa(cv_ctx *ctx, cv_share x, cv_share flags, unsigned digits,
                               cv_share out) {
    unsigned layers = digits + 2;
    for (unsigned i = 0; i <= digits; i++) {
        cv_share factor = cv_layer(flags, layers, i);
        cv_share_times_word(factor, i < digits ? cv_low_bits(1U << i) : (cv_word)-2, factor);
        CV_TRY(cv_add_word(ctx, 1, factor));
    }
    cv_share last = cv_layer(flags, layers, digits + 1), shifted;
    cv_share_add(last, x, last);
    CV_TRY(cv_product_of_layers(ctx, flags, layers, &shifted));
    return cv_truncate(ctx, shifted, x.ring->bits - 3 - cv_working_bits(ctx), out);
}

/* As if x had no fraction bits. */
static cv_status split_integer(cv_ctx *ctx, cv_share x, const cv_floating *out) {
    unsigned digits = (unsigned)__builtin_ctz(x.ring->bits), layers = digits + 2;
    cv_share flags;
    CV_TRY(find_shift(ctx, x, digits, &flags));
    cv_share_copy(cv_layer(flags, layers, digits), out->is_negative);
    cv_share_copy(cv_layer(flags, layers, digits + 1), out->is_zero);
    cv_share_zero(out->exponent);
    CV_TRY(cv_add_word(ctx, x.ring->bits - 3, out->exponent));
    for (unsigned i = 0; i < digits; i++)
        CV_TRY(cv_accumulate(ctx, cv_layer(flags, layers, i), -cv_power_of_two(i), out->exponent));
    return find_mantissa(ctx, x, flags, digits, out->mantissa);
}

static cv_status place_point(cv_ctx *ctx, unsigned bits, const cv_floating *x) {
    return cv_add_word(ctx, -(cv_word)bits, x->exponent);
}

cv_status cv_split(cv_ctx *ctx, cv_share x, unsigned bits, cv_floating *out) {
    CV_TRY(floating_new(ctx, x.count, out));
    void *mark = cv_ctx_mark(ctx);
    CV_TRY(cv_ctx_rewind(ctx, mark, split_integer(ctx, x, out)));
    return place_point(ctx, bits, out);
}

cv_status cv_split_pair(cv_ctx *ctx, cv_share x, unsigned x_bits, cv_share y, unsigned y_bits,
                        cv_floating out[2]) {
    cv_share stack;
    cv_floating both;
    CV_TRY(cv_stack(ctx, x, y, &stack));
    CV_TRY(cv_split(ctx, stack, 0, &both));
    for (size_t i = 0; i < 2; i++) {
        out[i] = (cv_floating){cv_layer(both.mantissa, 2, i), cv_layer(both.exponent, 2, i),
                               cv_layer(both.is_negative, 2, i), cv_layer(both.is_zero, 2, i)};
        CV_TRY(place_point(ctx, i == 0 ? x_bits : y_bits, &out[i]));
    }
    return CV_OK;
}

cv_status cv_split_public(cv_ctx *ctx, const double *values, size_t count, cv_floating *out) {
    const cv_ring *ring = cv_ctx_scheme(ctx)->ring;
    double least = ldexp(1, -CV_LARGEST_EXPONENT), unit = ldexp(1, -(int)cv_fraction_bits(ctx));
    uint8_t *words;
    CV_TRY(floating_new(ctx, count, out));
    CV_TRY(cv_words_new(ctx, ring, FIELDS * count, &words));
    for (size_t i = 0; i < count; i++) {
        double size = values[i] == 0 ? unit : fmin(fmax(fabs(values[i]), least), 1 / least);
        int exponent = ilogb(size);
        cv_word fields[FIELDS] = {cv_fixed_word(ldexp(size, -exponent), cv_working_bits(ctx)),
                                  (cv_word)exponent, values[i] < 0, values[i] == 0};
        for (size_t field = 0; field < FIELDS; field++)
            cv_ring_set(ring, words, field * count + i, fields[field]);
    }
    cv_share all = out->mantissa;
    all.count = FIELDS * count;
    cv_constant(ctx, words, all);
    return CV_OK;
}

cv_status cv_signum(cv_ctx *ctx, const cv_floating *x, cv_share *out) {
    CV_TRY(cv_affine(ctx, x->is_negative, -2, 1, out));
    cv_share_subtract(*out, x->is_zero, *out);
    return CV_OK;
}
