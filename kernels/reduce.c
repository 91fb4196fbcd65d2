/* A reduce with any body, as a tree: each level runs the body once, on every pair of neighbouring
 * rows at the same time. Rows keep their order, and the initial value is the first. */
#include <math.h>

#include "graph/number.h"
#include "kernels/body.h"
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
} tree;

static cv_status take_rows(cv_tensor *matrix, int64_t first, int64_t limit, int64_t step,
                           cv_tensor **out) {
    return cv_view_slice(matrix, (int64_t[]){first, 0}, (int64_t[]){limit, matrix->type.dims[1]},
                         (int64_t[]){step, 1}, out);
}

/* Puts `*lower` below `*upper`, and releases it. */
static cv_status stack(cv_tensor **upper, cv_tensor **lower) {
    cv_tensor *made = NULL;
    cv_status status = cv_view_concatenate((cv_tensor *[]){*upper, *lower}, 2, 0, &made);
    return cv_tensors_release(lower, 1, cv_tensor_replace(upper, &made, status));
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
        return cv_tensor_replace(matrix, rows, CV_OK);
    cv_tensor *initial = cv_tensor_retain(call->operands[work->inputs + input]);
    CV_TRY(cv_tensor_replace(matrix, &initial, CV_OK));
    CV_TRY(cv_conform(ctx, matrix, call->op->visibility,
                      &(cv_type){.rank = 2, .dims = {1, (*rows)->type.dims[1]}}));
    return stack(matrix, rows);
}

static cv_status merge_level(tree *work) {
    int64_t rows = work->matrices[0]->type.dims[0], paired = rows - rows % 2;
    for (size_t i = 0; i < 2 * work->inputs; i++)
        CV_TRY(take_rows(work->matrices[i % work->inputs], i >= work->inputs, paired, 2,
                         &work->arguments[i]));
    CV_TRY(cv_tensors_release(
        work->arguments, 2 * work->inputs,
        cv_run_body(work->call, work->call->ctx, 0, work->arguments, work->merged)));
    for (size_t i = 0; i < work->inputs; i++) {
        cv_tensor **matrix = &work->matrices[i], **merged = &work->merged[i], *last = NULL;
        if (paired < rows) {
            CV_TRY(take_rows(*matrix, paired, rows, 1, &last));
            CV_TRY(stack(merged, &last));
        }
        CV_TRY(cv_tensor_replace(matrix, merged, CV_OK));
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
        if (is_secret && code == CV_OP_ADD && !call->has_extremes &&
            call->operands[0]->type.dtype != CV_I1)
            return cv_shared_sum(call);
    }
    size_t inputs = call->op->results.count;
    cv_tensor **held;
    CV_TRY(cv_tensors_new(call->ctx, 4 * inputs, &held));
    tree work = {call, inputs, held, held + inputs, .merged = held + 3 * inputs};
    return cv_tensors_release(held, 4 * inputs, run_tree(&work));
}
