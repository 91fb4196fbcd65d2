/* A rule gives the range of the exact result. Where that may wrap, the type's own is taken. */
#include "executor/ranges.h"

#include "graph/number.h"
#include "kernels/contraction.h"

enum { DEEPEST_CHOICE = 4 };

static const cv_range ANY = {-((__int128)1 << 100), (__int128)1 << 100};

static bool is_float(const cv_value *value) {
    return cv_dtype_kind(value->type.dtype) == CV_KIND_FLOAT;
}

static cv_range of_type(const cv_value *value) {
    __int128 count = (__int128)1 << cv_dtype_bits(value->type.dtype);
    __int128 low = cv_dtype_kind(value->type.dtype) == CV_KIND_SIGNED ? -count / 2 : 0;
    return (cv_range){low, low + count - 1};
}

cv_range cv_range_of(const cv_ranges *ranges, const cv_value *value) {
    while (ranges->block != value->block)
        ranges = ranges->outer;
    return ranges->at[value->slot];
}

static cv_range operand(const cv_ranges *ranges, const cv_op *op, size_t index) {
    return index < op->operands.count ? cv_range_of(ranges, op->operands.at[index]) : ANY;
}

static cv_range either(cv_range x, cv_range y) {
    return (cv_range){CV_MIN(x.low, y.low), CV_MAX(x.high, y.high)};
}

static cv_range sum(cv_range x, cv_range y) {
    return (cv_range){x.low + y.low, x.high + y.high};
}

static cv_range negated(cv_range x) {
    return (cv_range){-x.high, -x.low};
}

static cv_range product(cv_range x, cv_range y) {
    if (cv_signed_bits(x) + cv_signed_bits(y) > 100)
        return ANY;
    __int128 a = x.low * y.low, b = x.low * y.high, c = x.high * y.low, d = x.high * y.high;
    return either((cv_range){CV_MIN(a, b), CV_MAX(a, b)}, (cv_range){CV_MIN(c, d), CV_MAX(c, d)});
}

static cv_range greater(cv_range x, cv_range y) {
    return (cv_range){CV_MAX(x.low, y.low), CV_MAX(x.high, y.high)};
}

static cv_range lesser(cv_range x, cv_range y) {
    return (cv_range){CV_MIN(x.low, y.low), CV_MIN(x.high, y.high)};
}

static cv_range of_literal(const cv_op *op) {
    cv_dtype dtype = op->results.at[0]->type.dtype;
    cv_range range = ANY;
    for (size_t i = 0; i < op->literal_count; i++) {
        uint64_t word;
        cv_integers_load(&word, (const uint8_t *)op->literal + i * cv_dtype_size(dtype), dtype, 1);
        __int128 number = cv_dtype_kind(dtype) == CV_KIND_SIGNED ? (int64_t)word : (__int128)word;
        range = i == 0 ? (cv_range){number, number} : either(range, (cv_range){number, number});
    }
    return range;
}

static cv_range of_comparison(cv_direction direction, cv_range x, cv_range y) {
    bool may_be_less = x.low<y.high, may_be_greater = x.high> y.low;
    bool may_be_equal = x.low <= y.high && y.low <= x.high;
    bool if_less = direction == CV_LT || direction == CV_LE || direction == CV_NE;
    bool if_greater = direction == CV_GT || direction == CV_GE || direction == CV_NE;
    bool if_equal = direction == CV_EQ || direction == CV_LE || direction == CV_GE;
    return (cv_range){
        (!may_be_less || if_less) && (!may_be_greater || if_greater) && (!may_be_equal || if_equal),
        (may_be_less && if_less) || (may_be_greater && if_greater) || (may_be_equal && if_equal)};
}

static cv_range of_and(cv_dtype dtype, cv_range x, cv_range y) {
    if (dtype == CV_I1)
        return lesser(x, y);
    if (x.low < 0 && y.low < 0)
        return ANY;
    return (cv_range){0, CV_MIN(x.low >= 0 ? x.high : y.high, y.low >= 0 ? y.high : x.high)};
}

/* Whether `value` is always one of a reduce body's two arguments for input `index`. */
static bool is_choice(const cv_block *body, size_t index, const cv_value *value, unsigned depth) {
    const cv_op *op = value->op;
    if (op == NULL)
        return value->block == body && value->slot % body->results.count == index;
    bool is_of_bits = value->type.dtype == CV_I1 && (op->code == CV_OP_AND || op->code == CV_OP_OR);
    bool chooses = op->code == CV_OP_SELECT || op->code == CV_OP_MAXIMUM ||
                   op->code == CV_OP_MINIMUM || is_of_bits;
    if (!chooses || depth == 0)
        return false;
    cv_value *const *last = op->operands.at + op->operands.count - 2;
    return is_choice(body, index, last[0], depth - 1) && is_choice(body, index, last[1], depth - 1);
}

/* Of a reduce's result, and of its body's arguments, where the body only chooses. */
static cv_range of_choices(const cv_ranges *ranges, const cv_op *op, size_t index) {
    const cv_block *body = op->regions[0];
    if (!is_choice(body, index, body->results.at[index], DEEPEST_CHOICE))
        return ANY;
    return either(operand(ranges, op, index), operand(ranges, op, op->results.count + index));
}

/* `start`, and up to `terms` of `term`. */
static cv_range total(cv_range start, cv_range term, size_t terms) {
    return sum(start, product(term, (cv_range){0, (__int128)terms}));
}

static bool only_adds(const cv_op *op) {
    cv_opcode code;
    return cv_reduce_applies(op, &code) && code == CV_OP_ADD;
}

static cv_range of_reduce(const cv_ranges *ranges, const cv_op *op, size_t index) {
    if (!only_adds(op))
        return of_choices(ranges, op, index);
    size_t terms = cv_type_count(&op->operands.at[0]->type) /
                   CV_MAX(cv_type_count(&op->results.at[0]->type), 1);
    return total(operand(ranges, op, 1), operand(ranges, op, 0), terms);
}

static cv_range of_elementwise(const cv_ranges *ranges, const cv_op *op) {
    cv_dtype dtype = op->operands.at[0]->type.dtype;
    cv_range x = operand(ranges, op, 0), y = operand(ranges, op, 1), z = operand(ranges, op, 2);
    switch (op->code) {
    case CV_OP_CONVERT:
        return x;
    case CV_OP_NEGATE:
        return negated(x);
    case CV_OP_ADD:
        return sum(x, y);
    case CV_OP_SUBTRACT:
        return sum(x, negated(y));
    case CV_OP_MULTIPLY:
        return product(x, y);
    case CV_OP_MAXIMUM:
        return greater(x, y);
    case CV_OP_MINIMUM:
        return lesser(x, y);
    case CV_OP_CLAMP:
        return lesser(greater(x, y), z);
    case CV_OP_AND:
        return of_and(dtype, x, y);
    case CV_OP_REMAINDER:
        return y.low > 0 ? (cv_range){x.low < 0 ? 1 - y.high : 0, y.high - 1} : ANY;
    case CV_OP_POPCNT:
    case CV_OP_COUNT_LEADING_ZEROS:
        return (cv_range){0, cv_dtype_bits(dtype)};
    case CV_OP_COMPARE:
        return of_comparison((cv_direction)cv_op_int(op, CV_ATTR_DIRECTION), x, y);
    case CV_OP_SELECT:
        return x.low == 1 ? y : x.high == 0 ? z : either(y, z);
    default:
        return ANY;
    }
}

static cv_range of_any_operand(const cv_ranges *ranges, const cv_op *op, size_t count) {
    cv_range range = operand(ranges, op, 0);
    for (size_t i = 1; i < count; i++)
        range = either(range, operand(ranges, op, i));
    return range;
}

static cv_range indices_along(const cv_type *type, int64_t axis) {
    return (cv_range){0, CV_MAX(type->dims[axis] - 1, 0)};
}

static cv_range of_result(const cv_ranges *ranges, const cv_op *op, size_t index) {
    if (cv_opcode_is_elementwise(op->code))
        return op->operands.count == 0 || is_float(op->operands.at[0]) ? ANY
                                                                       : of_elementwise(ranges, op);
    const cv_type *first = op->operands.count > 0 ? &op->operands.at[0]->type : NULL;
    switch (op->code) {
    case CV_OP_CONSTANT:
        return of_literal(op);
    case CV_OP_IOTA:
        return indices_along(&op->results.at[0]->type, cv_op_int(op, CV_ATTR_DIMS));
    case CV_OP_BROADCAST_IN_DIM:
    case CV_OP_RESHAPE:
    case CV_OP_TRANSPOSE:
    case CV_OP_SLICE:
    case CV_OP_REVERSE:
    case CV_OP_DYNAMIC_SLICE:
    case CV_OP_SORT:
        return operand(ranges, op, index);
    case CV_OP_GATHER:
        return cv_type_count(&op->operands.at[0]->type) > 0 ? operand(ranges, op, 0) : ANY;
    case CV_OP_PAD:
    case CV_OP_DYNAMIC_UPDATE_SLICE:
        return of_any_operand(ranges, op, 2);
    case CV_OP_CONCATENATE:
        return of_any_operand(ranges, op, op->operands.count);
    case CV_OP_TOP_K:
        return index == 1 && first != NULL ? indices_along(first, first->rank - 1) : ANY;
    case CV_OP_REDUCE:
        return of_reduce(ranges, op, index);
    case CV_OP_SCATTER:
        return only_adds(op) ? total(operand(ranges, op, 0), operand(ranges, op, 2),
                                     cv_type_count(&op->operands.at[2]->type))
                             : ANY;
    default:
        return ANY;
    }
}

static void settle(cv_ranges *ranges, const cv_value *value, cv_range exact) {
    cv_range all = of_type(value);
    ranges->at[value->slot] = exact.low < all.low || exact.high > all.high ? all : exact;
}

cv_status cv_ranges_find(cv_arena *arena, const cv_block *block, const cv_ranges *outer,
                         cv_ranges *out) {
    *out = (cv_ranges){block, outer, cv_arena_alloc(arena, block->slot_count, sizeof(cv_range))};
    CV_REQUIRE_MEMORY(out->at);
    bool reduces = block->parent != NULL && block->parent->code == CV_OP_REDUCE;
    for (size_t i = 0; i < block->arguments.count; i++)
        settle(out, block->arguments.at[i],
               reduces ? of_choices(outer, block->parent, i % block->results.count) : ANY);
    for (size_t i = 0; i < block->op_count; i++) {
        cv_values results = block->ops[i]->results;
        for (size_t k = 0; k < results.count; k++)
            settle(out, results.at[k],
                   is_float(results.at[k]) ? ANY : of_result(out, block->ops[i], k));
    }
    return CV_OK;
}
