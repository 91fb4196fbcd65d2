/* A word that has wrapped looks like any other, so arithmetic is done again in floating point. */
#include "executor/watch.h"

#include <math.h>

#include "executor/table.h"
#include "graph/number.h"
#include "kernels/body.h"
#include "kernels/clear/clear.h"
#include "kernels/contraction.h"
#include "kernels/shared/promote.h"
#include "kernels/shared/tile.h"
#include "kernels/view.h"

enum { MOST_OPERANDS = 3 };

static bool is_plain_sum(const cv_op *op) {
    cv_opcode code;
    return op->code == CV_OP_REDUCE && cv_reduce_applies(op, &code) && code == CV_OP_ADD;
}

/* Whether the result has twice the fraction bits on its way, and so the narrower range. */
static bool is_product(const cv_op *op) {
    switch (op->code) {
    case CV_OP_MULTIPLY:
    case CV_OP_DOT_GENERAL:
    case CV_OP_CONVOLUTION:
        return op->operands.at[0]->visibility != CV_PUBLIC &&
               op->operands.at[1]->visibility != CV_PUBLIC;
    case CV_OP_DIVIDE:
        return op->operands.at[1]->visibility != CV_PUBLIC;
    case CV_OP_EXPONENTIAL:
    case CV_OP_EXPONENTIAL_MINUS_ONE:
    case CV_OP_POWER:
    case CV_OP_SINH:
    case CV_OP_COSH:
    case CV_OP_TAN:
        return true;
    default:
        return false;
    }
}

/* Whether an infinity is the op's value at some number, and not an overflow. */
static bool has_pole(const cv_op *op) {
    return op->code == CV_OP_DIVIDE || op->code == CV_OP_RSQRT || op->code == CV_OP_POWER ||
           op->code == CV_OP_LOG || op->code == CV_OP_LOG_PLUS_ONE || op->code == CV_OP_ATANH ||
           op->code == CV_OP_NORM_DIVIDE;
}

static bool computes(const cv_op *op) {
    return cv_opcode_is_elementwise(op->code) || op->code == CV_OP_DOT_GENERAL ||
           op->code == CV_OP_CONVOLUTION || is_plain_sum(op);
}

/* Replaces `*x` by a dense tensor in the clear. */
static cv_status reveal(const cv_scheme *scheme, cv_tensor **x) {
    cv_tensor *made = NULL;
    CV_TRY(cv_tensor_replace(x, &made, cv_view_dense(*x, &made)));
    if ((*x)->layout.visibility != CV_SECRET)
        return CV_OK;
    CV_TRY(cv_tensor_new(&(*x)->type, cv_clear_layout((*x)->type.dtype, CV_PUBLIC), &made));
    cv_decode(scheme, made->type.dtype, (*x)->plane[0], cv_type_count(&made->type), made->plane[0]);
    return cv_tensor_replace(x, &made, CV_OK);
}

/* `held` takes the operands and then the result, all in the clear. */
static cv_status compute_in_the_clear(const cv_call *call, cv_tensor **held) {
    cv_op op = *call->op;
    op.visibility = CV_PUBLIC;
    for (size_t i = 0; i < op.operands.count; i++) {
        held[i] = cv_tensor_retain(call->operands[i]);
        CV_TRY(reveal(cv_ctx_scheme(call->ctx), &held[i]));
    }
    const char *lack;
    cv_call clear = {
        .ctx = call->ctx, .op = &op, .operands = held, .results = &held[MOST_OPERANDS]};
    CV_TRY(is_plain_sum(&op) ? cv_clear_fold(&clear, CV_OP_ADD)
                             : cv_kernel_for(&op, &lack)(&clear));
    return reveal(cv_ctx_scheme(call->ctx), clear.results);
}

static cv_status out_of_range(const cv_scheme *scheme, double value, bool is_of_product) {
    return CV_FAIL(
        CV_ERR_RANGE,
        "the value %g is out of range: %s must be finite and below 2^%u in size; scale the "
        "data%s",
        value, is_of_product ? "a product, quotient or function" : "a secret float",
        cv_range_bits(scheme) - (is_of_product ? scheme->fraction_bits + 1 : 0),
        scheme->ring->bits < 128 ? ", or use --ring 128" : "");
}

static double float_at(const cv_tensor *x, size_t index) {
    double value;
    cv_floats_load(&value, x->plane[0] + index * x->layout.element_size, x->type.dtype, 1);
    return value;
}

static cv_word size_of(const cv_ring *ring, cv_word word) {
    return CV_MIN(word, -word & cv_low_bits(ring->bits));
}

static bool is_extreme_word(const cv_ring *ring, cv_word word) {
    return size_of(ring, word) >= cv_extreme_word(ring, 0);
}

/* `words` is the kernel's dense result, and `exact` the same in floating point. */
static cv_status compare(const cv_call *call, cv_tensor *words, const cv_tensor *exact,
                         cv_extremes *flags) {
    const cv_scheme *scheme = cv_ctx_scheme(call->ctx);
    bool is_of_product = is_product(call->op), had_extremes = *flags != 0;
    double limit =
        ldexp(cv_finite_limit(scheme), is_of_product ? -(int)scheme->fraction_bits - 1 : 0);
    for (size_t i = 0; i < cv_type_count(&exact->type); i++) {
        double value = float_at(exact, i);
        if (fabs(value) < limit ||
            (had_extremes &&
             is_extreme_word(scheme->ring, cv_ring_get(scheme->ring, words->plane[0], i))))
            continue;
        cv_status status = out_of_range(scheme, value, is_of_product);
        if (!isnan(value) && !(isinf(value) && has_pole(call->op)))
            return status;
        cv_error_keep(&call->ctx->session->first_nan, cv_op_annotate(status, call->op));
        cv_ring_set(scheme->ring, words->plane[0], i, cv_extreme_word(scheme->ring, value));
        *flags = CV_MAY_BE_ANYTHING;
    }
    return CV_OK;
}

static cv_status watch_arithmetic(const cv_call *call, cv_extremes *flags, cv_tensor **held) {
    cv_tensor *made = NULL;
    CV_TRY(compute_in_the_clear(call, held));
    CV_TRY(cv_tensor_replace(call->results, &made, cv_view_dense(call->results[0], &made)));
    return compare(call, call->results[0], held[MOST_OPERANDS], flags);
}

/* Windows and scatters add words without running their bodies, which the spare top bit shows. */
static cv_status watch_words(const cv_scheme *scheme, cv_tensor **result) {
    cv_tensor *made = NULL;
    CV_TRY(cv_tensor_replace(result, &made, cv_view_dense(*result, &made)));
    for (size_t i = 0; i < cv_type_count(&(*result)->type); i++) {
        cv_word word = cv_ring_get(scheme->ring, (*result)->plane[0], i);
        unsigned spare = 128 - scheme->ring->bits;
        if (is_extreme_word(scheme->ring, word))
            return out_of_range(
                scheme,
                ldexp((double)((__int128)(word << spare) >> spare), -(int)scheme->fraction_bits),
                false);
    }
    return CV_OK;
}

cv_status cv_watch_range(const cv_call *call, cv_extremes *results) {
    const cv_op *op = call->op;
    if (op->results.count == 0 || cv_dtype_kind(op->results.at[0]->type.dtype) != CV_KIND_FLOAT)
        return CV_OK;
    if (computes(op)) {
        cv_tensor *held[MOST_OPERANDS + 1] = {NULL};
        return cv_tensors_release(held, CV_COUNT(held), watch_arithmetic(call, results, held));
    }
    bool has_body = op->region_count > 0 && op->code != CV_OP_CASE;
    if (has_body && call->ctx->session->first_nan.code != CV_OK)
        results[0] = CV_MAY_BE_ANYTHING;
    return has_body && results[0] == 0 ? watch_words(cv_ctx_scheme(call->ctx), call->results)
                                       : CV_OK;
}

cv_status cv_watch_result(cv_ctx *ctx, const cv_tensor *result) {
    const cv_ring *ring = cv_ctx_scheme(ctx)->ring;
    if (cv_dtype_kind(result->type.dtype) != CV_KIND_FLOAT)
        return CV_OK;
    for (size_t i = 0; i < cv_type_count(&result->type); i++)
        if (size_of(ring, cv_ring_get(ring, result->plane[0], i)) >=
            cv_extreme_word(ring, INFINITY))
            return cv_error_raise(&ctx->session->first_nan);
    return CV_OK;
}
