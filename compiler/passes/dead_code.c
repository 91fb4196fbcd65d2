/* Removes ops whose results are never used; no op has any other effect. The walk goes backwards, so
 * it meets every use of a value, which marks its scratch, before the definition, which clears it.
 */
#include <string.h>

#include "compiler/passes/passes.h"

static void mark(cv_values used) {
    for (size_t i = 0; i < used.count; i++)
        used.at[i]->scratch = used.at[i];
}

/* Whether any was marked. */
static bool unmark(cv_values defined) {
    bool is_used = false;
    for (size_t i = 0; i < defined.count; i++) {
        is_used |= defined.at[i]->scratch != NULL;
        defined.at[i]->scratch = NULL;
    }
    return is_used;
}

static void sweep(cv_block *block) {
    size_t first_kept = block->op_count;
    mark(block->results);
    for (size_t i = block->op_count; i-- > 0;) {
        cv_op *op = block->ops[i];
        if (!unmark(op->results))
            continue;
        block->ops[--first_kept] = op;
        mark(op->operands);
        for (size_t r = 0; r < op->region_count; r++)
            sweep(op->regions[r]);
    }
    unmark(block->arguments);
    block->op_count -= first_kept;
    if (first_kept > 0)
        memmove(block->ops, block->ops + first_kept, block->op_count * sizeof(cv_op *));
}

cv_status cv_remove_dead_code(cv_graph *graph) {
    sweep(graph->main);
    return CV_OK;
}
