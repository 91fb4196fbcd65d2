/* The rules of control flow, and of the ops with a body that have no windows or indices. */
#include "graph/rules/rules.h"

cv_status cv_rule_reduce(const cv_op *op) {
    cv_axis_set taken = 0;
    cv_type reduced = {0};
    CV_TRY(cv_expect_reduction(op));
    CV_TRY(cv_take_axes(op, CV_ATTR_DIMS, cv_operand_type(op, 0), &taken));
    CV_TRY(cv_keep_other_axes(cv_operand_type(op, 0), taken, &reduced));
    return cv_expect_shapes(op, op->results, "result", &reduced);
}

/* The operands have one shape, and the body takes `times` scalars of each in turn. */
static cv_status expect_lockstep(const cv_op *op, size_t times) {
    cv_values arguments = op->regions[0]->arguments;
    CV_REQUIRE(op->operands.count > 0, CV_ERR_INPUT, "needs at least one operand");
    CV_TRY(cv_expect_shapes(op, op->operands, "operand", cv_operand_type(op, 0)));
    CV_TRY(cv_expect_count(arguments, "body argument", times * op->operands.count));
    for (size_t i = 0; i < arguments.count; i++) {
        cv_type scalar = {.dtype = cv_operand_type(op, i / times)->dtype};
        CV_TRY(cv_expect_type(arguments, "body argument", i, &scalar));
    }
    return CV_OK;
}

cv_status cv_rule_sort(const cv_op *op) {
    CV_TRY(expect_lockstep(op, 2));
    CV_TRY(cv_expect_dims(op, cv_operand_type(op, 0), 1));
    CV_TRY(cv_expect_verdict(op->regions[0], "body result", CV_I1));
    return cv_expect_all(op->results, "result", op->operands, 1);
}

cv_status cv_rule_map(const cv_op *op) {
    cv_dtype dtype = cv_result_type(op)->dtype;
    CV_TRY(expect_lockstep(op, 1));
    CV_TRY(cv_expect_verdict(op->regions[0], "body result", dtype));
    return cv_expect_result(op, cv_type_with_dtype(cv_operand_type(op, 0), dtype));
}

cv_status cv_rule_case(const cv_op *op) {
    CV_REQUIRE(op->region_count > 0, CV_ERR_INPUT, "needs at least one branch");
    CV_TRY(cv_expect_operand(op, 0, (cv_type){.dtype = CV_I32}));
    for (size_t r = 0; r < op->region_count; r++) {
        CV_TRY(cv_expect_count(op->regions[r]->arguments, "branch argument", 0));
        CV_TRY(cv_expect_all(op->regions[r]->results, "branch result", op->results, 1));
    }
    return CV_OK;
}

cv_status cv_rule_while(const cv_op *op) {
    const cv_block *condition = op->regions[0];
    const cv_block *body = op->regions[1];
    CV_TRY(cv_expect_verdict(condition, "condition result", CV_I1));
    CV_TRY(cv_expect_all(condition->arguments, "condition argument", op->operands, 1));
    CV_TRY(cv_expect_all(body->arguments, "body argument", op->operands, 1));
    CV_TRY(cv_expect_all(body->results, "body result", op->operands, 1));
    return cv_expect_all(op->results, "result", op->operands, 1);
}
