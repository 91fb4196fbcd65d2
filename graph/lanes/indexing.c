/* The rules of ops that read or write at indices. Where the indices differ by lane, the lane axis
 * is a batching axis or one more axis of indices, so no index can reach another lane's elements. */
#include "graph/lanes/rules.h"

/* Mends the attributes that a gather and a scatter share, given which sides have lanes. */
static cv_status readdress(cv_widening *w, cv_op *op, bool in_table, bool in_indices) {
    cv_status (*batch)(cv_widening *, cv_op *, cv_attribute) =
        in_table && in_indices ? cv_lead_axes : cv_shift_axes;
    if (in_table) {
        CV_TRY(cv_shift_axes(w, op, CV_ATTR_COLLAPSED_DIMS));
        CV_TRY(cv_shift_axes(w, op, CV_ATTR_INDEX_MAP));
        CV_TRY(batch(w, op, CV_ATTR_OPERAND_BATCHING));
    }
    if (in_indices) {
        CV_TRY(cv_shift_axes(w, op, CV_ATTR_INDEX_VECTOR_DIM));
        CV_TRY(batch(w, op, CV_ATTR_INDICES_BATCHING));
    }
    return (in_indices ? cv_shift_axes : cv_lead_axes)(w, op, CV_ATTR_WINDOW_DIMS);
}

static cv_status readdress_gather(cv_widening *w, cv_op *op, bool in_table, bool in_indices) {
    if (in_table)
        CV_TRY(cv_prepend(w, op, CV_ATTR_SLICE_SIZES, in_indices ? 1 : w->lanes));
    return readdress(w, op, in_table, in_indices);
}

cv_status cv_widen_gather(cv_widening *w, const cv_op *op) {
    cv_op *wide;
    CV_TRY(cv_widen_first(w, op, 0, &wide));
    return readdress_gather(w, wide, cv_is_laned(op->operands.at[0]),
                            cv_is_laned(op->operands.at[1]));
}

cv_status cv_widen_scatter(cv_widening *w, const cv_op *op) {
    size_t indices = op->results.count;
    cv_values operands;
    cv_op *wide;
    CV_TRY(cv_widen_values(w, op->operands, indices, &operands));
    for (size_t i = indices + 1; i < operands.count; i++)
        CV_TRY(cv_emit_wide(w, op->operands.at[i], &operands.at[i]));
    CV_TRY(cv_widen_with(w, op, operands, &wide));
    return readdress(w, wide, true, cv_is_laned(op->operands.at[indices]));
}

/* ---- Dynamic slices ---- */

static cv_values starts_of(const cv_op *op) {
    size_t rank = op->operands.at[0]->type.rank;
    return (cv_values){op->operands.at + op->operands.count - rank, rank};
}

/* Where all lanes start alike, the window just spans them. */
static cv_status span_lanes(cv_widening *w, const cv_op *op, cv_op **out) {
    cv_values starts = starts_of(op), operands;
    size_t tensors = op->operands.count - starts.count;
    cv_value *zero;
    CV_TRY(cv_widen_values(w, (cv_values){op->operands.at, tensors}, tensors, &operands));
    CV_TRY(cv_emit_splat(w, starts.count > 0 ? starts.at[0]->type : (cv_type){.dtype = CV_I32}, 0,
                         &zero));
    CV_TRY(cv_values_add(w->graph, &operands, zero));
    for (size_t i = 0; i < starts.count; i++)
        CV_TRY(cv_values_add(w->graph, &operands, cv_widened(starts.at[i])));
    return cv_widen_with(w, op, operands, out);
}

static cv_status clamp_start(cv_widening *w, cv_value **start, int64_t last) {
    cv_type scalar = {.dtype = (*start)->type.dtype};
    unsigned bits = cv_dtype_bits(scalar.dtype) - (cv_dtype_kind(scalar.dtype) == CV_KIND_SIGNED);
    cv_value *low, *high;
    CV_TRY(cv_emit_splat(w, scalar, 0, &low));
    CV_TRY(cv_emit_splat(w, scalar, CV_MIN(last, (INT64_C(1) << CV_MIN(bits, 62)) - 1), &high));
    return cv_emit(w, CV_OP_CLAMP, CV_VALUES(low, *start, high), (*start)->type, start);
}

/* The starts as a matrix with a row for each lane, and the axis that each column is for. */
typedef struct addresses {
    cv_value *matrix;
    int64_t axes[CV_MAX_RANK];
    size_t count;
} addresses;

/* A public start on an axis that the window covers counts for nothing, and is left out so that it
 * does not become secret beside the others. A gather clamps by itself, and a scatter does not. */
static cv_status collect_starts(cv_widening *w, const cv_op *op, const cv_type *window,
                                addresses *out) {
    cv_values starts = starts_of(op);
    cv_value *columns[CV_MAX_RANK];
    out->count = 0;
    for (unsigned axis = 0; axis < starts.count; axis++) {
        const cv_value *start = starts.at[axis];
        int64_t last = op->operands.at[0]->type.dims[axis] - window->dims[axis];
        if (last == 0 && start->visibility == CV_PUBLIC && !cv_is_laned(start))
            continue;
        cv_value **column = &columns[out->count];
        *column = cv_widened(start);
        if (op->code == CV_OP_DYNAMIC_UPDATE_SLICE)
            CV_TRY(clamp_start(w, column, last));
        CV_TRY(cv_emit_broadcast(w, column, (cv_type){.rank = 2, .dims = {w->lanes, 1}}, 0));
        out->axes[out->count++] = axis;
    }
    return cv_emit_concatenate(w, (cv_values){columns, out->count}, 1, &out->matrix);
}

/* A gather or a scatter with the attributes that one lane's would have. */
static cv_status emit_addressed(cv_widening *w, const cv_op *op, cv_opcode code, cv_values operands,
                                const addresses *at, cv_op **out) {
    const cv_value *result = op->results.at[0];
    cv_value **wide = &cv_mark_of(result)->wide;
    int64_t all_axes[CV_MAX_RANK];
    for (unsigned axis = 0; axis < result->type.rank; axis++)
        all_axes[axis] = axis;
    CV_TRY(cv_emit(w, code, operands, cv_wide_type(&result->type, w->lanes), wide));
    *out = (*wide)->op;
    CV_TRY(cv_emit_parts(w, op, *out));
    CV_TRY(cv_emit_ints(w, *out, CV_ATTR_WINDOW_DIMS, (cv_ints){all_axes, result->type.rank}));
    CV_TRY(cv_emit_ints(w, *out, CV_ATTR_INDEX_MAP, (cv_ints){at->axes, at->count}));
    return cv_emit_ints(w, *out, CV_ATTR_INDEX_VECTOR_DIM, CV_INTS(0));
}

cv_status cv_widen_dynamic_slice(cv_widening *w, const cv_op *op) {
    cv_op *wide;
    if (!cv_any_is_laned(starts_of(op))) {
        CV_TRY(span_lanes(w, op, &wide));
        return cv_prepend(w, wide, CV_ATTR_SLICE_SIZES, w->lanes);
    }
    const cv_value *table = op->operands.at[0];
    addresses at;
    CV_TRY(collect_starts(w, op, &op->results.at[0]->type, &at));
    CV_TRY(
        emit_addressed(w, op, CV_OP_GATHER, CV_VALUES(cv_widened(table), at.matrix), &at, &wide));
    return readdress_gather(w, wide, cv_is_laned(table), true);
}

static cv_status add_overwriting_body(cv_widening *w, cv_op *scatter) {
    cv_type scalar = {.dtype = scatter->results.at[0]->type.dtype};
    cv_block *body;
    CV_TRY(cv_op_add_region(w->graph, w->block, scatter, &body));
    CV_TRY(cv_block_add_argument(w->graph, body, &scalar));
    CV_TRY(cv_block_add_argument(w->graph, body, &scalar));
    return cv_values_add(w->graph, &body->results, body->arguments.at[1]);
}

cv_status cv_widen_dynamic_update(cv_widening *w, const cv_op *op) {
    cv_op *wide;
    if (!cv_any_is_laned(starts_of(op)))
        return span_lanes(w, op, &wide);
    cv_value *table, *update;
    addresses at;
    CV_TRY(cv_emit_wide(w, op->operands.at[0], &table));
    CV_TRY(cv_emit_wide(w, op->operands.at[1], &update));
    CV_TRY(collect_starts(w, op, &op->operands.at[1]->type, &at));
    CV_TRY(emit_addressed(w, op, CV_OP_SCATTER, CV_VALUES(table, at.matrix, update), &at, &wide));
    CV_TRY(cv_emit_ints(w, wide, CV_ATTR_UNIQUE_INDICES, CV_INTS(1)));
    CV_TRY(add_overwriting_body(w, wide));
    return readdress(w, wide, true, true);
}
