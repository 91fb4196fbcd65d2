/* Under the plain protocol nothing is secret, so each op's result can be held against its range. */
#ifndef CV_EXECUTOR_WATCH_H
#define CV_EXECUTOR_WATCH_H

#include "kernels/extremes/extremes.h"

/* After a secret op's kernel. Fails with the first value that left the range. A value outside a
 * function's domain, which a select may yet discard, becomes NaN or infinite instead, with
 * `results` flagged and the session's `first_nan` saying where. */
cv_status cv_watch_range(const cv_call *call, cv_extremes *results);

/* Fails with `first_nan` if that has reached this dense result. */
cv_status cv_watch_result(cv_ctx *ctx, const cv_tensor *result);

#endif
