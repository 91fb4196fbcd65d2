/* A reduce with any body, as a tree: each level runs the body once, on every pair of neighbouring
 * rows at the same time. Rows keep their order, and the initial value is the first. */
#include <math.h>

#include "graph/number.h"
#include "kernels/clear/clear.h"
#include "kernels/contraction.h"
#include "kernels/control.h"
#include "kernels/shared/promote.h"
#include "kernels/shared/shared.h"
#include "kernels/view.h"
#include "mpc/crew.h"

typedef struct tree {
    const cv_call *call;
    size_t inputs;
    cv_tensor **matrices;  /* for each input: a row for each value left, a column for each result */
    cv_tensor **arguments; /* the even rows of each, then the odd rows of each */
    cv_tensor **merged;    /* for each input */
    cv_tensor **singles;   /* for each input, each element of `merged`, when made one by one */
    size_t single_count;
} tree;

static cv_type matrix_type(cv_dtype dtype, int64_t rows, int64_t columns) {
    return (cv_type){dtype, 2, {rows, columns}};
}

/* Puts what a view function gave in the place of `*x`. */
static cv_status replace(cv_tensor **x, cv_tensor **made, cv_status status) {
    cv_tensor_release(*x);
    *x = *made;
    *made = NULL;
    return status;
}

static cv_status take_rows(cv_tensor *matrix, int64_t first, int64_t limit, int64_t step,
                           cv_tensor **out) {
    return cv_view_slice(matrix, (int64_t[]){first, 0}, (int64_t[]){limit, matrix->type.dims[1]},
                         (int64_t[]){step, 1}, out);
}

/* Gives `*x` the op's visibility and, if it is a scalar, this shape. */
static cv_status conform(cv_ctx *ctx, cv_tensor **x, int64_t rows, int64_t columns) {
    cv_tensor *made = NULL;
    cv_type shape = matrix_type((*x)->type.dtype, rows, columns);
    CV_TRY(replace(x, &made, cv_promote(ctx, *x, ctx->op->visibility, &made)));
    return (*x)->type.rank > 0 ? CV_OK
                               : replace(x, &made, cv_view_broadcast(*x, &shape, NULL, &made));
}

/* Puts `*lower` below `*upper`, and releases it. */
static cv_status stack(cv_tensor **upper, cv_tensor **lower) {
    cv_tensor *made = NULL;
    cv_status status = cv_view_concatenate((cv_tensor *[]){*upper, *lower}, 2, 0, &made);
    return cv_tensors_release(lower, 1, replace(upper, &made, status));
}

/* Whether the initial value is the −∞ of a maximum or the ∞ of a minimum, which changes nothing
 * but could add a level. */
static bool starts_from_infinity(const cv_call *call) {
    const cv_tensor *initial = call->operands[1];
    cv_opcode code;
    double value;
    if (!cv_reduce_applies(call->op, &code) || initial->layout.visibility != CV_PUBLIC ||
        cv_dtype_kind(initial->type.dtype) != CV_KIND_FLOAT)
        return false;
    cv_floats_load(&value, initial->plane[0], initial->type.dtype, 1);
    return isinf(value) && code == (value < 0 ? CV_OP_MAXIMUM : CV_OP_MINIMUM);
}

static cv_status plant(cv_ctx *ctx, void *argument, size_t input, size_t count) {
    (void)count;
    const tree *work = argument;
    const cv_call *call = work->call;
    cv_tensor **matrix = &work->matrices[input], **rows = &work->merged[input];
    CV_TRY(cv_promote(ctx, call->operands[input], call->op->visibility, matrix));
    CV_TRY(cv_reduce_operand(call->op, *matrix, rows));
    if ((*rows)->type.dims[0] > 0 && starts_from_infinity(call))
        return replace(matrix, rows, CV_OK);
    cv_tensor *initial = cv_tensor_retain(call->operands[work->inputs + input]);
    CV_TRY(replace(matrix, &initial, CV_OK));
    CV_TRY(conform(ctx, matrix, 1, (*rows)->type.dims[1]));
    return stack(matrix, rows);
}

/* Whether the body means the same on tensors as on each of their elements. */
static bool runs_on_tensors(const cv_block *body) {
    for (size_t i = 0; i < body->op_count; i++) {
        const cv_op *op = body->ops[i];
        if (!cv_opcode_is_elementwise(op->code) && op->code != CV_OP_CONSTANT)
            return false;
        if (op->results.at[0]->type.rank > 0)
            return false;
    }
    return true;
}

static cv_status take_element(cv_tensor *matrix, size_t index, cv_tensor **out) {
    int64_t row = (int64_t)index / matrix->type.dims[1],
            column = (int64_t)index % matrix->type.dims[1];
    cv_tensor *made = NULL;
    CV_TRY(cv_view_slice(matrix, (int64_t[]){row, column}, (int64_t[]){row + 1, column + 1},
                         (int64_t[]){1, 1}, out));
    return replace(out, &made,
                   cv_view_reshape(*out, &(cv_type){.dtype = matrix->type.dtype}, &made));
}

/* `scalars` takes the body's arguments, and then its results. */
static cv_status run_on_element(cv_ctx *ctx, const tree *work, size_t index, cv_tensor **scalars) {
    cv_tensor **results = scalars + 2 * work->inputs;
    for (size_t i = 0; i < 2 * work->inputs; i++)
        CV_TRY(take_element(work->arguments[i], index, &scalars[i]));
    CV_TRY(work->call->run_region(work->call, ctx, 0, scalars, results));
    for (size_t i = 0; i < work->inputs; i++) {
        CV_TRY(conform(ctx, &results[i], 1, 1));
        CV_TRY(replace(&work->singles[i * work->single_count + index], &results[i], CV_OK));
    }
    return CV_OK;
}

static cv_status merge_element(cv_ctx *ctx, void *argument, size_t index, size_t count) {
    (void)count;
    const tree *work = argument;
    cv_tensor **scalars;
    CV_TRY(cv_tensors_new(ctx, 3 * work->inputs, &scalars));
    return cv_tensors_release(scalars, 3 * work->inputs, run_on_element(ctx, work, index, scalars));
}

static cv_status merge_elements(tree *work) {
    CV_TRY(cv_for_tiles(work->call->ctx, work->single_count, 1, merge_element, work));
    for (size_t i = 0; i < work->inputs; i++) {
        cv_tensor **merged = &work->merged[i], *made = NULL;
        CV_TRY(cv_view_concatenate(work->singles + i * work->single_count, work->single_count, 0,
                                   merged));
        CV_TRY(replace(merged, &made, cv_view_reshape(*merged, &work->arguments[i]->type, &made)));
    }
    return CV_OK;
}

/* A body with shape ops or loops of its own runs once an element. */
static cv_status run_body(tree *work) {
    const cv_call *call = work->call;
    if (runs_on_tensors(call->op->regions[0]))
        return call->run_region(call, call->ctx, 0, work->arguments, work->merged);
    work->single_count = cv_type_count(&work->arguments[0]->type);
    size_t count = work->inputs * work->single_count;
    CV_TRY(cv_tensors_new(call->ctx, count, &work->singles));
    return cv_tensors_release(work->singles, count, merge_elements(work));
}

static cv_status merge_level(tree *work) {
    int64_t rows = work->matrices[0]->type.dims[0], paired = rows - rows % 2;
    for (size_t i = 0; i < 2 * work->inputs; i++)
        CV_TRY(take_rows(work->matrices[i % work->inputs], i >= work->inputs, paired, 2,
                         &work->arguments[i]));
    CV_TRY(cv_tensors_release(work->arguments, 2 * work->inputs, run_body(work)));
    for (size_t i = 0; i < work->inputs; i++) {
        cv_tensor **matrix = &work->matrices[i], **merged = &work->merged[i], *last = NULL;
        CV_TRY(conform(work->call->ctx, merged, rows / 2, (*matrix)->type.dims[1]));
        if (paired < rows) {
            CV_TRY(take_rows(*matrix, paired, rows, 1, &last));
            CV_TRY(stack(merged, &last));
        }
        CV_TRY(replace(matrix, merged, CV_OK));
    }
    return CV_OK;
}

static cv_status run_tree(tree *work) {
    const cv_call *call = work->call;
    CV_TRY(cv_for_tiles(call->ctx, work->inputs, 1, plant, work));
    while (cv_type_count(&work->matrices[0]->type) > cv_type_count(&call->op->results.at[0]->type))
        CV_TRY(merge_level(work));
    for (size_t i = 0; i < work->inputs; i++)
        CV_TRY(
            cv_view_reshape(work->matrices[i], &call->op->results.at[i]->type, &call->results[i]));
    return CV_OK;
}

cv_status cv_kernel_reduce(const cv_call *call) {
    bool is_secret = call->op->visibility == CV_SECRET;
    cv_opcode code;
    if (cv_reduce_applies(call->op, &code)) {
        if (!is_secret && cv_clear_can_fold(code))
            return cv_clear_fold(call, code);
        if (is_secret && code == CV_OP_ADD && call->operands[0]->type.dtype != CV_I1)
            return cv_shared_sum(call);
    }
    size_t inputs = call->op->results.count;
    cv_tensor **held;
    CV_TRY(cv_tensors_new(call->ctx, 4 * inputs, &held));
    tree work = {call, inputs, held, held + inputs, .merged = held + 3 * inputs};
    return cv_tensors_release(held, 4 * inputs, run_tree(&work));
}
