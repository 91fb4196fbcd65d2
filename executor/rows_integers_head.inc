#include "kernels/shared/integers.h"

static const char *lacks_meaning(const cv_op *op) {
    (void)op;
    return "secret floats: it acts on a float's own bits, and has no fixed-point meaning";
}

/* Between integers of one width it is a conversion. */
static const char *lacks_float_bits(const cv_op *op) {
    cv_dtype from = op->operands.at[0]->type.dtype, to = result_dtype(op);
    bool has_float = cv_dtype_kind(from) == CV_KIND_FLOAT || cv_dtype_kind(to) == CV_KIND_FLOAT;
    return has_float && from != to ? lacks_meaning(op) : NULL;
}

/* Where it drops nothing, it is a conversion to the same type. */
static const char *lacks_fewer_bits(const cv_op *op) {
    static const int64_t mantissas[] = {[CV_F16] = 10, [CV_BF16] = 7, [CV_F32] = 23, [CV_F64] = 52};
    int64_t mantissa = mantissas[result_dtype(op)];
    int64_t exponent = cv_dtype_bits(result_dtype(op)) - 1 - mantissa;
    bool drops = cv_op_int(op, CV_ATTR_MANTISSA_BITS) < mantissa ||
                 cv_op_int(op, CV_ATTR_EXPONENT_BITS) < exponent;
    return drops ? lacks_meaning(op) : NULL;
}
