/* JAX carries through a loop even what the loop only reads. Such a value is used directly instead,
 * inside the loop and after it, which leaves the carry dead. */
#include "compiler/passes/passes.h"
#include "compiler/rewrite.h"

static void forward(const cv_op *loop) {
    const cv_block *condition = loop->regions[0], *body = loop->regions[1];
    for (size_t i = 0; i < loop->operands.count; i++) {
        cv_value *initial = cv_replacement(loop->operands.at[i]);
        cv_value *next = cv_replacement(body->results.at[i]);
        if (next != body->arguments.at[i] && next != initial)
            continue;
        cv_replace(condition->arguments.at[i], initial);
        cv_replace(body->arguments.at[i], initial);
        cv_replace(loop->results.at[i], initial);
    }
}

/* Inner loops go first, since a value may pass through one of those on its way. */
static void visit(const cv_block *block) {
    for (size_t i = 0; i < block->op_count; i++) {
        const cv_op *op = block->ops[i];
        for (size_t r = 0; r < op->region_count && cv_is_control(op); r++)
            visit(op->regions[r]);
        if (op->code == CV_OP_WHILE)
            forward(op);
    }
}

cv_status cv_forward_unchanged_carries(cv_graph *graph) {
    visit(graph->main);
    return cv_rewrite(graph, NULL, NULL);
}
