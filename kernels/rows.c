#include "kernels/rows.h"

#include "kernels/body.h"
#include "kernels/view.h"

cv_status cv_rows_take(size_t count, cv_tensor *const *x, int64_t first, int64_t rows, int64_t step,
                       cv_tensor **out) {
    int64_t starts[CV_MAX_RANK] = {first}, strides[CV_MAX_RANK] = {step};
    cv_type limits = x[0]->type;
    limits.dims[0] = rows == 0 ? first : first + (rows - 1) * step + 1;
    for (unsigned axis = 1; axis < limits.rank; axis++)
        strides[axis] = 1;
    cv_tensor *made = NULL;
    for (size_t i = 0; i < count; i++)
        CV_TRY(cv_tensor_replace(&out[i], &made,
                                 cv_view_slice(x[i], starts, limits.dims, strides, &made)));
    return CV_OK;
}

static cv_status join(size_t count, cv_tensor **x, cv_tensor *const *y, unsigned axis) {
    cv_tensor *made = NULL;
    for (size_t i = 0; i < count; i++)
        CV_TRY(cv_tensor_replace(&x[i], &made,
                                 cv_view_concatenate((cv_tensor *[]){x[i], y[i]}, 2, axis, &made)));
    return CV_OK;
}

cv_status cv_rows_append(size_t count, cv_tensor **x, cv_tensor *const *lower) {
    return lower[0]->type.dims[0] == 0 ? CV_OK : join(count, x, lower, 0);
}

cv_status cv_rows_interleave(size_t count, cv_tensor **x, cv_tensor *const *odd) {
    cv_type shape = x[0]->type;
    shape.dims[0] *= 2;
    CV_TRY(join(count, x, odd, 1));
    return cv_reshape_each(count, x, &shape);
}

cv_status cv_rows_reverse(size_t count, cv_tensor **x) {
    cv_tensor *made = NULL;
    for (size_t i = 0; i < count; i++)
        CV_TRY(cv_tensor_replace(&x[i], &made, cv_view_reverse(x[i], (int64_t[]){0}, 1, &made)));
    return CV_OK;
}

cv_status cv_reshape_each(size_t count, cv_tensor **x, const cv_type *shape) {
    cv_tensor *made = NULL;
    for (size_t i = 0; i < count; i++)
        CV_TRY(cv_tensor_replace(&x[i], &made, cv_view_reshape(x[i], shape, &made)));
    return CV_OK;
}
