/* StableHLO lets dot_general and reduce compute in another element type than their operands have.
 * Kernels see one type, so the operands are converted first. An op that is malformed is left for
 * the verifier to refuse. */
#include "compiler/passes/passes.h"

cv_status cv_promote_dot_general(cv_lowering into, const cv_source_op *source, cv_values operands) {
    for (size_t i = 0; i < operands.count && source->results.count == 1; i++)
        CV_TRY(cv_lower_convert(into, source, source->results.at[0].type.dtype, &operands.at[i]));
    return cv_lower_as(into, source, CV_OP_DOT_GENERAL, operands);
}

static bool is_integer(cv_dtype dtype) {
    return cv_dtype_kind(dtype) == CV_KIND_SIGNED || cv_dtype_kind(dtype) == CV_KIND_UNSIGNED;
}

/* The specification's is_promotable. */
static bool is_promotable(cv_dtype from, cv_dtype to) {
    bool is_alike =
        cv_dtype_kind(from) == cv_dtype_kind(to) || (is_integer(from) && is_integer(to));
    return is_alike && cv_dtype_bits(from) <= cv_dtype_bits(to);
}

cv_status cv_promote_reduce(cv_lowering into, const cv_source_op *source, cv_values operands) {
    size_t count = source->results.count;
    for (size_t i = 0; i < operands.count && count > 0; i++) {
        cv_dtype dtype = source->results.at[i % count].type.dtype;
        if (is_promotable(operands.at[i]->type.dtype, dtype))
            CV_TRY(cv_lower_convert(into, source, dtype, &operands.at[i]));
    }
    return cv_lower_as(into, source, CV_OP_REDUCE, operands);
}
