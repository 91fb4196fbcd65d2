/* The rules of ops that read or write at indices that they are given. */
#include <inttypes.h>

#include "graph/rules/rules.h"

static cv_status expect_indices(const cv_op *op, size_t index) {
    cv_dtype dtype = cv_operand_type(op, index)->dtype;
    cv_kind kind = cv_dtype_kind(dtype);
    CV_REQUIRE(kind == CV_KIND_SIGNED || kind == CV_KIND_UNSIGNED, CV_ERR_INPUT,
               "indices cannot be of type %s", cv_dtype_name(dtype));
    return CV_OK;
}

/* From `first` on, the operands are a start for each axis of operand 0. */
static cv_status expect_starts(const cv_op *op, size_t first) {
    CV_REQUIRE(op->operands.count > 0, CV_ERR_INPUT, "needs at least one operand");
    CV_TRY(cv_expect_count(op->operands, "operand", first + cv_operand_type(op, 0)->rank));
    for (size_t i = first; i < op->operands.count; i++) {
        CV_TRY(expect_indices(op, i));
        CV_TRY(cv_expect_operand(op, i, (cv_type){.dtype = cv_operand_type(op, first)->dtype}));
    }
    return CV_OK;
}

static cv_status expect_part(const cv_type *part, const cv_type *whole) {
    bool fits = part->rank == whole->rank && part->dtype == whole->dtype;
    for (unsigned axis = 0; fits && axis < whole->rank; axis++)
        fits = part->dims[axis] <= whole->dims[axis];
    CV_REQUIRE(fits, CV_ERR_INPUT, "%s does not fit in %s", cv_type_name(part).text,
               cv_type_name(whole).text);
    return CV_OK;
}

static cv_status slice_type(const cv_op *op, cv_type *out) {
    *out = *cv_operand_type(op, 0);
    CV_TRY(cv_expect_items(op, CV_ATTR_SLICE_SIZES, out->rank, 0, CV_MAX_EXTENT));
    for (unsigned axis = 0; axis < out->rank; axis++)
        out->dims[axis] = cv_op_ints(op, CV_ATTR_SLICE_SIZES).at[axis];
    return expect_part(out, cv_operand_type(op, 0));
}

cv_status cv_rule_dynamic_slice(const cv_op *op) {
    cv_type slice;
    CV_TRY(expect_starts(op, 1));
    CV_TRY(slice_type(op, &slice));
    return cv_expect_result(op, slice);
}

cv_status cv_rule_dynamic_update(const cv_op *op) {
    CV_TRY(expect_starts(op, 2));
    CV_TRY(expect_part(cv_operand_type(op, 1), cv_operand_type(op, 0)));
    return cv_expect_result(op, *cv_operand_type(op, 0));
}

static cv_status expect_ascending(const cv_op *op, cv_attribute attribute) {
    cv_ints axes = cv_op_ints(op, attribute);
    for (size_t i = 1; i < axes.count; i++)
        CV_REQUIRE(axes.at[i - 1] < axes.at[i], CV_ERR_INPUT, "'%s' must ascend",
                   cv_attribute_name(attribute));
    return CV_OK;
}

/* Checks how the indices address operand 0. Gives the shape that has an element for each index, and
 * the axes of the operand that a window lacks. */
static cv_status check_addressing(const cv_op *op, size_t at, cv_type *out_batch,
                                  cv_axis_set *out_dropped) {
    static const cv_attribute batching[2] = {CV_ATTR_OPERAND_BATCHING, CV_ATTR_INDICES_BATCHING};
    const cv_type *input = cv_operand_type(op, 0);
    const cv_type *indices = cv_operand_type(op, at);
    CV_TRY(expect_indices(op, at));
    CV_TRY(cv_expect_items(op, CV_ATTR_INDEX_VECTOR_DIM, 1, 0, indices->rank));
    int64_t vector = cv_op_int(op, CV_ATTR_INDEX_VECTOR_DIM);
    cv_axis_set taken[2] = {0, 1U << vector};
    CV_TRY(cv_pair_axes(op, batching, (const cv_type *[]){input, indices}, taken));
    *out_dropped = taken[0];
    CV_TRY(cv_take_axes(op, CV_ATTR_COLLAPSED_DIMS, input, out_dropped));
    CV_TRY(cv_take_axes(op, CV_ATTR_INDEX_MAP, input, &taken[0]));
    CV_TRY(cv_expect_length(op, CV_ATTR_INDEX_MAP,
                            vector < indices->rank ? (size_t)indices->dims[vector] : 1));
    CV_TRY(expect_ascending(op, CV_ATTR_OPERAND_BATCHING));
    CV_TRY(expect_ascending(op, CV_ATTR_COLLAPSED_DIMS));
    *out_batch = (cv_type){0};
    return cv_keep_other_axes(indices, 1U << vector, out_batch);
}

/* `windows` is a gather's result or a scatter's updates: a window for each element of `batch`.
 * Gives the shape of one. */
static cv_status split_windows(const cv_op *op, const cv_type *windows, const cv_type *batch,
                               cv_type *out) {
    cv_axis_set inner = 0;
    cv_type outer = {0};
    CV_TRY(cv_take_axes(op, CV_ATTR_WINDOW_DIMS, windows, &inner));
    CV_TRY(expect_ascending(op, CV_ATTR_WINDOW_DIMS));
    CV_TRY(cv_keep_other_axes(windows, inner, &outer));
    CV_REQUIRE(cv_shape_equal(&outer, batch), CV_ERR_INPUT,
               "%s does not have one window for each index", cv_type_name(windows).text);
    *out = (cv_type){.dtype = windows->dtype};
    return cv_keep_other_axes(windows, ~inner, out);
}

/* A slice that is empty along an axis that the result lacks would leave elements undefined. */
static cv_status expect_thin(const cv_op *op, const cv_type *slice, cv_axis_set dropped) {
    bool may_be_empty = cv_type_count(cv_result_type(op)) == 0;
    for (unsigned axis = 0; axis < slice->rank; axis++)
        CV_REQUIRE((dropped >> axis & 1) == 0 || slice->dims[axis] == 1 ||
                       (slice->dims[axis] == 0 && may_be_empty),
                   CV_ERR_INPUT, "the size of a slice must be 1 in dimension %u", axis);
    return CV_OK;
}

cv_status cv_rule_gather(const cv_op *op) {
    cv_type batch;
    cv_type slice;
    cv_type window;
    cv_axis_set dropped;
    CV_TRY(check_addressing(op, 1, &batch, &dropped));
    CV_TRY(slice_type(op, &slice));
    CV_TRY(expect_thin(op, &slice, dropped));
    CV_TRY(split_windows(op, cv_result_type(op), &batch, &window));
    cv_type expected = {.dtype = slice.dtype};
    CV_TRY(cv_keep_other_axes(&slice, dropped, &expected));
    CV_REQUIRE(cv_type_equal(&window, &expected), CV_ERR_INPUT,
               "a window of the result is %s, but must be %s", cv_type_name(&window).text,
               cv_type_name(&expected).text);
    return CV_OK;
}

static cv_status check_scatter_lists(const cv_op *op, size_t count) {
    CV_REQUIRE(count > 0 && op->operands.count == 2 * count + 1, CV_ERR_INPUT,
               "needs indices, and an input and updates for each of one or more results");
    cv_values inputs = {op->operands.at, count};
    cv_values updates = {op->operands.at + count + 1, count};
    CV_TRY(cv_expect_shapes(op, inputs, "operand", &inputs.at[0]->type));
    CV_TRY(cv_expect_shapes(op, updates, "update", &updates.at[0]->type));
    CV_TRY(cv_expect_all(op->results, "result", inputs, 1));
    return cv_expect_fold(op, op->regions[0], count);
}

cv_status cv_rule_scatter(const cv_op *op) {
    size_t count = op->results.count;
    cv_type batch;
    cv_type window;
    cv_axis_set dropped;
    CV_TRY(check_scatter_lists(op, count));
    if (cv_op_ints(op, CV_ATTR_UNIQUE_INDICES).count > 0)
        CV_TRY(cv_expect_items(op, CV_ATTR_UNIQUE_INDICES, 1, 1, 1));
    CV_TRY(check_addressing(op, count, &batch, &dropped));
    CV_TRY(split_windows(op, cv_operand_type(op, count + 1), &batch, &window));
    cv_type room = {.dtype = window.dtype};
    CV_TRY(cv_keep_other_axes(cv_operand_type(op, 0), dropped, &room));
    return expect_part(&window, &room);
}
