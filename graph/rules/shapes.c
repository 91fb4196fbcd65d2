/* The rules of ops that make a tensor, or give one another shape. */
#include <inttypes.h>

#include "graph/rules/rules.h"

cv_status cv_rule_constant(const cv_op *op) {
    CV_REQUIRE(op->literal != NULL, CV_ERR_INPUT, "has no value");
    if (cv_result_type(op)->dtype != CV_I1)
        return CV_OK;
    const uint8_t *flags = op->literal;
    for (size_t i = 0; i < op->literal_count; i++)
        CV_REQUIRE(flags[i] <= 1, CV_ERR_INPUT, "element %zu is an i1 other than 0 or 1", i);
    return CV_OK;
}

cv_status cv_rule_iota(const cv_op *op) {
    return cv_expect_dims(op, cv_result_type(op), 1);
}

cv_status cv_rule_broadcast(const cv_op *op) {
    const cv_type *input = cv_operand_type(op, 0);
    CV_TRY(cv_expect_dims(op, cv_result_type(op), input->rank));
    cv_ints dims = cv_op_ints(op, CV_ATTR_DIMS);
    for (unsigned axis = 0; axis < input->rank; axis++)
        CV_REQUIRE(
            input->dims[axis] == 1 || input->dims[axis] == cv_result_type(op)->dims[dims.at[axis]],
            CV_ERR_INPUT, "dimension %u of %s does not fit dimension %" PRId64 " of %s", axis,
            cv_type_name(input).text, dims.at[axis], cv_type_name(cv_result_type(op)).text);
    return cv_expect_result(op, cv_type_with_dtype(cv_result_type(op), input->dtype));
}

cv_status cv_rule_reshape(const cv_op *op) {
    const cv_type *input = cv_operand_type(op, 0);
    CV_REQUIRE(cv_type_count(input) == cv_type_count(cv_result_type(op)), CV_ERR_INPUT,
               "%s and %s differ in their number of elements", cv_type_name(input).text,
               cv_type_name(cv_result_type(op)).text);
    return cv_expect_result(op, cv_type_with_dtype(cv_result_type(op), input->dtype));
}

cv_status cv_rule_transpose(const cv_op *op) {
    const cv_type *input = cv_operand_type(op, 0);
    CV_TRY(cv_expect_dims(op, input, input->rank));
    cv_ints permutation = cv_op_ints(op, CV_ATTR_DIMS);
    cv_type expected = *input;
    for (unsigned axis = 0; axis < input->rank; axis++)
        expected.dims[axis] = input->dims[permutation.at[axis]];
    return cv_expect_result(op, expected);
}

cv_status cv_rule_slice(const cv_op *op) {
    cv_type expected = *cv_operand_type(op, 0);
    CV_TRY(cv_expect_length(op, CV_ATTR_STARTS, expected.rank));
    CV_TRY(cv_expect_length(op, CV_ATTR_LIMITS, expected.rank));
    CV_TRY(cv_expect_length(op, CV_ATTR_STRIDES, expected.rank));
    for (unsigned axis = 0; axis < expected.rank; axis++) {
        int64_t start = cv_op_ints(op, CV_ATTR_STARTS).at[axis];
        int64_t limit = cv_op_ints(op, CV_ATTR_LIMITS).at[axis];
        int64_t stride = cv_op_ints(op, CV_ATTR_STRIDES).at[axis];
        CV_REQUIRE(start >= 0 && start <= limit && limit <= expected.dims[axis] && stride > 0,
                   CV_ERR_INPUT,
                   "%" PRId64 ":%" PRId64 ":%" PRId64 " is not a range in dimension %u of %s",
                   start, limit, stride, axis, cv_type_name(cv_operand_type(op, 0)).text);
        expected.dims[axis] = start == limit ? 0 : (limit - start - 1) / stride + 1;
    }
    return cv_expect_result(op, expected);
}

cv_status cv_rule_reverse(const cv_op *op) {
    cv_axis_set taken = 0;
    CV_TRY(cv_take_axes(op, CV_ATTR_DIMS, cv_operand_type(op, 0), &taken));
    return cv_expect_result(op, *cv_operand_type(op, 0));
}

cv_status cv_rule_concatenate(const cv_op *op) {
    CV_REQUIRE(op->operands.count > 0, CV_ERR_INPUT, "needs at least one operand");
    cv_type expected = *cv_operand_type(op, 0);
    CV_TRY(cv_expect_dims(op, &expected, 1));
    int64_t axis = cv_op_int(op, CV_ATTR_DIMS);
    int64_t total = 0;
    for (size_t i = 0; i < op->operands.count; i++) {
        expected.dims[axis] =
            axis < cv_operand_type(op, i)->rank ? cv_operand_type(op, i)->dims[axis] : 1;
        CV_TRY(cv_expect_operand(op, i, expected));
        total += expected.dims[axis];
        CV_REQUIRE((size_t)total <= CV_MAX_ELEMENTS, CV_ERR_UNSUPPORTED,
                   "the result is past the limit of %zu elements", CV_MAX_ELEMENTS);
    }
    expected.dims[axis] = total;
    return cv_expect_result(op, expected);
}

cv_status cv_rule_dot_general(const cv_op *op) {
    const cv_type *types[2] = {cv_operand_type(op, 0), cv_operand_type(op, 1)};
    cv_axis_set taken[2] = {0};
    CV_TRY(cv_pair_axes(op, (cv_attribute[]){CV_ATTR_LHS_BATCHING, CV_ATTR_RHS_BATCHING}, types,
                        taken));
    CV_TRY(cv_pair_axes(op, (cv_attribute[]){CV_ATTR_LHS_CONTRACTING, CV_ATTR_RHS_CONTRACTING},
                        types, taken));
    cv_type expected = {.dtype = cv_result_type(op)->dtype};
    cv_ints batching = cv_op_ints(op, CV_ATTR_LHS_BATCHING);
    for (size_t i = 0; i < batching.count; i++)
        expected.dims[expected.rank++] = types[0]->dims[batching.at[i]];
    for (size_t side = 0; side < 2; side++) {
        CV_TRY(cv_expect_operand(op, side, cv_type_with_dtype(types[side], expected.dtype)));
        CV_TRY(cv_keep_other_axes(types[side], taken[side], &expected));
    }
    return cv_expect_result(op, expected);
}

cv_status cv_rule_top_k(const cv_op *op) {
    cv_type expected = *cv_operand_type(op, 0);
    CV_REQUIRE(expected.rank > 0 && cv_result_type(op)->rank == expected.rank, CV_ERR_INPUT,
               "the operand and the results must have one rank, of 1 or more");
    int64_t *length = &expected.dims[expected.rank - 1];
    int64_t k = cv_result_type(op)->dims[expected.rank - 1];
    CV_REQUIRE(k <= *length && *length <= INT32_MAX, CV_ERR_INPUT,
               "cannot take %" PRId64 " of %" PRId64 " elements", k, *length);
    *length = k;
    CV_TRY(cv_expect_result(op, expected));
    expected.dtype = CV_I32;
    return cv_expect_type(op->results, "result", 1, &expected);
}
