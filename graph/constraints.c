#include "graph/constraints.h"

#include <inttypes.h>

/* One bit for each axis of a tensor. */
typedef unsigned axis_set;

static const cv_type *operand(const cv_op *op, size_t index) {
    return &op->operands.at[index]->type;
}

static const cv_type *result(const cv_op *op) {
    return &op->results.at[0]->type;
}

static cv_type with_dtype(const cv_type *type, cv_dtype dtype) {
    cv_type changed = *type;
    changed.dtype = dtype;
    return changed;
}

static cv_status expect(cv_values values, const char *role, size_t index, const cv_type *expected) {
    const cv_type *type = &values.at[index]->type;
    CV_REQUIRE(cv_type_equal(type, expected), CV_ERR_INPUT, "%s %zu is %s, but must be %s", role,
               index, cv_type_name(type).text, cv_type_name(expected).text);
    return CV_OK;
}

static cv_status expect_operand(const cv_op *op, size_t index, cv_type expected) {
    return expect(op->operands, "operand", index, &expected);
}

static cv_status expect_result(const cv_op *op, cv_type expected) {
    return expect(op->results, "result", 0, &expected);
}

/* `values` have the types of `models`, `times` over. */
static cv_status expect_all(cv_values values, const char *role, cv_values models, size_t times) {
    CV_REQUIRE(values.count == models.count * times, CV_ERR_INPUT,
               "the number of %ss is %zu, but must be %zu", role, values.count,
               models.count * times);
    for (size_t i = 0; i < values.count; i++)
        CV_TRY(expect(values, role, i, &models.at[i % models.count]->type));
    return CV_OK;
}

static cv_status expect_length(const cv_op *op, cv_attribute attribute, size_t length) {
    size_t count = cv_op_ints(op, attribute).count;
    CV_REQUIRE(count == length, CV_ERR_INPUT, "the length of '%s' is %zu, but must be %zu",
               cv_attribute_name(attribute), count, length);
    return CV_OK;
}

/* The attribute lists axes of `type` that are not yet in `taken`, and now they are. */
static cv_status take_axes(const cv_op *op, cv_attribute attribute, const cv_type *type,
                           axis_set *taken) {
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

/* The dims attribute lists `count` different axes of `type`. */
static cv_status expect_dims(const cv_op *op, const cv_type *type, size_t count) {
    axis_set taken = 0;
    CV_TRY(expect_length(op, CV_ATTR_DIMS, count));
    return take_axes(op, CV_ATTR_DIMS, type, &taken);
}

/* Appends to `out` the sizes of the axes of `type` that are not in `taken`. */
static cv_status keep_other_axes(const cv_type *type, axis_set taken, cv_type *out) {
    for (unsigned axis = 0; axis < type->rank; axis++) {
        if (taken >> axis & 1)
            continue;
        CV_REQUIRE(out->rank < CV_MAX_RANK, CV_ERR_UNSUPPORTED,
                   "the result is past the limit of %d dimensions", CV_MAX_RANK);
        out->dims[out->rank++] = type->dims[axis];
    }
    return CV_OK;
}

static cv_status check_constant(const cv_op *op) {
    CV_REQUIRE(op->literal != NULL, CV_ERR_INPUT, "has no value");
    if (result(op)->dtype != CV_I1)
        return CV_OK;
    const uint8_t *flags = op->literal;
    for (size_t i = 0; i < op->literal_count; i++)
        CV_REQUIRE(flags[i] <= 1, CV_ERR_INPUT, "element %zu is an i1 other than 0 or 1", i);
    return CV_OK;
}

static cv_status check_iota(const cv_op *op) {
    return expect_dims(op, result(op), 1);
}

static cv_status check_broadcast(const cv_op *op) {
    const cv_type *input = operand(op, 0);
    CV_TRY(expect_dims(op, result(op), input->rank));
    cv_ints dims = cv_op_ints(op, CV_ATTR_DIMS);
    for (unsigned axis = 0; axis < input->rank; axis++)
        CV_REQUIRE(input->dims[axis] == 1 || input->dims[axis] == result(op)->dims[dims.at[axis]],
                   CV_ERR_INPUT, "dimension %u of %s does not fit dimension %" PRId64 " of %s",
                   axis, cv_type_name(input).text, dims.at[axis], cv_type_name(result(op)).text);
    return expect_result(op, with_dtype(result(op), input->dtype));
}

static cv_status check_reshape(const cv_op *op) {
    const cv_type *input = operand(op, 0);
    CV_REQUIRE(cv_type_count(input) == cv_type_count(result(op)), CV_ERR_INPUT,
               "%s and %s differ in their number of elements", cv_type_name(input).text,
               cv_type_name(result(op)).text);
    return expect_result(op, with_dtype(result(op), input->dtype));
}

static cv_status check_transpose(const cv_op *op) {
    const cv_type *input = operand(op, 0);
    CV_TRY(expect_dims(op, input, input->rank));
    cv_ints permutation = cv_op_ints(op, CV_ATTR_DIMS);
    cv_type expected = *input;
    for (unsigned axis = 0; axis < input->rank; axis++)
        expected.dims[axis] = input->dims[permutation.at[axis]];
    return expect_result(op, expected);
}

static cv_status check_slice(const cv_op *op) {
    cv_type expected = *operand(op, 0);
    CV_TRY(expect_length(op, CV_ATTR_STARTS, expected.rank));
    CV_TRY(expect_length(op, CV_ATTR_LIMITS, expected.rank));
    CV_TRY(expect_length(op, CV_ATTR_STRIDES, expected.rank));
    for (unsigned axis = 0; axis < expected.rank; axis++) {
        int64_t start = cv_op_ints(op, CV_ATTR_STARTS).at[axis];
        int64_t limit = cv_op_ints(op, CV_ATTR_LIMITS).at[axis];
        int64_t stride = cv_op_ints(op, CV_ATTR_STRIDES).at[axis];
        CV_REQUIRE(start >= 0 && start <= limit && limit <= expected.dims[axis] && stride > 0,
                   CV_ERR_INPUT,
                   "%" PRId64 ":%" PRId64 ":%" PRId64 " is not a range in dimension %u of %s",
                   start, limit, stride, axis, cv_type_name(operand(op, 0)).text);
        expected.dims[axis] = start == limit ? 0 : (limit - start - 1) / stride + 1;
    }
    return expect_result(op, expected);
}

static cv_status check_reverse(const cv_op *op) {
    axis_set taken = 0;
    CV_TRY(take_axes(op, CV_ATTR_DIMS, operand(op, 0), &taken));
    return expect_result(op, *operand(op, 0));
}

static cv_status check_concatenate(const cv_op *op) {
    CV_REQUIRE(op->operands.count > 0, CV_ERR_INPUT, "needs at least one operand");
    cv_type expected = *operand(op, 0);
    CV_TRY(expect_dims(op, &expected, 1));
    int64_t axis = cv_op_int(op, CV_ATTR_DIMS);
    int64_t total = 0;
    for (size_t i = 0; i < op->operands.count; i++) {
        expected.dims[axis] = axis < operand(op, i)->rank ? operand(op, i)->dims[axis] : 1;
        CV_TRY(expect_operand(op, i, expected));
        total += expected.dims[axis];
        CV_REQUIRE((size_t)total <= CV_MAX_ELEMENTS, CV_ERR_UNSUPPORTED,
                   "the result is past the limit of %zu elements", CV_MAX_ELEMENTS);
    }
    expected.dims[axis] = total;
    return expect_result(op, expected);
}

static cv_status check_convert(const cv_op *op) {
    return expect_result(op, with_dtype(operand(op, 0), result(op)->dtype));
}

static cv_status check_same_types(const cv_op *op) {
    return expect_all(op->operands, "operand", op->results, op->operands.count);
}

static cv_status check_compare(const cv_op *op) {
    CV_TRY(expect_length(op, CV_ATTR_DIRECTION, 1));
    int64_t direction = cv_op_int(op, CV_ATTR_DIRECTION);
    CV_REQUIRE(direction >= CV_EQ && direction <= CV_GE, CV_ERR_INPUT,
               "%" PRId64 " is not a direction", direction);
    cv_ints total_order = cv_op_ints(op, CV_ATTR_TOTAL_ORDER);
    bool is_float = cv_dtype_kind(operand(op, 0)->dtype) == CV_KIND_FLOAT;
    CV_REQUIRE(total_order.count == 0 ||
                   (total_order.count == 1 && total_order.at[0] == 1 && is_float),
               CV_ERR_INPUT, "'total_order' is only for floats, and must be 1");
    CV_TRY(expect_operand(op, 1, *operand(op, 0)));
    return expect_result(op, with_dtype(operand(op, 0), CV_I1));
}

static cv_status check_select(const cv_op *op) {
    const cv_type *shape = operand(op, 0)->rank == 0 ? operand(op, 0) : result(op);
    CV_TRY(expect_operand(op, 0, with_dtype(shape, CV_I1)));
    CV_TRY(expect_operand(op, 1, *result(op)));
    return expect_operand(op, 2, *result(op));
}

/* The two attributes pair axes of the two operands that have the same size. */
static cv_status pair_axes(const cv_op *op, cv_attribute of_lhs, cv_attribute of_rhs,
                           axis_set taken[2]) {
    cv_ints lhs = cv_op_ints(op, of_lhs);
    cv_ints rhs = cv_op_ints(op, of_rhs);
    CV_TRY(expect_length(op, of_rhs, lhs.count));
    CV_TRY(take_axes(op, of_lhs, operand(op, 0), &taken[0]));
    CV_TRY(take_axes(op, of_rhs, operand(op, 1), &taken[1]));
    for (size_t i = 0; i < lhs.count; i++)
        CV_REQUIRE(operand(op, 0)->dims[lhs.at[i]] == operand(op, 1)->dims[rhs.at[i]], CV_ERR_INPUT,
                   "dimension %" PRId64 " of %s and dimension %" PRId64 " of %s differ in size",
                   lhs.at[i], cv_type_name(operand(op, 0)).text, rhs.at[i],
                   cv_type_name(operand(op, 1)).text);
    return CV_OK;
}

static cv_status check_dot_general(const cv_op *op) {
    axis_set taken[2] = {0};
    CV_TRY(pair_axes(op, CV_ATTR_LHS_BATCHING, CV_ATTR_RHS_BATCHING, taken));
    CV_TRY(pair_axes(op, CV_ATTR_LHS_CONTRACTING, CV_ATTR_RHS_CONTRACTING, taken));
    cv_type expected = {.dtype = result(op)->dtype};
    cv_ints batching = cv_op_ints(op, CV_ATTR_LHS_BATCHING);
    for (size_t i = 0; i < batching.count; i++)
        expected.dims[expected.rank++] = operand(op, 0)->dims[batching.at[i]];
    for (size_t side = 0; side < 2; side++) {
        CV_TRY(expect_operand(op, side, with_dtype(operand(op, side), expected.dtype)));
        CV_TRY(keep_other_axes(operand(op, side), taken[side], &expected));
    }
    return expect_result(op, expected);
}

static cv_status check_reduce(const cv_op *op) {
    size_t count = op->results.count;
    CV_REQUIRE(count > 0 && op->operands.count == 2 * count, CV_ERR_INPUT,
               "needs an input and an initial value for each of one or more results");
    axis_set taken = 0;
    cv_type reduced = {0};
    CV_TRY(take_axes(op, CV_ATTR_DIMS, operand(op, 0), &taken));
    CV_TRY(keep_other_axes(operand(op, 0), taken, &reduced));
    for (size_t i = 0; i < count; i++) {
        reduced.dtype = operand(op, i)->dtype;
        CV_TRY(expect_operand(op, i, with_dtype(operand(op, 0), reduced.dtype)));
        CV_TRY(expect_operand(op, count + i, (cv_type){.dtype = reduced.dtype}));
        CV_TRY(expect(op->results, "result", i, &reduced));
    }
    cv_values initial = {op->operands.at + count, count};
    CV_TRY(expect_all(op->regions[0]->arguments, "body argument", initial, 2));
    return expect_all(op->regions[0]->results, "body result", initial, 1);
}

static cv_status check_while(const cv_op *op) {
    const cv_block *condition = op->regions[0];
    const cv_block *body = op->regions[1];
    CV_REQUIRE(condition->results.count == 1, CV_ERR_INPUT, "the condition must return one value");
    CV_TRY(expect(condition->results, "condition result", 0, &(cv_type){.dtype = CV_I1}));
    CV_TRY(expect_all(condition->arguments, "condition argument", op->operands, 1));
    CV_TRY(expect_all(body->arguments, "body argument", op->operands, 1));
    CV_TRY(expect_all(body->results, "body result", op->operands, 1));
    return expect_all(op->results, "result", op->operands, 1);
}

static cv_status refuse(const cv_op *op) {
    return CV_FAIL(CV_ERR_UNSUPPORTED, "%s is not supported", cv_opcode_name(op->code));
}
#define check_bitcast refuse
#define check_case refuse
#define check_clamp refuse
#define check_convolution refuse
#define check_dynamic_slice refuse
#define check_dynamic_update refuse
#define check_gather refuse
#define check_is_finite refuse
#define check_map refuse
#define check_pad refuse
#define check_precision refuse
#define check_reduce_window refuse
#define check_scatter refuse
#define check_select_and_scatter refuse
#define check_sort refuse
#define check_top_k refuse

#define ROW(enumerator, name, operands, results, regions, elementwise, kinds, attributes, check) \
    [enumerator] = check_##check,

cv_status cv_op_check_constraints(const cv_op *op) {
    static cv_status (*const checks[])(const cv_op *) = {CV_OPS(ROW)};
    return checks[op->code](op);
}
