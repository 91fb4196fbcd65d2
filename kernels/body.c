#include "kernels/body.h"

#include "kernels/shared/promote.h"
#include "kernels/view.h"
#include "mpc/crew.h"

cv_status cv_tensor_replace(cv_tensor **x, cv_tensor **made, cv_status status) {
    cv_tensor_release(*x);
    *x = *made;
    *made = NULL;
    return status;
}

cv_status cv_conform(cv_ctx *ctx, cv_tensor **x, cv_visibility visibility, const cv_type *shape) {
    cv_tensor *made = NULL;
    CV_TRY(cv_tensor_replace(x, &made, cv_promote(ctx, *x, visibility, &made)));
    if ((*x)->type.rank > 0)
        return CV_OK;
    return cv_tensor_replace(x, &made, cv_view_broadcast(*x, shape, NULL, &made));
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

typedef struct one_by_one {
    const cv_call *call;
    size_t region, argument_count, result_count, elements;
    cv_tensor *const *arguments;
    cv_tensor **singles; /* for each result, each of its elements */
} one_by_one;

static cv_status take_element(cv_tensor *x, size_t index, cv_tensor **out) {
    int64_t starts[CV_MAX_RANK], limits[CV_MAX_RANK], strides[CV_MAX_RANK];
    for (unsigned axis = x->type.rank; axis-- > 0; index /= (size_t)x->type.dims[axis]) {
        starts[axis] = (int64_t)index % x->type.dims[axis];
        limits[axis] = starts[axis] + 1;
        strides[axis] = 1;
    }
    cv_tensor *made = NULL;
    CV_TRY(cv_view_slice(x, starts, limits, strides, out));
    return cv_tensor_replace(out, &made,
                             cv_view_reshape(*out, &(cv_type){.dtype = x->type.dtype}, &made));
}

/* `scalars` takes the body's arguments, and then its results. */
static cv_status run_on_scalars(cv_ctx *ctx, const one_by_one *work, size_t index,
                                cv_tensor **scalars) {
    cv_tensor **results = scalars + work->argument_count;
    for (size_t i = 0; i < work->argument_count; i++)
        CV_TRY(take_element(work->arguments[i], index, &scalars[i]));
    CV_TRY(work->call->run_region(work->call, ctx, work->region, scalars, results));
    for (size_t i = 0; i < work->result_count; i++) {
        CV_TRY(cv_conform(ctx, &results[i], work->call->op->visibility,
                          &(cv_type){.rank = 1, .dims = {1}}));
        CV_TRY(cv_tensor_replace(&work->singles[i * work->elements + index], &results[i], CV_OK));
    }
    return CV_OK;
}

static cv_status run_on_element(cv_ctx *ctx, void *argument, size_t index, size_t one) {
    (void)one;
    const one_by_one *work = argument;
    size_t count = work->argument_count + work->result_count;
    cv_tensor **scalars;
    CV_TRY(cv_tensors_new(ctx, count, &scalars));
    return cv_tensors_release(scalars, count, run_on_scalars(ctx, work, index, scalars));
}

static cv_status run_on_elements(cv_ctx *ctx, one_by_one *work, cv_tensor **results) {
    CV_TRY(cv_for_tiles(ctx, work->elements, 1, run_on_element, work));
    for (size_t i = 0; i < work->result_count; i++) {
        cv_type type = work->arguments[0]->type;
        cv_tensor *made = NULL;
        type.dtype = work->call->op->regions[work->region]->results.at[i]->type.dtype;
        if (work->elements == 0) {
            CV_TRY(cv_tensor_new_here(ctx, &type, work->call->op->visibility, &results[i]));
            continue;
        }
        CV_TRY(cv_view_concatenate(work->singles + i * work->elements, work->elements, 0,
                                   &results[i]));
        CV_TRY(cv_tensor_replace(&results[i], &made, cv_view_reshape(results[i], &type, &made)));
    }
    return CV_OK;
}

cv_status cv_run_body(const cv_call *call, cv_ctx *ctx, size_t region, cv_tensor *const *arguments,
                      cv_tensor **results) {
    const cv_block *body = call->op->regions[region];
    if (runs_on_tensors(body)) {
        CV_TRY(call->run_region(call, ctx, region, arguments, results));
        for (size_t i = 0; i < body->results.count; i++)
            CV_TRY(cv_conform(ctx, &results[i], call->op->visibility, &arguments[0]->type));
        return CV_OK;
    }
    one_by_one work = {call,
                       region,
                       body->arguments.count,
                       body->results.count,
                       cv_type_count(&arguments[0]->type),
                       .arguments = arguments};
    size_t count = work.result_count * work.elements;
    void *mark = cv_ctx_mark(ctx);
    CV_TRY(cv_tensors_new(ctx, count, &work.singles));
    return cv_ctx_rewind(
        ctx, mark, cv_tensors_release(work.singles, count, run_on_elements(ctx, &work, results)));
}
