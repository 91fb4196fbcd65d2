/* Rearrangements of tensors of any layout. Each gives a new reference in `out`, and shares its
 * operand's storage where it can. Large copies go through cv_parallel_for. Arguments are trusted
 * to fit, as the verifier's rules for the op of the same name have it. */
#ifndef CV_KERNELS_VIEW_H
#define CV_KERNELS_VIEW_H

#include "kernels/tensor.h"

/* `shape` gives the rank and sizes, and axis k of `x` becomes axis dims[k]. */
cv_status cv_view_broadcast(cv_tensor *x, const cv_type *shape, const int64_t *dims,
                            cv_tensor **out);

/* Axis k of the result is axis permutation[k] of `x`. */
cv_status cv_view_transpose(cv_tensor *x, const int64_t *permutation, cv_tensor **out);

cv_status cv_view_slice(cv_tensor *x, const int64_t *starts, const int64_t *limits,
                        const int64_t *strides, cv_tensor **out);
cv_status cv_view_reverse(cv_tensor *x, const int64_t *dims, size_t dim_count, cv_tensor **out);

/* Copies only if no strides give the new shape. */
cv_status cv_view_reshape(cv_tensor *x, const cv_type *shape, cv_tensor **out);

/* Copies only if `x` is not dense. */
cv_status cv_view_dense(cv_tensor *x, cv_tensor **out);

/* The same elements under another visibility with the same planes, as public to private. */
cv_status cv_view_relabel(cv_tensor *x, cv_visibility visibility, cv_tensor **out);

/* The pieces all have the planes and element size of the first, whose layout the result takes. It
 * is extended if they all are. */
cv_status cv_view_concatenate(cv_tensor *const *pieces, size_t count, unsigned axis,
                              cv_tensor **out);

#endif
