/* Exact shifts, from the truncation that rounds at random. */
#include "mpc/circuits/shift.h"

cv_status cv_top_bit(cv_ctx *ctx, cv_share x, unsigned bits, cv_share *out) {
    cv_share sign;
    CV_TRY(cv_rows_new(ctx, 1, x.count, &sign));
    CV_TRY(cv_share_new(ctx, x.ring, x.count, out));
    CV_TRY(cv_sign(ctx, x, 0, bits, sign));
    return cv_bit_to_ring(ctx, sign, *out);
}

/* Shifting up pushes the noise out. The truncation is exact, since only zeros fall off. */
cv_status cv_centred_rest(cv_ctx *ctx, cv_share x, unsigned bits, cv_share top, cv_share out) {
    unsigned spare = x.ring->bits - bits;
    cv_share rest = out;
    if (spare > 0)
        CV_TRY(cv_share_new(ctx, x.ring, x.count, &rest));
    cv_share_times_word(top, (cv_word)1 << (bits - 1), rest);
    cv_share_subtract(x, rest, rest);
    CV_TRY(cv_add_word(ctx, -((cv_word)1 << (bits - 2)), rest));
    cv_share_times_word(rest, (cv_word)1 << spare, rest);
    return spare > 0 ? cv_truncate(ctx, rest, spare, out) : CV_OK;
}

/* The quotient was rounded up where it leaves a negative remainder. */
cv_status cv_floor_shift(cv_ctx *ctx, cv_share x, unsigned shift, cv_share out) {
    cv_share remainder, was_rounded_up;
    CV_TRY(cv_share_new(ctx, x.ring, x.count, &remainder));
    CV_TRY(cv_truncate(ctx, x, shift, out));
    cv_share_times_word(out, (cv_word)1 << shift, remainder);
    cv_share_subtract(x, remainder, remainder);
    CV_TRY(cv_top_bit(ctx, remainder, shift + 1, &was_rounded_up));
    cv_share_subtract(out, was_rounded_up, out);
    return CV_OK;
}

/* The bits of x below its top one, shifted by 0 to bits − 2. */
static cv_status shift_rest(cv_ctx *ctx, cv_share x, unsigned bits, cv_share top, unsigned amount,
                            cv_share out) {
    cv_share rest = out;
    if (amount > 0)
        CV_TRY(cv_share_new(ctx, x.ring, x.count, &rest));
    CV_TRY(cv_centred_rest(ctx, x, bits, top, rest));
    if (amount > 0)
        CV_TRY(cv_floor_shift(ctx, rest, amount, out));
    return cv_add_word(ctx, (cv_word)1 << (bits - 2 - amount), out);
}

cv_status cv_shift_right(cv_ctx *ctx, cv_share x, unsigned bits, bool is_signed, unsigned amount,
                         cv_share out) {
    cv_share top;
    CV_TRY(cv_top_bit(ctx, x, bits, &top));
    if (amount < bits - 1)
        CV_TRY(shift_rest(ctx, x, bits, top, amount, out));
    else
        cv_share_zero(out);
    cv_share_times_word(top, (cv_word)1 << (bits - 1 - amount), top);
    (is_signed ? cv_share_subtract : cv_share_add)(out, top, out);
    return CV_OK;
}

/* One sign and two more rounds. */
cv_status cv_extend(cv_ctx *ctx, cv_share x, unsigned bits, bool is_signed, cv_share out) {
    return cv_shift_right(ctx, x, bits, is_signed, 0, out);
}
