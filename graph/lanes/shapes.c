/* The rules of ops that only need to be told of the new axis. */
#include "graph/lanes/rules.h"

/* A select's predicate and a clamp's bounds may be scalars, and stay so if no lane touches them. */
cv_status cv_widen_elementwise(cv_widening *w, const cv_op *op) {
    const cv_type *shape = &op->results.at[0]->type;
    cv_values operands = {0};
    for (size_t i = 0; i < op->operands.count; i++) {
        const cv_value *source = op->operands.at[i];
        cv_value *x = cv_widened(source);
        if (source->type.rank == shape->rank)
            CV_TRY(cv_emit_wide(w, source, &x));
        else if (cv_is_laned(source))
            CV_TRY(cv_emit_broadcast(w, &x, cv_wide_type(shape, w->lanes), 0));
        CV_TRY(cv_values_add(w->graph, &operands, x));
    }
    return cv_widen_with(w, op, operands, &(cv_op *){NULL});
}

/* No attribute names an axis. */
cv_status cv_widen_alike(cv_widening *w, const cv_op *op) {
    return cv_widen_first(w, op, op->operands.count, &(cv_op *){NULL});
}

/* `dims` lists the axes along which the op works. */
cv_status cv_widen_along(cv_widening *w, const cv_op *op) {
    cv_op *wide;
    CV_TRY(cv_widen_first(w, op, op->operands.count, &wide));
    return cv_shift_axes(w, wide, CV_ATTR_DIMS);
}

/* `dims` has an axis for each of the operand's. */
cv_status cv_widen_arrange(cv_widening *w, const cv_op *op) {
    cv_op *wide;
    CV_TRY(cv_widen_first(w, op, 1, &wide));
    return cv_lead_axes(w, wide, CV_ATTR_DIMS);
}

cv_status cv_widen_slice(cv_widening *w, const cv_op *op) {
    cv_op *wide;
    CV_TRY(cv_widen_first(w, op, 1, &wide));
    CV_TRY(cv_prepend(w, wide, CV_ATTR_STARTS, 0));
    CV_TRY(cv_prepend(w, wide, CV_ATTR_LIMITS, w->lanes));
    return cv_prepend(w, wide, CV_ATTR_STRIDES, 1);
}

static cv_status pad_lanes(cv_widening *w, const cv_op *op, cv_value *x, cv_value *value) {
    cv_op *wide;
    CV_TRY(cv_widen_with(w, op, CV_VALUES(x, value), &wide));
    CV_TRY(cv_prepend(w, wide, CV_ATTR_PAD_LOW, 0));
    CV_TRY(cv_prepend(w, wide, CV_ATTR_PAD_HIGH, 0));
    return cv_prepend(w, wide, CV_ATTR_PAD_INTERIOR, 0);
}

/* True where a pad's result has an element of its operand. */
static cv_status find_operand(cv_widening *w, const cv_op *op, cv_value **out) {
    cv_type inner = op->operands.at[0]->type, outer = op->results.at[0]->type;
    inner.dtype = outer.dtype = CV_I1;
    cv_value *yes, *no;
    CV_TRY(cv_emit_splat(w, inner, 1, &yes));
    CV_TRY(cv_emit_splat(w, (cv_type){.dtype = CV_I1}, 0, &no));
    CV_TRY(cv_emit(w, CV_OP_PAD, CV_VALUES(yes, no), outer, out));
    CV_TRY(cv_emit_parts(w, op, (*out)->op));
    return cv_emit_broadcast(w, out, cv_wide_type(&outer, w->lanes), 1);
}

/* A value that differs by lane is selected into the place of a padding of zeros. */
cv_status cv_widen_pad(cv_widening *w, const cv_op *op) {
    cv_value *x, *value = cv_widened(op->operands.at[1]), *zero, *is_operand;
    CV_TRY(cv_emit_wide(w, op->operands.at[0], &x));
    if (!cv_is_laned(op->operands.at[1]))
        return pad_lanes(w, op, x, value);
    cv_value **result = &cv_mark_of(op->results.at[0])->wide;
    CV_TRY(cv_emit_splat(w, op->operands.at[1]->type, 0, &zero));
    CV_TRY(pad_lanes(w, op, x, zero));
    CV_TRY(find_operand(w, op, &is_operand));
    CV_TRY(cv_emit_broadcast(w, &value, (*result)->type, 0));
    return cv_emit(w, CV_OP_SELECT, CV_VALUES(is_operand, *result, value), value->type, result);
}

/* The last operands are initial values, one for each result, and must be scalars. */
static size_t input_count(const cv_op *op) {
    return op->operands.count - op->results.count;
}

static bool starts_by_lane(const cv_op *op) {
    return cv_any_is_laned((cv_values){op->operands.at + input_count(op), op->results.count});
}

cv_status cv_widen_reduce(cv_widening *w, const cv_op *op) {
    if (starts_by_lane(op))
        return cv_widen_each(w, op);
    cv_op *wide;
    CV_TRY(cv_widen_first(w, op, input_count(op), &wide));
    return cv_shift_axes(w, wide, CV_ATTR_DIMS);
}

cv_status cv_widen_window(cv_widening *w, const cv_op *op) {
    if (starts_by_lane(op))
        return cv_widen_each(w, op);
    cv_op *wide;
    CV_TRY(cv_widen_first(w, op, input_count(op), &wide));
    CV_TRY(cv_prepend(w, wide, CV_ATTR_WINDOW_SIZES, 1));
    CV_TRY(cv_prepend(w, wide, CV_ATTR_STRIDES, 1));
    CV_TRY(cv_prepend(w, wide, CV_ATTR_PAD_LOW, 0));
    CV_TRY(cv_prepend(w, wide, CV_ATTR_PAD_HIGH, 0));
    if (op->code != CV_OP_REDUCE_WINDOW)
        return CV_OK;
    CV_TRY(cv_prepend(w, wide, CV_ATTR_BASE_DILATIONS, 1));
    return cv_prepend(w, wide, CV_ATTR_WINDOW_DILATIONS, 1);
}
