/* The parts of an integer in the low `bits` bits of a word, with noise above them. */
#ifndef CV_MPC_CIRCUITS_SHIFT_H
#define CV_MPC_CIRCUITS_SHIFT_H

#include "mpc/circuits/circuits.h"

/* Its top bit, as a temporary of words that are 0 or 1. One sign and one more round. */
cv_status cv_top_bit(cv_ctx *ctx, cv_share x, unsigned bits, cv_share *out);

/* Its other bits less 2^(bits−2), as whole words, which are in cv_truncate's range at any width.
 * One round, or none where `bits` is the ring's. */
cv_status cv_centred_rest(cv_ctx *ctx, cv_share x, unsigned bits, cv_share top, cv_share out);

/* floor(x / 2^amount) as whole words, for an amount below `bits`. Two signs deep, and at most four
 * more rounds. */
cv_status cv_shift_right(cv_ctx *ctx, cv_share x, unsigned bits, bool is_signed, unsigned amount,
                         cv_share out);

#endif
