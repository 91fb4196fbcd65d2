/* Fixed-point values times one public real factor, which keeps all its bits. */
#ifndef CV_KERNELS_SHARED_SCALING_H
#define CV_KERNELS_SHARED_SCALING_H

#include "mpc/share.h"

/* x·factor, for a finite factor. A whole one is free, and 2^−n costs one truncation. `out` may be
 * `x`. */
cv_status cv_times_factor(cv_ctx *ctx, cv_share x, double factor, cv_share out);

/* Ends a sum of fixed-point products, times `factor`, of which 0 stands for none. It takes the
 * rounds of the truncation alone, and with a factor of 2^−n about its bytes. */
cv_status cv_truncate_scaled(cv_ctx *ctx, cv_partial sum, double factor, cv_share out);

#endif
