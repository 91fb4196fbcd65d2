/* Secrets as the difference of two words, for protocols with a dealer.
 *
 * The dealer knows a secret's mask, and every other party the masked word. Each side can apply any
 * function to its own word for nothing, and a product of the two sides costs one dealt word. So a
 * function that can be written as a short sum of such products takes a single round, whatever its
 * degree. What is computed from a side must not steer a branch or an address.
 *
 * What these give out are temporaries of the context. */
#ifndef CV_MPC_SIDES_H
#define CV_MPC_SIDES_H

#include "mpc/protocol.h"

/* x = masked − mask, or their XOR in the Boolean ring. They are not to be written to. */
cv_status cv_sides_of(cv_ctx *ctx, cv_share x, cv_sides *out);

/* Uninitialised room for the sides that `like` has. */
cv_status cv_sides_new(cv_ctx *ctx, cv_sides like, size_t size, cv_sides *out);

/* masked − mask as a share that is right in its low `bits` bits. No round, and `bits` bits dealt.
 * Overwrites the mask. */
cv_status cv_share_sides(cv_ctx *ctx, cv_sides x, unsigned bits, cv_share out);

/* Splits the dealer's `words` into one term for each party with a masked side; the others get NULL.
 * No round. Overwrites the words. */
cv_status cv_deal(cv_ctx *ctx, const cv_ring *ring, size_t count, uint8_t *words, uint8_t **term);

/* A sum of 0 for cv_reduce. A party with a masked side may add to its part 0 any linear function of
 * dealt terms that all of them compute alike, and the one that leads a constant too. */
cv_status cv_terms_new(cv_ctx *ctx, const cv_ring *ring, size_t count, cv_partial *out);

/* Adds `weight` times a row of bits to such a sum. No round, and one word dealt. */
cv_status cv_add_weighted_bits(cv_ctx *ctx, cv_share bits, cv_word weight, cv_partial sum);

#endif
