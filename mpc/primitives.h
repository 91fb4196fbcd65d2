/* The job's protocol, as mpc/protocol.h describes it. Each call frees its own temporaries. */
#ifndef CV_MPC_PRIMITIVES_H
#define CV_MPC_PRIMITIVES_H

#include "mpc/protocol.h"

extern const cv_bilinear cv_elementwise;

cv_status cv_input(cv_ctx *ctx, unsigned owner, const void *values, cv_share out);
void cv_constant(cv_ctx *ctx, const void *values, cv_share out);
cv_status cv_random_share(cv_ctx *ctx, cv_share out);
cv_status cv_open(cv_ctx *ctx, cv_share x, uint32_t recipients, void *out);

/* Runs the protocol's check, if it has one. It must come before cv_release. */
cv_status cv_check(cv_ctx *ctx);

/* The released words are 0 above their low `bits` bits, and so say nothing of those of x. */
cv_status cv_release(cv_ctx *ctx, cv_share x, unsigned bits, void *out);

/* Adds the same public word to every element of `x`, in place. */
cv_status cv_add_word(cv_ctx *ctx, cv_word value, cv_share x);

cv_status cv_add_product(cv_ctx *ctx, cv_partial *sum, const cv_bilinear *map, cv_share x,
                         cv_share y);
cv_status cv_add_share(cv_ctx *ctx, cv_partial *sum, cv_share x);
cv_status cv_reduce(cv_ctx *ctx, cv_partial sum, unsigned bits, cv_share out);
cv_status cv_truncate_partial(cv_ctx *ctx, cv_partial sum, unsigned shift, cv_share out);
cv_status cv_truncate(cv_ctx *ctx, cv_share x, unsigned shift, cv_share out);
cv_status cv_scale(cv_ctx *ctx, cv_share x, const double *factors, cv_share out);
cv_status cv_addends(cv_ctx *ctx, cv_share x, unsigned low, unsigned high, cv_share a, cv_share b);
cv_status cv_bit_to_ring(cv_ctx *ctx, cv_share bits, cv_share out);
cv_status cv_bit_to_low_bits(cv_ctx *ctx, cv_share bits, unsigned width, cv_share out);

/* Only for a protocol that has them. */
cv_status cv_scale_partial(cv_ctx *ctx, cv_partial sum, double factor, cv_share out);
cv_status cv_permute(cv_ctx *ctx, size_t length, cv_column destinations, const cv_column *columns,
                     size_t count);

/* x·y, element by element, right in its low `bits` bits. On Boolean shares it is AND. */
cv_status cv_multiply(cv_ctx *ctx, cv_share x, cv_share y, unsigned bits, cv_share out);

/* x·y / 2^shift, element by element. */
cv_status cv_multiply_fixed(cv_ctx *ctx, cv_share x, cv_share y, unsigned shift, cv_share out);

#endif
