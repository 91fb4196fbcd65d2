/* Long division in base 16. A step tries all sixteen multiples of the divisor side by side, as the
 * lanes of wide rows, so it is one adder and one product deep.
 *
 * The remainder r is kept inverted: ¬r + m is ¬(r − m), and carries exactly if m is too large. */
#include "mpc/circuits/binary.h"

enum { DIGIT_BITS = 4, BASE = 1 << DIGIT_BITS };

typedef struct multiples {
    cv_binary value;   /* lane k is k times the divisor, in DIGIT_BITS more bits */
    cv_binary reaches; /* row i: whether that is at least 2^i */
} multiples;

static cv_share lane(cv_binary wide, unsigned bit, unsigned index) {
    size_t size = wide.row_size / BASE;
    return cv_share_slice(cv_binary_row(wide, bit), index * size, size);
}

static void fill_lane(cv_binary wide, unsigned index, cv_binary x, unsigned shift) {
    for (unsigned bit = 0; bit < x.bits; bit++)
        cv_share_copy(cv_binary_row(x, bit), lane(wide, bit + shift, index));
}

/* 0, y, 2y and 3y. */
static cv_status small_multiples(cv_ctx *ctx, cv_binary y, cv_binary out[4]) {
    for (unsigned k = 0; k < 4; k++)
        CV_TRY(cv_binary_new(ctx, y.bits + 2, y.row_size, &out[k]));
    cv_share_copy(y.rows, cv_binary_slice(out[1], 0, y.bits).rows);
    cv_share_copy(y.rows, cv_binary_slice(out[2], 1, y.bits).rows);
    return cv_add_bits(ctx, out[1].rows, out[2].rows, y.bits + 2, out[3].rows);
}

/* k·y is (k mod 4)·y + 4·(k div 4)·y. Two adders and a smear deep. */
static cv_status make_multiples(cv_ctx *ctx, cv_binary y, multiples *out) {
    unsigned bits = y.bits + DIGIT_BITS;
    cv_binary small[4], ones, fours;
    CV_TRY(small_multiples(ctx, y, small));
    CV_TRY(cv_binary_new(ctx, bits, BASE * y.row_size, &ones));
    CV_TRY(cv_binary_new(ctx, bits, BASE * y.row_size, &fours));
    CV_TRY(cv_binary_new(ctx, bits, BASE * y.row_size, &out->value));
    for (unsigned k = 0; k < BASE; k++) {
        fill_lane(ones, k, small[k % 4], 0);
        fill_lane(fours, k, small[k / 4], 2);
    }
    CV_TRY(cv_add_bits(ctx, ones.rows, fours.rows, bits, out->value.rows));
    out->reaches = ones;
    cv_share_copy(out->value.rows, out->reaches.rows);
    return cv_binary_smear(ctx, out->reaches);
}

/* ¬r + k·y in r's own bits, and two rows above them whether k·y > r. The row between adds 1 to
 * "k·y has higher bits", which ORs that into the carry. */
static cv_status try_multiples(cv_ctx *ctx, const multiples *of, cv_binary inverted,
                               cv_binary *out) {
    unsigned bits = inverted.bits;
    cv_binary left, right;
    CV_TRY(cv_binary_new(ctx, bits + 2, of->value.row_size, &left));
    CV_TRY(cv_binary_new(ctx, bits + 2, of->value.row_size, &right));
    CV_TRY(cv_binary_new(ctx, bits + 2, of->value.row_size, out));
    for (unsigned k = 0; k < BASE; k++)
        fill_lane(left, k, inverted, 0);
    CV_TRY(cv_invert(ctx, cv_binary_row(left, bits)));
    cv_share_copy(cv_binary_slice(of->value, 0, bits).rows, cv_binary_slice(right, 0, bits).rows);
    cv_share_copy(cv_binary_row(of->reaches, bits), cv_binary_row(right, bits));
    return cv_add_bits(ctx, left.rows, right.rows, bits + 2, out->rows);
}

/* Adds up the lanes of `wide`. */
static void fold_lanes(cv_binary wide, cv_binary out) {
    cv_share_zero(out.rows);
    for (unsigned bit = 0; bit < out.bits; bit++)
        for (unsigned k = 0; k < BASE; k++)
            cv_share_add(cv_binary_row(out, bit), lane(wide, bit, k), cv_binary_row(out, bit));
}

/* The digit is the last lane that fits. `digit` is zero at first. */
static cv_status take_digit(cv_ctx *ctx, const multiples *of, cv_binary inverted, cv_binary digit) {
    cv_binary tried;
    CV_TRY(try_multiples(ctx, of, inverted, &tried));
    cv_binary is_digit = cv_binary_slice(tried, inverted.bits + 1, 1);
    CV_TRY(cv_invert(ctx, is_digit.rows));
    for (unsigned k = 0; k + 1 < BASE; k++)
        cv_share_add(lane(is_digit, 0, k), lane(is_digit, 0, k + 1), lane(is_digit, 0, k));
    for (unsigned bit = 0; bit < DIGIT_BITS; bit++)
        for (unsigned k = 1U << bit; k < BASE; k = (k + 1) | 1U << bit)
            cv_share_add(cv_binary_row(digit, bit), lane(is_digit, 0, k),
                         cv_binary_row(digit, bit));
    CV_TRY(cv_binary_keep(ctx, is_digit.rows, cv_binary_slice(tried, 0, inverted.bits)));
    fold_lanes(tried, inverted);
    return CV_OK;
}

cv_status cv_binary_divide(cv_ctx *ctx, cv_binary x, cv_binary y, cv_binary *quotient,
                           cv_share *is_nonzero) {
    multiples of;
    CV_TRY(make_multiples(ctx, y, &of));
    *is_nonzero = lane(of.reaches, 0, 1);
    CV_TRY(cv_binary_new(ctx, x.bits, x.row_size, quotient));
    CV_TRY(cv_invert(ctx, x.rows));
    void *mark = cv_ctx_mark(ctx);
    for (unsigned bits = DIGIT_BITS; bits <= x.bits; bits += DIGIT_BITS) {
        cv_binary upper = cv_binary_slice(x, x.bits - bits, bits);
        cv_binary digit = cv_binary_slice(*quotient, x.bits - bits, DIGIT_BITS);
        CV_TRY(cv_ctx_rewind(ctx, mark, take_digit(ctx, &of, upper, digit)));
    }
    return cv_invert(ctx, x.rows);
}
