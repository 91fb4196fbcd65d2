/* What the rules of several ops have in common. */
#include <inttypes.h>

#include "graph/rules/rules.h"

const cv_type *cv_operand_type(const cv_op *op, size_t index) {
    return &op->operands.at[index]->type;
}

const cv_type *cv_result_type(const cv_op *op) {
    return &op->results.at[0]->type;
}

cv_type cv_type_with_dtype(const cv_type *type, cv_dtype dtype) {
    cv_type changed = *type;
    changed.dtype = dtype;
    return changed;
}

cv_status cv_expect_type(cv_values values, const char *role, size_t index,
                         const cv_type *expected) {
    const cv_type *type = &values.at[index]->type;
    CV_REQUIRE(cv_type_equal(type, expected), CV_ERR_INPUT, "%s %zu is %s, but must be %s", role,
               index, cv_type_name(type).text, cv_type_name(expected).text);
    return CV_OK;
}

cv_status cv_expect_operand(const cv_op *op, size_t index, cv_type expected) {
    return cv_expect_type(op->operands, "operand", index, &expected);
}

cv_status cv_expect_result(const cv_op *op, cv_type expected) {
    return cv_expect_type(op->results, "result", 0, &expected);
}

cv_status cv_expect_count(cv_values values, const char *role, size_t count) {
    CV_REQUIRE(values.count == count, CV_ERR_INPUT, "the number of %ss is %zu, but must be %zu",
               role, values.count, count);
    return CV_OK;
}

cv_status cv_expect_all(cv_values values, const char *role, cv_values models, size_t times) {
    CV_TRY(cv_expect_count(values, role, models.count * times));
    for (size_t i = 0; i < values.count; i++)
        CV_TRY(cv_expect_type(values, role, i, &models.at[i % models.count]->type));
    return CV_OK;
}

cv_status cv_expect_shapes(const cv_op *op, cv_values values, const char *role,
                           const cv_type *shape) {
    for (size_t i = 0; i < values.count; i++) {
        cv_type expected = cv_type_with_dtype(shape, cv_operand_type(op, i)->dtype);
        CV_TRY(cv_expect_type(values, role, i, &expected));
    }
    return CV_OK;
}

cv_status cv_expect_verdict(const cv_block *region, const char *role, cv_dtype dtype) {
    CV_TRY(cv_expect_count(region->results, role, 1));
    return cv_expect_type(region->results, role, 0, &(cv_type){.dtype = dtype});
}

cv_status cv_expect_fold(const cv_op *op, const cv_block *body, size_t count) {
    CV_TRY(cv_expect_count(body->arguments, "body argument", 2 * count));
    for (size_t i = 0; i < 2 * count; i++) {
        cv_type scalar = {.dtype = cv_operand_type(op, i < count ? i : i - count)->dtype};
        CV_TRY(cv_expect_type(body->arguments, "body argument", i, &scalar));
    }
    return cv_expect_all(body->results, "body result", (cv_values){body->arguments.at, count}, 1);
}

cv_status cv_expect_reduction(const cv_op *op) {
    size_t count = op->results.count;
    CV_REQUIRE(count > 0 && op->operands.count == 2 * count, CV_ERR_INPUT,
               "needs an input and an initial value for each of one or more results");
    CV_TRY(cv_expect_shapes(op, (cv_values){op->operands.at, count}, "operand",
                            cv_operand_type(op, 0)));
    for (size_t i = 0; i < count; i++)
        CV_TRY(cv_expect_operand(op, count + i, (cv_type){.dtype = cv_operand_type(op, i)->dtype}));
    return cv_expect_fold(op, op->regions[0], count);
}

cv_status cv_expect_length(const cv_op *op, cv_attribute attribute, size_t length) {
    size_t count = cv_op_ints(op, attribute).count;
    CV_REQUIRE(count == length, CV_ERR_INPUT, "the length of '%s' is %zu, but must be %zu",
               cv_attribute_name(attribute), count, length);
    return CV_OK;
}

cv_status cv_expect_items(const cv_op *op, cv_attribute attribute, size_t length, int64_t least,
                          int64_t most) {
    CV_TRY(cv_expect_length(op, attribute, length));
    cv_ints items = cv_op_ints(op, attribute);
    for (size_t i = 0; i < length; i++)
        CV_REQUIRE(items.at[i] >= least && items.at[i] <= most, CV_ERR_INPUT,
                   "'%s' holds %" PRId64 ", but must be from %" PRId64 " to %" PRId64,
                   cv_attribute_name(attribute), items.at[i], least, most);
    return CV_OK;
}

cv_status cv_take_axes(const cv_op *op, cv_attribute attribute, const cv_type *type,
                       cv_axis_set *taken) {
    cv_ints axes = cv_op_ints(op, attribute);
    for (size_t i = 0; i < axes.count; i++) {
        int64_t axis = axes.at[i];
        CV_REQUIRE(axis >= 0 && axis < type->rank, CV_ERR_INPUT,
                   "'%s' names dimension %" PRId64 ", which %s does not have",
                   cv_attribute_name(attribute), axis, cv_type_name(type).text);
        CV_REQUIRE((*taken >> axis & 1) == 0, CV_ERR_INPUT, "dimension %" PRId64 " is named twice",
                   axis);
        *taken |= 1U << axis;
    }
    return CV_OK;
}

cv_status cv_expect_dims(const cv_op *op, const cv_type *type, size_t count) {
    cv_axis_set taken = 0;
    CV_TRY(cv_expect_length(op, CV_ATTR_DIMS, count));
    return cv_take_axes(op, CV_ATTR_DIMS, type, &taken);
}

cv_status cv_pair_axes(const cv_op *op, const cv_attribute attributes[2],
                       const cv_type *const types[2], cv_axis_set taken[2]) {
    cv_ints lhs = cv_op_ints(op, attributes[0]);
    cv_ints rhs = cv_op_ints(op, attributes[1]);
    CV_TRY(cv_expect_length(op, attributes[1], lhs.count));
    for (size_t side = 0; side < 2; side++)
        CV_TRY(cv_take_axes(op, attributes[side], types[side], &taken[side]));
    for (size_t i = 0; i < lhs.count; i++)
        CV_REQUIRE(types[0]->dims[lhs.at[i]] == types[1]->dims[rhs.at[i]], CV_ERR_INPUT,
                   "dimension %" PRId64 " of %s and dimension %" PRId64 " of %s differ in size",
                   lhs.at[i], cv_type_name(types[0]).text, rhs.at[i], cv_type_name(types[1]).text);
    return CV_OK;
}

cv_status cv_keep_other_axes(const cv_type *type, cv_axis_set taken, cv_type *out) {
    for (unsigned axis = 0; axis < type->rank; axis++) {
        if (taken >> axis & 1)
            continue;
        CV_REQUIRE(out->rank < CV_MAX_RANK, CV_ERR_UNSUPPORTED,
                   "the result is past the limit of %d dimensions", CV_MAX_RANK);
        out->dims[out->rank++] = type->dims[axis];
    }
    return CV_OK;
}
