#include "kernels/contraction.h"

#include "kernels/convolution.h"
#include "kernels/view.h"

/* A list of distinct axes of one tensor. */
typedef struct axis_list {
    int64_t at[CV_MAX_RANK];
    unsigned count;
} axis_list;

static unsigned mask_of(cv_ints axes) {
    unsigned mask = 0;
    for (size_t i = 0; i < axes.count; i++)
        mask |= 1u << axes.at[i];
    return mask;
}

static void append_listed(axis_list *list, cv_ints axes) {
    for (size_t i = 0; i < axes.count; i++)
        list->at[list->count++] = axes.at[i];
}

static void append_masked(axis_list *list, unsigned mask, const cv_type *type) {
    for (unsigned axis = 0; axis < type->rank; axis++)
        if ((mask >> axis) & 1)
            list->at[list->count++] = axis;
}

static size_t size_of(unsigned mask, const cv_type *type) {
    size_t size = 1;
    for (unsigned axis = 0; axis < type->rank; axis++)
        if ((mask >> axis) & 1)
            size *= (size_t)type->dims[axis];
    return size;
}

static cv_ints batching(const cv_op *op, unsigned side) {
    return cv_op_ints(op, side == 0 ? CV_ATTR_LHS_BATCHING : CV_ATTR_RHS_BATCHING);
}

static cv_ints contracting(const cv_op *op, unsigned side) {
    return cv_op_ints(op, side == 0 ? CV_ATTR_LHS_CONTRACTING : CV_ATTR_RHS_CONTRACTING);
}

static unsigned free_mask(const cv_op *op, unsigned side) {
    return ~(mask_of(batching(op, side)) | mask_of(contracting(op, side)));
}

cv_matmul_shape cv_product_shape(const cv_op *op) {
    if (op->code == CV_OP_CONVOLUTION)
        return cv_convolution_shape(op);
    const cv_type *lhs = &op->operands.at[0]->type, *rhs = &op->operands.at[1]->type;
    return (cv_matmul_shape){.batches = size_of(mask_of(batching(op, 0)), lhs),
                             .rows = size_of(free_mask(op, 0), lhs),
                             .depth = size_of(mask_of(contracting(op, 0)), lhs),
                             .columns = size_of(free_mask(op, 1), rhs)};
}

cv_status cv_product_operand(const cv_op *op, unsigned side, cv_tensor *x, cv_tensor **out) {
    if (op->code == CV_OP_CONVOLUTION)
        return cv_convolution_operand(op, side, x, out);
    axis_list order = {0};
    append_listed(&order, batching(op, side));
    if (side == 0)
        append_masked(&order, free_mask(op, side), &x->type);
    append_listed(&order, contracting(op, side));
    if (side == 1)
        append_masked(&order, free_mask(op, side), &x->type);
    return cv_view_transpose(x, order.at, out);
}

cv_status cv_contract(const cv_op *op, cv_multiplier multiply, size_t word_size, const void *a,
                      const void *b, void *out) {
    if (op->code == CV_OP_CONVOLUTION)
        return cv_convolve(op, multiply, word_size, a, b, out);
    return multiply(word_size, cv_product_shape(op), a, b, out);
}

cv_status cv_product_result(const cv_op *op, cv_tensor *products, cv_tensor **out) {
    if (op->code == CV_OP_CONVOLUTION)
        return cv_convolution_result(op, products, out);
    *out = cv_tensor_retain(products);
    return CV_OK;
}

cv_status cv_reduce_operand(const cv_op *op, cv_tensor *x, cv_tensor **out) {
    unsigned reduced = mask_of(cv_op_ints(op, CV_ATTR_DIMS));
    axis_list order = {0};
    append_masked(&order, reduced, &x->type);
    append_masked(&order, ~reduced, &x->type);
    cv_type matrix = {
        .rank = 2,
        .dims = {(int64_t)size_of(reduced, &x->type), (int64_t)size_of(~reduced, &x->type)}};
    cv_tensor *ordered;
    CV_TRY(cv_view_transpose(x, order.at, &ordered));
    cv_status status = cv_view_reshape(ordered, &matrix, out);
    cv_tensor_release(ordered);
    return status;
}

bool cv_reduce_applies(const cv_op *op, cv_opcode *out_code) {
    const cv_block *body = op->regions[op->region_count - 1];
    if (op->results.count != 1 || body->op_count != 1)
        return false;
    const cv_op *only = body->ops[0];
    if (!cv_opcode_is_elementwise(only->code) || only->operands.count != 2 ||
        body->results.at[0] != only->results.at[0])
        return false;
    cv_value *const *used = only->operands.at, *const *given = body->arguments.at;
    *out_code = only->code;
    return (used[0] == given[0] && used[1] == given[1]) ||
           (used[0] == given[1] && used[1] == given[0]);
}
