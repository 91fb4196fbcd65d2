/* Replaces each call with a copy of its function. A few lines of calls can stand for more ops than
 * memory holds, so the program is measured before anything is copied. */
#include "compiler/passes/passes.h"
#include "graph/format.h"

enum { MAX_CALL_NESTING = 128 }; /* of calls and regions together */

static cv_status check_types(const cv_source_op *call, const char *role, cv_uses uses,
                             cv_definitions definitions) {
    CV_REQUIRE_AT(uses.count == definitions.count, &call->place, CV_ERR_INPUT,
                  "the call and @%.*s differ in their number of %ss", CV_SPAN(call->symbol), role);
    for (size_t i = 0; i < uses.count; i++)
        CV_REQUIRE_AT(cv_type_equal(&uses.at[i]->type, &definitions.at[i].type), &call->place,
                      CV_ERR_INPUT, "the call and @%.*s differ in %s %zu: %s is not %s",
                      CV_SPAN(call->symbol), role, i, cv_type_name(&uses.at[i]->type).text,
                      cv_type_name(&definitions.at[i].type).text);
    return CV_OK;
}

static cv_status check_nesting(const cv_source_op *op, unsigned nesting) {
    CV_REQUIRE_AT(nesting <= MAX_CALL_NESTING, &op->place, CV_ERR_LIMIT,
                  "calls and regions nest deeper than the limit of %d", MAX_CALL_NESTING);
    return CV_OK;
}

static void add_inner(cv_cost *total, cv_cost inner) {
    total->ops += inner.ops;
    total->bytes += inner.bytes;
    total->nesting = CV_MAX(total->nesting, inner.nesting + 1);
}

/* The memory of a copy of the op, its regions aside. */
static size_t own_bytes(const cv_source_op *op) {
    size_t bytes = op->operands.count * sizeof(cv_value *) + op->results.count * sizeof(cv_value) +
                   op->region_count * sizeof(cv_block) + op->settings.count * sizeof(cv_setting);
    for (size_t i = 0; i < op->settings.count; i++)
        bytes += op->settings.at[i].value.count * sizeof(int64_t);
    return bytes + (op->literal != NULL ? op->literal->size : 0);
}

static cv_status measure_block(const cv_source_block *block, unsigned depth, cv_cost *out);

static cv_status measure_function(cv_function *function, unsigned depth) {
    if (function->progress == CV_MEASURED)
        return CV_OK;
    function->progress = CV_MEASURING;
    CV_TRY(measure_block(function->body, depth, &function->cost));
    function->progress = CV_MEASURED;
    return CV_OK;
}

static cv_status measure_call(const cv_source_op *call, unsigned depth, cv_cost *total) {
    cv_function *callee = call->callee;
    CV_REQUIRE_AT(callee->progress != CV_MEASURING, &call->place, CV_ERR_UNSUPPORTED,
                  "@%.*s is recursive, which is not supported; use a loop", CV_SPAN(callee->name));
    CV_TRY(check_types(call, "argument", call->operands, callee->body->arguments));
    CV_TRY(check_types(call, "result", callee->body->results, call->results));
    CV_TRY(measure_function(callee, depth + 1));
    add_inner(total, callee->cost);
    return CV_OK;
}

static cv_status measure_op(const cv_source_op *op, unsigned depth, cv_cost *total) {
    CV_TRY(check_nesting(op, depth));
    total->ops++;
    total->bytes += own_bytes(op);
    for (size_t r = 0; r < op->region_count; r++) {
        cv_cost region;
        CV_TRY(measure_block(op->regions[r], depth + 1, &region));
        add_inner(total, region);
    }
    if (op->callee != NULL)
        CV_TRY(measure_call(op, depth, total));
    CV_REQUIRE_AT(total->ops <= CV_MAX_OPS && total->bytes <= CV_MAX_GRAPH_SIZE, &op->place,
                  CV_ERR_LIMIT,
                  "with its calls inlined, the program is past the limit of %d ops or 2 GiB; "
                  "use jax.lax.scan or fori_loop where Python repeats a step",
                  CV_MAX_OPS);
    return check_nesting(op, depth + total->nesting);
}

static cv_status measure_block(const cv_source_block *block, unsigned depth, cv_cost *out) {
    *out = (cv_cost){.bytes = block->arguments.count * sizeof(cv_value) +
                              block->results.count * sizeof(cv_value *)};
    for (size_t i = 0; i < block->op_count; i++)
        CV_TRY(measure_op(block->ops[i], depth, out));
    return CV_OK;
}

cv_status cv_check_calls(cv_function *main) {
    return measure_function(main, 0);
}

cv_status cv_inline_call(cv_lowering into, const cv_source_op *source, cv_values operands) {
    const cv_source_block *body = source->callee->body;
    CV_REQUIRE_AT(source->region_count == 0, &source->place, CV_ERR_INPUT, "a call has no regions");
    for (size_t i = 0; i < operands.count; i++)
        body->arguments.at[i].lowered = operands.at[i];
    CV_TRY(cv_lower_ops(into, body));
    for (size_t i = 0; i < source->results.count; i++)
        source->results.at[i].lowered = body->results.at[i]->lowered;
    return CV_OK;
}
