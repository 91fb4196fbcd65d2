#include "executor/footprint.h"

#include "kernels/shared/encoding.h"

double cv_element_bytes(const cv_holder *holder, const cv_value *value, cv_visibility visibility) {
    cv_layout layout = cv_layout_at(&holder->scheme, value->type.dtype, visibility, holder->party);
    return (double)(layout.planes * layout.element_size);
}

double cv_value_bytes(const cv_holder *holder, const cv_value *value, cv_visibility visibility) {
    return cv_element_bytes(holder, value, visibility) * (double)cv_type_count(&value->type);
}

cv_footprint cv_footprint_of(const cv_holder *holder, const cv_op *op) {
    cv_footprint needs = {.width = 1};
    for (size_t i = 0; i < op->operands.count; i++) {
        const cv_value *operand = op->operands.at[i];
        needs.elements = CV_MAX(needs.elements, (double)cv_type_count(&operand->type));
        if (op->code >= CV_OP_DYNAMIC_SLICE && op->code != CV_OP_WHILE)
            needs.whole += 2 * cv_value_bytes(holder, operand, op->visibility);
    }
    if (op->visibility == CV_SECRET)
        needs.per_element = 24.0 * (double)holder->scheme.ring->size;
    return needs;
}
