#include "compiler/lower.h"

#include <inttypes.h>

#include "compiler/passes/passes.h"
#include "graph/build.h"
#include "graph/verify.h"

/* Puts the op's name, its place in the text and the user's line in the message of a failure. */
static cv_status blame(cv_status status, cv_lowering into, const cv_source_op *source) {
    const cv_location *from = &into.user_location;
    if (status != CV_OK && from->file != NULL)
        cv_set_message("%s (from %s:%" PRIu32 ":%" PRIu32 ")", cv_message(), from->file, from->line,
                       from->column);
    return cv_text_annotate(cv_annotate(status, "%.*s", CV_SPAN(source->name)), &source->place);
}

static cv_status add_op(cv_lowering into, const cv_source_op *source, cv_opcode code, cv_op **out) {
    cv_location location = into.user_location;
    if (location.file == NULL)
        location =
            (cv_location){source->place.file, source->place.line, cv_text_column(&source->place)};
    return blame(cv_block_add(into.graph, into.block, code, location, out), into, source);
}

static cv_status set_literal(cv_op *op, const cv_literal *literal) {
    CV_REQUIRE(op->results.count == 1 && cv_type_equal(&op->results.at[0]->type, &literal->type),
               CV_ERR_INPUT, "the result must have the type of the value, %s",
               cv_type_name(&literal->type).text);
    return cv_op_set_literal(op, literal->elements, literal->size);
}

/* Copies the results and attributes, and leaves the regions empty. */
static cv_status copy_parts(cv_lowering into, const cv_source_op *source, cv_op *op) {
    for (size_t i = 0; i < source->results.count; i++) {
        CV_TRY(cv_op_add_result(into.graph, into.block, op, &source->results.at[i].type));
        source->results.at[i].lowered = op->results.at[i];
    }
    for (size_t i = 0; i < source->settings.count; i++) {
        const cv_setting *setting = &source->settings.at[i];
        CV_TRY(cv_op_set_ints(into.graph, op, setting->attribute, setting->value));
    }
    for (size_t r = 0; r < source->region_count; r++) {
        cv_block *region;
        CV_TRY(cv_op_add_region(into.graph, into.block, op, &region));
    }
    return source->literal != NULL ? set_literal(op, source->literal) : CV_OK;
}

cv_status cv_lower_as(cv_lowering into, const cv_source_op *source, cv_opcode code,
                      cv_values operands) {
    cv_op *op;
    CV_TRY(add_op(into, source, code, &op));
    op->operands = operands;
    CV_TRY(blame(copy_parts(into, source, op), into, source));
    for (size_t r = 0; r < source->region_count; r++) {
        cv_lowering inside = {into.graph, op->regions[r], into.user_location};
        CV_TRY(cv_lower_block(inside, source->regions[r]));
    }
    return blame(cv_op_verify(op), into, source);
}

cv_status cv_lower_convert(cv_lowering into, const cv_source_op *source, cv_dtype dtype,
                           cv_value **value) {
    cv_type type = (*value)->type;
    if (type.dtype == dtype)
        return CV_OK;
    type.dtype = dtype;
    cv_op *op;
    CV_TRY(add_op(into, source, CV_OP_CONVERT, &op));
    CV_TRY(cv_values_add(into.graph, &op->operands, *value));
    CV_TRY(cv_op_add_result(into.graph, into.block, op, &type));
    *value = op->results.at[0];
    return CV_OK;
}

static cv_status lower_uses(cv_graph *graph, cv_uses uses, cv_values *out) {
    *out = (cv_values){0};
    for (size_t i = 0; i < uses.count; i++)
        CV_TRY(cv_values_add(graph, out, uses.at[i]->lowered));
    return CV_OK;
}

static cv_status lower_op(cv_lowering into, const cv_source_op *source) {
    static cv_op_pass *const passes[CV_SOURCE_COUNT] = {
        [CV_OP_DOT_GENERAL] = cv_promote_dot_general,
        [CV_OP_REDUCE] = cv_promote_reduce,
        [CV_SOURCE_CALL] = cv_inline_call,
        [CV_SOURCE_SQUARE] = cv_expand_square,
    };
    cv_values operands;
    if (source->user_location.file != NULL)
        into.user_location = source->user_location;
    CV_TRY(lower_uses(into.graph, source->operands, &operands));
    if (passes[source->code] != NULL)
        return passes[source->code](into, source, operands);
    return cv_lower_as(into, source, (cv_opcode)source->code, operands);
}

cv_status cv_lower_ops(cv_lowering into, const cv_source_block *source) {
    for (size_t i = 0; i < source->op_count; i++)
        CV_TRY(lower_op(into, source->ops[i]));
    return CV_OK;
}

cv_status cv_lower_block(cv_lowering into, const cv_source_block *source) {
    for (size_t i = 0; i < source->arguments.count; i++) {
        CV_TRY(cv_block_add_argument(into.graph, into.block, &source->arguments.at[i].type));
        source->arguments.at[i].lowered = into.block->arguments.at[i];
    }
    CV_TRY(cv_lower_ops(into, source));
    return lower_uses(into.graph, source->results, &into.block->results);
}
