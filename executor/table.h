/* The one table through which ops reach their kernels. */
#ifndef CV_EXECUTOR_TABLE_H
#define CV_EXECUTOR_TABLE_H

#include "kernels/kernel.h"

/* The kernel for an op with its visibility inferred. Without one, returns NULL and sets `*lack` to
 * what cannot be done, such as "secret values". */
cv_kernel cv_kernel_for(const cv_op *op, const char **lack);

#endif
