/* JAX spells its sigmoid 1 / (1 + exp(-x)). In fixed point that exp is out of range for most
 * negative x, while logistic(x) is good for all. The ops that this leaves unused are dead code. */
#include "compiler/passes/passes.h"
#include "graph/build.h"
#include "graph/list.h"
#include "graph/number.h"

enum { MAX_STEPS_TO_CONSTANT = 8 }; /* keeps the pass linear */

static const cv_op *made_by(const cv_value *value, cv_opcode code) {
    return value->op != NULL && value->op->code == code ? value->op : NULL;
}

static bool holds_one(const cv_op *constant) {
    cv_dtype dtype = constant->results.at[0]->type.dtype;
    double real = 0;
    uint64_t integer = 0;
    if (constant->literal_count != 1)
        return false;
    if (cv_dtype_kind(dtype) == CV_KIND_FLOAT)
        cv_floats_load(&real, constant->literal, dtype, 1);
    else
        cv_integers_load(&integer, constant->literal, dtype, 1);
    return real == 1 || integer == 1;
}

/* Whether every element is 1. */
static bool is_one(const cv_value *value) {
    for (int step = 0; step < MAX_STEPS_TO_CONSTANT && value->op != NULL; step++) {
        cv_opcode code = value->op->code;
        if (code == CV_OP_CONSTANT)
            return holds_one(value->op);
        if (code != CV_OP_BROADCAST_IN_DIM && code != CV_OP_RESHAPE && code != CV_OP_CONVERT)
            return false;
        value = value->op->operands.at[0];
    }
    return false;
}

/* The y of an op that computes 1 / (1 + exp(y)), or NULL. */
static cv_value *exponent_of(const cv_op *op) {
    if (op->code != CV_OP_DIVIDE || !is_one(op->operands.at[0]))
        return NULL;
    const cv_op *sum = made_by(op->operands.at[1], CV_OP_ADD);
    for (size_t side = 0; sum != NULL && side < 2; side++) {
        const cv_op *power = made_by(sum->operands.at[side], CV_OP_EXPONENTIAL);
        if (power != NULL && is_one(sum->operands.at[1 - side]))
            return power->operands.at[0];
    }
    return NULL;
}

/* Replaces `*value` with its negation, which takes a new op unless it is one already. */
static cv_status negate(cv_graph *graph, cv_block *block, cv_location location, cv_value **value) {
    if (made_by(*value, CV_OP_NEGATE) != NULL) {
        *value = (*value)->op->operands.at[0];
        return CV_OK;
    }
    cv_op *op;
    CV_TRY(cv_block_add(graph, block, CV_OP_NEGATE, location, &op));
    CV_TRY(cv_values_add(graph, &op->operands, *value));
    CV_TRY(cv_op_add_result(graph, block, op, &(*value)->type));
    *value = op->results.at[0];
    return CV_OK;
}

static cv_status rewrite_op(cv_graph *graph, cv_block *block, cv_op *op) {
    cv_value *argument = exponent_of(op);
    if (argument == NULL)
        return CV_OK;
    CV_TRY(negate(graph, block, op->location, &argument));
    op->code = CV_OP_LOGISTIC;
    op->operands = (cv_values){0};
    return cv_values_add(graph, &op->operands, argument);
}

/* The list of ops is made anew, so that a new op lands before its use. */
static cv_status rewrite_block(cv_graph *graph, cv_block *block) {
    cv_op **ops = block->ops;
    size_t count = block->op_count;
    block->ops = NULL;
    block->op_count = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t r = 0; r < ops[i]->region_count; r++)
            CV_TRY(rewrite_block(graph, ops[i]->regions[r]));
        CV_TRY(rewrite_op(graph, block, ops[i]));
        CV_APPEND(&graph->arena, block->ops, block->op_count, ops[i]);
    }
    return CV_OK;
}

cv_status cv_recognise_logistic(cv_graph *graph) {
    return rewrite_block(graph, graph->main);
}
