/* Removes what a loop carries, or a branch returns, that the program's results do not depend on,
 * and then the ops that made it. A live value's scratch is set: it links the values whose own
 * sources are yet to be marked, and the last of them to itself. */
#include "compiler/passes/passes.h"
#include "compiler/rewrite.h"

static void mark(cv_value **waiting, cv_value *value) {
    if (value->scratch != NULL)
        return;
    value->scratch = *waiting != NULL ? *waiting : value;
    *waiting = value;
}

static void mark_all(cv_value **waiting, cv_values values) {
    for (size_t i = 0; i < values.count; i++)
        mark(waiting, values.at[i]);
}

static void mark_control(cv_value **waiting, const cv_op *op, size_t index) {
    if (op->code == CV_OP_WHILE) {
        mark(waiting, op->operands.at[index]);
        mark(waiting, op->regions[0]->results.at[0]);
        mark(waiting, op->regions[1]->results.at[index]);
        return;
    }
    mark(waiting, op->operands.at[0]);
    for (size_t r = 0; r < op->region_count; r++)
        mark(waiting, op->regions[r]->results.at[index]);
}

/* Any other op is live as a whole, and its first result stands for it. */
static void mark_sources(cv_value **waiting, const cv_value *value) {
    const cv_op *op = value->op, *parent = value->block->parent;
    if (op == NULL) {
        if (parent != NULL && parent->code == CV_OP_WHILE)
            mark(waiting, parent->results.at[value->slot]);
    } else if (cv_is_control(op)) {
        mark_control(waiting, op, value->slot - op->results.at[0]->slot);
    } else if (value != op->results.at[0]) {
        mark(waiting, op->results.at[0]);
    } else {
        mark_all(waiting, op->operands);
        for (size_t r = 0; r < op->region_count; r++)
            mark_all(waiting, op->regions[r]->results);
    }
}

/* Keeps the items of `list` whose results are live. */
static void thin(cv_values *list, cv_values results) {
    size_t kept = 0;
    for (size_t i = 0; i < results.count; i++)
        if (results.at[i]->scratch != NULL)
            list->at[kept++] = list->at[i];
    list->count = kept;
}

static void thin_control(cv_op *op) {
    bool is_loop = op->code == CV_OP_WHILE;
    for (size_t r = 0; r < op->region_count; r++) {
        if (is_loop)
            thin(&op->regions[r]->arguments, op->results);
        if (!is_loop || r == 1)
            thin(&op->regions[r]->results, op->results);
    }
    if (is_loop)
        thin(&op->operands, op->results);
    thin(&op->results, op->results);
}

static void unmark(cv_values values) {
    for (size_t i = 0; i < values.count; i++)
        values.at[i]->scratch = NULL;
}

static void sweep(const cv_block *block) {
    unmark(block->arguments);
    for (size_t i = 0; i < block->op_count; i++) {
        cv_op *op = block->ops[i];
        if (cv_is_control(op))
            thin_control(op);
        unmark(op->results);
        for (size_t r = 0; r < op->region_count; r++)
            sweep(op->regions[r]);
    }
}

cv_status cv_remove_dead_carries(cv_graph *graph) {
    cv_value *waiting = NULL;
    mark_all(&waiting, graph->main->results);
    while (waiting != NULL) {
        cv_value *value = waiting;
        waiting = value->scratch != value ? value->scratch : NULL;
        mark_sources(&waiting, value);
    }
    sweep(graph->main);
    return cv_remove_dead_code(graph);
}
