/* A tile's float operands, padded with zeros to a multiple of 8 as the steps need them. */
#ifndef CV_KERNELS_FUNCTIONS_OPERANDS_H
#define CV_KERNELS_FUNCTIONS_OPERANDS_H

#include "kernels/functions/floating.h"
#include "kernels/shared/tile.h"

static inline size_t cv_padded_count(const cv_tile *tile) {
    return (tile->count + 7) / 8 * 8;
}

static inline bool cv_operand_is_public(const cv_tile *tile, size_t operand) {
    return tile->operands[operand]->layout.visibility == CV_PUBLIC;
}

cv_status cv_operand_share(const cv_tile *tile, size_t operand, cv_share *out);

/* A public operand, as a temporary that the caller may write to. */
cv_status cv_operand_values(const cv_tile *tile, size_t operand, double **out);

/* Operands 0 and 1. A public one keeps its precision. */
cv_status cv_operands_split(const cv_tile *tile, cv_floating out[2]);

#endif
