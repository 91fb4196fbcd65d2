/* The rules of ops that pad a tensor, or slide a window over it. */
#include <inttypes.h>

#include "graph/rules/rules.h"

static cv_status expect_positive(const cv_op *op, cv_attribute attribute, size_t length) {
    return cv_expect_items(op, attribute, length, 1, CV_MAX_EXTENT);
}

static cv_status expect_edges(const cv_op *op, size_t length) {
    CV_TRY(cv_expect_items(op, CV_ATTR_PAD_LOW, length, -CV_MAX_EXTENT, CV_MAX_EXTENT));
    return cv_expect_items(op, CV_ATTR_PAD_HIGH, length, -CV_MAX_EXTENT, CV_MAX_EXTENT);
}

/* The size of `size` elements that are `step` apart. */
static cv_status dilate(int64_t size, int64_t step, int64_t *out) {
    CV_REQUIRE(size - 1 <= (CV_MAX_EXTENT - 1) / step, CV_ERR_UNSUPPORTED,
               "a dilated size is past the limit of %" PRId64, CV_MAX_EXTENT);
    *out = size == 0 ? 0 : (size - 1) * step + 1;
    return CV_OK;
}

cv_status cv_rule_pad(const cv_op *op) {
    cv_type expected = *cv_operand_type(op, 0);
    CV_TRY(cv_expect_operand(op, 1, (cv_type){.dtype = expected.dtype}));
    CV_TRY(expect_edges(op, expected.rank));
    CV_TRY(cv_expect_items(op, CV_ATTR_PAD_INTERIOR, expected.rank, 0, CV_MAX_EXTENT));
    for (unsigned axis = 0; axis < expected.rank; axis++) {
        int64_t *size = &expected.dims[axis];
        CV_TRY(dilate(*size, cv_op_ints(op, CV_ATTR_PAD_INTERIOR).at[axis] + 1, size));
        *size +=
            cv_op_ints(op, CV_ATTR_PAD_LOW).at[axis] + cv_op_ints(op, CV_ATTR_PAD_HIGH).at[axis];
    }
    return cv_expect_result(op, expected);
}

static int64_t dilation(const cv_op *op, cv_attribute attribute, unsigned axis) {
    cv_ints items = cv_op_ints(op, attribute);
    return items.count > 0 ? items.at[axis] : 1;
}

/* Replaces each size of `space` with the number of places that `window` takes along it. Both the
 * window and the space with its padding must be small enough to be tensors. */
static cv_status count_windows(const cv_op *op, const cv_type *window, cv_type *space) {
    cv_type padded = *space;
    CV_TRY(expect_edges(op, space->rank));
    CV_TRY(expect_positive(op, CV_ATTR_STRIDES, space->rank));
    for (unsigned axis = 0; axis < space->rank; axis++) {
        int64_t low = cv_op_ints(op, CV_ATTR_PAD_LOW).at[axis];
        int64_t high = cv_op_ints(op, CV_ATTR_PAD_HIGH).at[axis];
        int64_t stride = cv_op_ints(op, CV_ATTR_STRIDES).at[axis];
        int64_t size;
        int64_t reach;
        CV_TRY(dilate(space->dims[axis], dilation(op, CV_ATTR_BASE_DILATIONS, axis), &size));
        CV_TRY(dilate(window->dims[axis], dilation(op, CV_ATTR_WINDOW_DILATIONS, axis), &reach));
        padded.dims[axis] = size + CV_MAX(low, 0) + CV_MAX(high, 0);
        size += low + high;
        space->dims[axis] = size == 0 || reach > size ? 0 : (size - reach) / stride + 1;
    }
    CV_TRY(cv_annotate(cv_type_check(window), "the window"));
    return cv_annotate(cv_type_check(&padded), "the padded operand");
}

static cv_status expect_dilations(const cv_op *op, size_t length) {
    CV_TRY(expect_positive(op, CV_ATTR_BASE_DILATIONS, length));
    return expect_positive(op, CV_ATTR_WINDOW_DILATIONS, length);
}

/* A tensor with an element for each window over the first operand. */
static cv_status grid_of_windows(const cv_op *op, cv_type *out) {
    cv_type window = *out = *cv_operand_type(op, 0);
    CV_TRY(expect_positive(op, CV_ATTR_WINDOW_SIZES, window.rank));
    for (unsigned axis = 0; axis < window.rank; axis++)
        window.dims[axis] = cv_op_ints(op, CV_ATTR_WINDOW_SIZES).at[axis];
    return count_windows(op, &window, out);
}

cv_status cv_rule_reduce_window(const cv_op *op) {
    cv_type grid;
    CV_TRY(cv_expect_reduction(op));
    CV_TRY(expect_dilations(op, cv_operand_type(op, 0)->rank));
    CV_TRY(grid_of_windows(op, &grid));
    return cv_expect_shapes(op, op->results, "result", &grid);
}

cv_status cv_rule_select_and_scatter(const cv_op *op) {
    cv_type grid;
    cv_values initial = {op->operands.at + 2, 1};
    CV_TRY(grid_of_windows(op, &grid));
    CV_TRY(cv_expect_operand(op, 1, grid));
    CV_TRY(cv_expect_operand(op, 2, (cv_type){.dtype = grid.dtype}));
    CV_TRY(cv_expect_all(op->regions[0]->arguments, "select argument", initial, 2));
    CV_TRY(cv_expect_verdict(op->regions[0], "select result", CV_I1));
    CV_TRY(cv_expect_fold(op, op->regions[1], 1));
    return cv_expect_result(op, *cv_operand_type(op, 0));
}

/* A tensor of a convolution, with its sizes in the order of its layout. */
typedef struct laid_out {
    int64_t outer, feature; /* the outer size is the batch, or the kernel's output features */
    cv_type space;
} laid_out;

static cv_status lay_out(const cv_op *op, cv_attribute layout, const cv_type *type, laid_out *out) {
    cv_axis_set taken = 0;
    CV_REQUIRE(type->rank >= 2 && type->rank == cv_result_type(op)->rank &&
                   type->dtype == cv_result_type(op)->dtype,
               CV_ERR_INPUT,
               "the operands and the result must have one element type and one rank, of 2 or more");
    CV_TRY(cv_expect_length(op, layout, type->rank));
    CV_TRY(cv_take_axes(op, layout, type, &taken));
    const int64_t *axes = cv_op_ints(op, layout).at;
    *out = (laid_out){type->dims[axes[0]], type->dims[axes[1]], {.dtype = type->dtype}};
    for (unsigned i = 2; i < type->rank; i++)
        out->space.dims[out->space.rank++] = type->dims[axes[i]];
    return CV_OK;
}

static cv_status expect_groups(const cv_op *op, const laid_out *input, const laid_out *kernel) {
    CV_TRY(expect_positive(op, CV_ATTR_FEATURE_GROUPS, 1));
    CV_TRY(expect_positive(op, CV_ATTR_BATCH_GROUPS, 1));
    int64_t features = cv_op_int(op, CV_ATTR_FEATURE_GROUPS);
    int64_t batches = cv_op_int(op, CV_ATTR_BATCH_GROUPS);
    CV_REQUIRE(features == 1 || batches == 1, CV_ERR_INPUT,
               "cannot have groups of both features and batches");
    CV_REQUIRE(input->outer % batches == 0 && input->feature % features == 0 &&
                   kernel->outer % (features * batches) == 0,
               CV_ERR_INPUT, "the sizes do not divide into %" PRId64 " groups", features * batches);
    CV_REQUIRE(kernel->feature == input->feature / features, CV_ERR_INPUT,
               "the kernel has %" PRId64 " input features, but must have %" PRId64, kernel->feature,
               input->feature / features);
    return CV_OK;
}

cv_status cv_rule_convolution(const cv_op *op) {
    laid_out input;
    laid_out kernel;
    CV_TRY(lay_out(op, CV_ATTR_INPUT_LAYOUT, cv_operand_type(op, 0), &input));
    CV_TRY(lay_out(op, CV_ATTR_KERNEL_LAYOUT, cv_operand_type(op, 1), &kernel));
    CV_TRY(lay_out(op, CV_ATTR_OUTPUT_LAYOUT, cv_result_type(op), &(laid_out){0}));
    CV_TRY(expect_groups(op, &input, &kernel));
    CV_TRY(expect_dilations(op, input.space.rank));
    CV_TRY(cv_expect_items(op, CV_ATTR_WINDOW_REVERSAL, input.space.rank, 0, 1));
    CV_TRY(count_windows(op, &kernel.space, &input.space));
    const int64_t *axes = cv_op_ints(op, CV_ATTR_OUTPUT_LAYOUT).at;
    cv_type expected = *cv_result_type(op);
    expected.dims[axes[0]] = input.outer / cv_op_int(op, CV_ATTR_BATCH_GROUPS);
    expected.dims[axes[1]] = kernel.outer;
    for (unsigned i = 0; i < input.space.rank; i++)
        expected.dims[axes[2 + i]] = input.space.dims[i];
    return cv_expect_result(op, expected);
}
