/* Exact products of shares, and the barrel shifter that is built from them. */
#ifndef CV_KERNELS_INDEX_SHIFTER_H
#define CV_KERNELS_INDEX_SHIFTER_H

#include "kernels/index/blocks.h"
#include "mpc/share.h"
#include "runtime/matmul.h"

/* a·b as a sum that is not yet a share, and a temporary of the context. No messages. */
cv_status cv_matrix_partial(cv_ctx *ctx, cv_matmul_shape shape, cv_share a, cv_share b,
                            cv_partial *out);

/* A sum of any size as whole words. 1 round. */
cv_status cv_reduce_whole(cv_ctx *ctx, cv_partial sum, cv_share out);

/* Both work on `count` windows, in place: `x` has room for a block each, and holds the blocks or
 * the windows at its start, without gaps. `bits` has a row of `count` words for each step. A step
 * is 1 round, and one product for each word that it keeps. */
cv_status cv_narrow_to_windows(cv_ctx *ctx, const cv_geometry *geometry, const cv_blocks *blocks,
                               cv_share bits, size_t count, cv_share x);

/* The transpose: the rest of each block is zeros. */
cv_status cv_widen_to_blocks(cv_ctx *ctx, const cv_geometry *geometry, const cv_blocks *blocks,
                             cv_share bits, size_t count, cv_share x);

#endif
