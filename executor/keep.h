/* Results that stay at the parties, to be inputs of later jobs. */
#ifndef CV_EXECUTOR_KEEP_H
#define CV_EXECUTOR_KEEP_H

#include "kernels/kernel.h"

/* Replaces `*result` by the same value under `destination`, which is its own visibility or secret,
 * with its planes dense and one after another. Call before the parties confirm. The caller releases
 * `*result`, even on failure. */
cv_status cv_keep(cv_ctx *ctx, cv_visibility destination, cv_tensor **result);

#endif
