#include "kernels/window.h"

#include "kernels/pad.h"

static int64_t item(const cv_op *op, cv_attribute attribute, unsigned index, int64_t absent) {
    cv_ints list = cv_op_ints(op, attribute);
    return index < list.count ? list.at[index] : absent;
}

/* The size of a convolution's tensor along a spatial axis. */
static int64_t spatial_size(const cv_op *op, const cv_value *x, cv_attribute layout,
                            unsigned axis) {
    return x->type.dims[cv_op_ints(op, layout).at[2 + axis]];
}

static void measure(const cv_op *op, unsigned axis, cv_window_axis *out) {
    cv_value *const *operands = op->operands.at;
    if (op->code == CV_OP_CONVOLUTION) {
        out->length = spatial_size(op, operands[0], CV_ATTR_INPUT_LAYOUT, axis);
        out->size = spatial_size(op, operands[1], CV_ATTR_KERNEL_LAYOUT, axis);
        out->count = spatial_size(op, op->results.at[0], CV_ATTR_OUTPUT_LAYOUT, axis);
        return;
    }
    const cv_value *windows = op->code == CV_OP_REDUCE_WINDOW ? op->results.at[0] : operands[1];
    out->length = operands[0]->type.dims[axis];
    out->size = cv_op_ints(op, CV_ATTR_WINDOW_SIZES).at[axis];
    out->count = windows->type.dims[axis];
}

cv_window cv_window_of(const cv_op *op) {
    cv_window window = {.rank = (unsigned)cv_op_ints(op, CV_ATTR_STRIDES).count};
    for (unsigned axis = 0; axis < window.rank; axis++) {
        window.axes[axis] = (cv_window_axis){
            .stride = item(op, CV_ATTR_STRIDES, axis, 1),
            .low = item(op, CV_ATTR_PAD_LOW, axis, 0),
            .high = item(op, CV_ATTR_PAD_HIGH, axis, 0),
            .base_dilation = item(op, CV_ATTR_BASE_DILATIONS, axis, 1),
            .dilation = item(op, CV_ATTR_WINDOW_DILATIONS, axis, 1),
            .is_reversed = item(op, CV_ATTR_WINDOW_REVERSAL, axis, 0) != 0,
        };
        measure(op, axis, &window.axes[axis]);
    }
    return window;
}

cv_status cv_window_padded_type(const cv_window *window, cv_dtype dtype, cv_type *out) {
    *out = (cv_type){.dtype = dtype, .rank = window->rank};
    for (unsigned i = 0; i < window->rank; i++) {
        const cv_window_axis *axis = &window->axes[i];
        int64_t dilated = axis->length == 0 ? 0 : (axis->length - 1) * axis->base_dilation + 1;
        out->dims[i] = axis->low + dilated + axis->high;
    }
    return cv_type_check(out);
}

cv_status cv_window_pad(const cv_window *window, cv_tensor *x, cv_tensor *fill, cv_tensor **out) {
    cv_type padded;
    CV_TRY(cv_window_padded_type(window, x->type.dtype, &padded));
    int64_t low[CV_MAX_RANK] = {0}, high[CV_MAX_RANK] = {0}, interior[CV_MAX_RANK] = {0};
    for (unsigned i = 0; i < window->rank; i++) {
        low[i] = window->axes[i].low;
        high[i] = window->axes[i].high;
        interior[i] = window->axes[i].base_dilation - 1;
    }
    return cv_view_pad(x, fill, low, high, interior, out);
}
