/* Exact shifts, from the truncation that rounds at random. */
#include "mpc/circuits/circuits.h"

/* The sign of x's low `bits` bits, as words of 0 or 1. */
static cv_status sign_word(cv_ctx *ctx, cv_share x, unsigned bits, cv_share *out) {
    cv_share sign;
    CV_TRY(cv_rows_new(ctx, 1, x.count, &sign));
    CV_TRY(cv_share_new(ctx, x.ring, x.count, out));
    CV_TRY(cv_sign(ctx, x, 0, bits, sign));
    return cv_bit_to_ring(ctx, sign, *out);
}

/* Shifting up pushes the noise out. Less its top bit and a quarter, the word is then in the range
 * of the truncation, which is exact since only zeros fall off. One sign and two more rounds. */
cv_status cv_extend(cv_ctx *ctx, cv_share x, unsigned bits, bool is_signed, cv_share out) {
    unsigned spare = x.ring->bits - bits;
    cv_word top_weight = (cv_word)1 << (bits - 1);
    cv_share top, rest;
    CV_TRY(sign_word(ctx, x, bits, &top));
    CV_TRY(cv_share_new(ctx, x.ring, x.count, &rest));
    cv_share_times_word(top, top_weight, top);
    cv_share_subtract(x, top, rest);
    CV_TRY(cv_add_word(ctx, -(top_weight / 2), rest));
    cv_share_times_word(rest, (cv_word)1 << spare, rest);
    CV_TRY(cv_truncate(ctx, rest, spare, out));
    (is_signed ? cv_share_subtract : cv_share_add)(out, top, out);
    return cv_add_word(ctx, top_weight / 2, out);
}

/* The quotient was rounded up where it leaves a negative remainder. */
cv_status cv_floor_shift(cv_ctx *ctx, cv_share x, unsigned shift, cv_share out) {
    cv_share remainder, was_rounded_up;
    CV_TRY(cv_share_new(ctx, x.ring, x.count, &remainder));
    CV_TRY(cv_truncate(ctx, x, shift, out));
    cv_share_times_word(out, (cv_word)1 << shift, remainder);
    cv_share_subtract(x, remainder, remainder);
    CV_TRY(sign_word(ctx, remainder, shift + 1, &was_rounded_up));
    cv_share_subtract(out, was_rounded_up, out);
    return CV_OK;
}
