/* What stands behind covey_type and covey_tensor. Any thread may call. */
#ifndef CV_CLIENT_TENSOR_H
#define CV_CLIENT_TENSOR_H

#include "covey.h"
#include "graph/type.h"

struct covey_type {
    cv_type inner;
};

struct covey_tensor {
    covey_type type;
    void *elements; /* never NULL */
    char *path;     /* of the file that it came from, or NULL */
};

/* A tensor whose elements the caller fills. Checks the type. */
cv_status cv_blank_tensor(const cv_type *type, covey_tensor **out);

/* A copy of a tensor of floats in another float type. */
cv_status cv_converted_tensor(const covey_tensor *tensor, cv_dtype dtype, covey_tensor **out);

#endif
