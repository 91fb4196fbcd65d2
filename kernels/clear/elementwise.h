/* What the other kernels in the clear use of the element-wise ones. */
#ifndef CV_KERNELS_CLEAR_ELEMENTWISE_H
#define CV_KERNELS_CLEAR_ELEMENTWISE_H

#include "kernels/tensor.h"

/* The convert op on a tensor in the clear, as a new dense tensor of the same visibility. */
cv_status cv_clear_convert(cv_tensor *x, cv_dtype dtype, cv_tensor **out);

#endif
