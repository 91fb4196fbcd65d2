#include "executor/scope.h"

static void keep(cv_scope *scope, const cv_value *value, cv_tensor *tensor, uint32_t clock) {
    cv_slot *slot = &scope->slots[value->slot];
    slot->tensor = slot->uses > 0 ? cv_tensor_retain(tensor) : NULL;
    slot->clock = clock;
}

cv_status cv_scope_open(cv_scope *scope, cv_ctx *ctx, cv_tensor *const *arguments) {
    const cv_block *block = scope->plan->block;
    uint8_t *room;
    CV_TRY(cv_ctx_alloc(ctx, block->slot_count * sizeof(cv_slot), &room));
    scope->slots = (cv_slot *)room;
    scope->family = cv_ctx_family(ctx);
    for (size_t i = 0; i < block->slot_count; i++)
        scope->slots[i] = (cv_slot){.uses = scope->plan->uses[i]};
    for (size_t i = 0; i < block->arguments.count; i++)
        keep(scope, block->arguments.at[i], arguments[i], ctx->clock);
    return CV_OK;
}

cv_status cv_scope_close(cv_scope *scope, cv_status status, cv_tensor **results) {
    const cv_block *block = scope->plan->block;
    for (size_t i = 0; status == CV_OK && i < block->results.count; i++)
        results[i] = cv_tensor_retain(cv_scope_find(scope, block->results.at[i])->tensor);
    for (size_t i = 0; i < block->slot_count; i++)
        cv_tensor_release(scope->slots[i].tensor);
    return status;
}

cv_slot *cv_scope_find(const cv_scope *scope, const cv_value *value) {
    while (scope->plan->block != value->block)
        scope = scope->parent;
    return &scope->slots[value->slot];
}

/* Their kernels read each element of an operand once, for the same element of the result. */
static bool may_overwrite(cv_opcode code) {
    return code == CV_OP_ADD || code == CV_OP_SUBTRACT || code == CV_OP_NEGATE ||
           code == CV_OP_MULTIPLY || code == CV_OP_MAXIMUM || code == CV_OP_MINIMUM ||
           code == CV_OP_SELECT || code == CV_OP_DYNAMIC_UPDATE_SLICE;
}

const cv_tensor *cv_scope_spent(const cv_scope *scope, const cv_op *op) {
    if (!scope->plan->is_optimized || !may_overwrite(op->code))
        return NULL;
    for (size_t i = 0; i < op->operands.count; i++) {
        const cv_value *value = op->operands.at[i];
        const cv_slot *slot = cv_scope_find(scope, value);
        if (value->block == scope->plan->block && slot->uses == 1 &&
            value->visibility == op->visibility && cv_tensor_is_sole(slot->tensor) &&
            cv_type_equal(&value->type, &op->results.at[0]->type))
            return slot->tensor;
    }
    return NULL;
}

void cv_scope_advance(cv_scope *scope, const cv_op *op, cv_tensor *const *results,
                      const cv_extremes *extremes, uint32_t clock) {
    for (size_t i = 0; i < op->results.count; i++) {
        keep(scope, op->results.at[i], results[i], clock);
        scope->slots[op->results.at[i]->slot].extremes = extremes[i];
    }
    for (size_t i = 0; i < cv_op_use_count(op); i++) {
        const cv_value *value = cv_op_use(op, i);
        if (value->block != scope->plan->block)
            continue;
        cv_slot *slot = &scope->slots[value->slot];
        if (--slot->uses == 0) {
            cv_tensor_release(slot->tensor);
            slot->tensor = NULL;
        }
    }
}
