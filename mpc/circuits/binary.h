/* Integers in binary, as a Boolean row for each bit, lowest first. Costs are in products deep. */
#ifndef CV_MPC_CIRCUITS_BINARY_H
#define CV_MPC_CIRCUITS_BINARY_H

#include "mpc/circuits/circuits.h"

enum { CV_BINARY_BITS = 64 }; /* of the widest integer */

/* A view, like a share. What the functions below give out are temporaries of the context. */
typedef struct cv_binary {
    cv_share rows;
    unsigned bits;
    size_t row_size;
} cv_binary;

static inline cv_binary cv_binary_slice(cv_binary x, unsigned first, unsigned bits) {
    return (cv_binary){cv_share_slice(x.rows, first * x.row_size, bits * x.row_size), bits,
                       x.row_size};
}

static inline cv_share cv_binary_row(cv_binary x, unsigned bit) {
    return cv_binary_slice(x, bit, 1).rows;
}

/* All zeros. */
cv_status cv_binary_new(cv_ctx *ctx, unsigned bits, size_t row_size, cv_binary *out);

/* The low `bits` bits of `count` shares of one size, in the rounds of one cv_to_bits. */
cv_status cv_binary_of(cv_ctx *ctx, const cv_share *words, unsigned count, unsigned bits,
                       cv_binary *out);

/* Row i is the sign of the low `bits` bits of words[i], in the rounds of one cv_sign. */
cv_status cv_signs_of(cv_ctx *ctx, const cv_share *words, unsigned count, unsigned bits,
                      cv_binary *out);

/* Whole words, with no noise above the bits. One cv_from_bits. */
cv_status cv_binary_to_words(cv_ctx *ctx, cv_binary x, bool is_signed, cv_share out);

/* Clears x, in place, where `bit` is clear. 1 deep. */
cv_status cv_binary_keep(cv_ctx *ctx, cv_share bit, cv_binary x);

/* Sets, in place, every bit below the highest that is set. ⌈log2 bits⌉ deep. */
cv_status cv_binary_smear(cv_ctx *ctx, cv_binary x);

/* Of unsigned x and y of one width, a multiple of 4: x becomes the remainder. Where y is 0 the
 * quotient is all ones, and the row `is_nonzero` is clear. */
cv_status cv_binary_divide(cv_ctx *ctx, cv_binary x, cv_binary y, cv_binary *quotient,
                           cv_share *is_nonzero);

#endif
