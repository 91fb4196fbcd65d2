/* Rearranges the rows, along axis 0, of `count` tensors of one shape and any layouts. Each function
 * replaces the tensors that it writes, which may be NULL, and the caller releases them even on
 * failure. */
#ifndef CV_KERNELS_ROWS_H
#define CV_KERNELS_ROWS_H

#include "kernels/tensor.h"

/* `rows` rows from `first` on, `step` apart. `out` may be `x`. */
cv_status cv_rows_take(size_t count, cv_tensor *const *x, int64_t first, int64_t rows, int64_t step,
                       cv_tensor **out);

/* Puts the rows of `lower` below those of `x`. */
cv_status cv_rows_append(size_t count, cv_tensor **x, cv_tensor *const *lower);

/* Puts a row of `odd` after each row of `x`. They are matrices of one shape. */
cv_status cv_rows_interleave(size_t count, cv_tensor **x, cv_tensor *const *odd);

cv_status cv_rows_reverse(size_t count, cv_tensor **x);

cv_status cv_reshape_each(size_t count, cv_tensor **x, const cv_type *shape);

#endif
