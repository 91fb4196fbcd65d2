#include "compiler/rewrite.h"

#include "compiler/pattern.h"
#include "graph/list.h"
#include "kernels/contraction.h"

void cv_replace(cv_value *old, cv_value *value) {
    old->scratch = value;
    value->uses += old->uses;
}

cv_value *cv_replacement(cv_value *value) {
    while (value->scratch != NULL)
        value = value->scratch;
    return value;
}

static void count_in(cv_values used) {
    for (size_t i = 0; i < used.count; i++)
        used.at[i]->uses++;
}

static void count_from_zero(cv_values defined) {
    for (size_t i = 0; i < defined.count; i++)
        defined.at[i]->uses = 0;
}

static void count_uses(const cv_block *block) {
    count_from_zero(block->arguments);
    for (size_t i = 0; i < block->op_count; i++) {
        const cv_op *op = block->ops[i];
        count_in(op->operands);
        for (size_t r = 0; r < op->region_count; r++)
            count_uses(op->regions[r]);
        count_from_zero(op->results);
    }
    count_in(block->results);
}

static void update(cv_values used) {
    for (size_t i = 0; i < used.count; i++)
        used.at[i] = cv_replacement(used.at[i]);
}

static void forget(cv_values defined) {
    for (size_t i = 0; i < defined.count; i++)
        defined.at[i]->scratch = NULL;
}

/* The list of ops is made anew, so that a new op lands before its use. */
static cv_status walk(cv_graph *graph, cv_block *block, cv_rewriter *rewriter, void *state) {
    cv_op **ops = block->ops;
    size_t count = block->op_count;
    block->ops = NULL;
    block->op_count = 0;
    for (size_t i = 0; i < count; i++) {
        cv_op *op = ops[i];
        update(op->operands);
        for (size_t r = 0; r < op->region_count; r++)
            CV_TRY(walk(graph, op->regions[r], cv_is_control(op) ? rewriter : NULL, state));
        if (rewriter != NULL)
            CV_TRY(rewriter((cv_site){graph, block, op->location}, op, state));
        CV_APPEND(&graph->arena, block->ops, block->op_count, op);
    }
    update(block->results);
    forget(block->arguments);
    for (size_t i = 0; i < count; i++)
        forget(ops[i]->results);
    return CV_OK;
}

cv_status cv_rewrite(cv_graph *graph, cv_rewriter *rewriter, void *state) {
    count_uses(graph->main);
    return walk(graph, graph->main, rewriter, state);
}

cv_status cv_become(cv_site at, cv_op *op, cv_opcode code, cv_values operands) {
    *op = (cv_op){code, .results = op->results, .visibility = CV_PUBLIC, .location = op->location};
    for (size_t i = 0; i < operands.count; i++)
        CV_TRY(cv_values_add(at.graph, &op->operands, operands.at[i]));
    return CV_OK;
}

bool cv_is_number(const cv_value *value, double number) {
    double found;
    return cv_find_number(value, &found) && found == number;
}

bool cv_folds_with(const cv_op *op, cv_opcode code) {
    cv_opcode applied;
    return op != NULL && (op->code == CV_OP_REDUCE || op->code == CV_OP_REDUCE_WINDOW) &&
           cv_reduce_applies(op, &applied) && applied == code;
}
