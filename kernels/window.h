/* Where the windows of a convolution, a reduce_window or a select_and_scatter lie. */
#ifndef CV_KERNELS_WINDOW_H
#define CV_KERNELS_WINDOW_H

#include "kernels/kernel.h"

typedef struct cv_window_axis {
    int64_t length; /* of the operand, before it is dilated and padded */
    int64_t size;   /* elements in a window */
    int64_t count;  /* windows */
    int64_t stride, low, high, base_dilation, dilation;
    bool is_reversed;
} cv_window_axis;

typedef struct cv_window {
    unsigned rank;
    cv_window_axis axes[CV_MAX_RANK];
} cv_window;

/* The spatial axes of a convolution, or all the axes of another op's first operand. */
cv_window cv_window_of(const cv_op *op);

/* The sizes of an operand of a reduce_window or a select_and_scatter, once it is dilated and
 * padded. Refuses what is too large for a tensor. */
cv_status cv_window_padded_type(const cv_window *window, cv_dtype dtype, cv_type *out);

/* Such an operand, of any layout. `fill` has rank 0 and the same layout. */
cv_status cv_window_pad(const cv_window *window, cv_tensor *x, cv_tensor *fill, cv_tensor **out);

#endif
