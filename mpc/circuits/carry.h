/* The carry out of a chain of positions, of which each may make a carry or pass one on. */
#ifndef CV_MPC_CIRCUITS_CARRY_H
#define CV_MPC_CIRCUITS_CARRY_H

#include "mpc/share.h"

/* `makes` and `passes` are Boolean sums with a row for each position, lowest first, and never both
 * set in one. Both are overwritten, and `out` becomes one row of `makes`. Takes ⌈log2 positions⌉
 * rounds. There is at least one position. */
cv_status cv_carry(cv_ctx *ctx, cv_partial makes, cv_partial passes, size_t positions,
                   cv_partial *out);

#endif
