/* JAX's argmax and argmin break a tie by comparing values for equality and then indices. A reduce
 * here keeps its elements in order, so where the indices count up, the left one wins a tie, and one
 * comparison does for all three. */
#include "compiler/passes/passes.h"
#include "compiler/rewrite.h"

enum { LEFT, LEFT_INDEX, RIGHT, RIGHT_INDEX };

static bool has_rising_indices(const cv_op *op) {
    const cv_value *indices = op->operands.at[1];
    cv_ints dims = cv_op_ints(op, CV_ATTR_DIMS);
    return indices->op != NULL && indices->op->code == CV_OP_IOTA && !cv_holds_floats(indices) &&
           dims.count == 1 && cv_op_int(indices->op, CV_ATTR_DIMS) == dims.at[0] &&
           (uint64_t)indices->type.dims[dims.at[0]] >> (cv_dtype_bits(indices->type.dtype) - 1) ==
               0 &&
           cv_is_number(op->operands.at[3], 0);
}

static bool is_test(const cv_value *value, cv_direction direction, const cv_value *a,
                    const cv_value *b) {
    cv_value **sides = cv_made_by(value, CV_OP_COMPARE);
    return sides != NULL && sides[0] == a && sides[1] == b &&
           cv_op_int(value->op, CV_ATTR_DIRECTION) == direction &&
           cv_op_int(value->op, CV_ATTR_TOTAL_ORDER) == 0;
}

/* The condition, if `value` selects a or else b. */
static cv_value *condition_of(const cv_value *value, const cv_value *a, const cv_value *b) {
    cv_value **operands = cv_made_by(value, CV_OP_SELECT);
    return operands != NULL && operands[1] == a && operands[2] == b ? operands[0] : NULL;
}

/* Whether it is `wins` or (a = b and i < j). */
static bool breaks_ties(const cv_value *value, const cv_value *wins, cv_value *const *x) {
    cv_value **either = value != NULL ? cv_made_by(value, CV_OP_OR) : NULL;
    cv_value **both = either != NULL ? cv_made_by(either[1], CV_OP_AND) : NULL;
    return both != NULL && either[0] == wins && is_test(both[0], CV_EQ, x[LEFT], x[RIGHT]) &&
           is_test(both[1], CV_LT, x[LEFT_INDEX], x[RIGHT_INDEX]);
}

static cv_status simplify(cv_site at, cv_op *op, void *state) {
    (void)state;
    if (op->code != CV_OP_REDUCE || op->results.count != 2 || !has_rising_indices(op))
        return CV_OK;
    cv_value **x = op->regions[0]->arguments.at, **results = op->regions[0]->results.at;
    cv_value *wins = condition_of(results[0], x[LEFT], x[RIGHT]);
    cv_value **reasons = wins != NULL ? cv_made_by(wins, CV_OP_OR) : NULL;
    if (reasons == NULL || !is_test(reasons[1], CV_NE, x[LEFT], x[LEFT]) ||
        !breaks_ties(condition_of(results[1], x[LEFT_INDEX], x[RIGHT_INDEX]), wins, x))
        return CV_OK;
    bool is_maximum = is_test(reasons[0], CV_GT, x[LEFT], x[RIGHT]);
    if (!is_maximum && !is_test(reasons[0], CV_LT, x[LEFT], x[RIGHT]))
        return CV_OK;
    /* A NaN fails the comparison, so the two reasons never both hold, and xor costs nothing. */
    wins->op->code = CV_OP_XOR;
    results[1]->op->operands.at[0] = wins;
    reasons[0]->op->settings = (cv_settings){0};
    return cv_op_set_ints(at.graph, reasons[0]->op, CV_ATTR_DIRECTION,
                          (cv_ints){&(int64_t){is_maximum ? CV_GE : CV_LE}, 1});
}

cv_status cv_simplify_argmax(cv_graph *graph) {
    return cv_rewrite(graph, simplify, NULL);
}
