#include "kernels/functions/operands.h"

#include <string.h>

#include "graph/number.h"

cv_status cv_operand_share(const cv_tile *tile, size_t operand, cv_share *out) {
    cv_share x;
    CV_TRY(cv_tile_share(tile, operand, &x));
    CV_TRY(cv_share_new(tile->ctx, x.ring, cv_padded_count(tile), out));
    cv_share_zero(*out);
    cv_share_copy(x, cv_share_slice(*out, 0, x.count));
    return CV_OK;
}

cv_status cv_operand_values(const cv_tile *tile, size_t operand, double **out) {
    size_t size = cv_padded_count(tile) * sizeof(double);
    const uint8_t *elements;
    uint8_t *room;
    CV_TRY(cv_tile_plane(tile, operand, 0, &elements));
    CV_TRY(cv_ctx_alloc(tile->ctx, size, &room));
    *out = memset(room, 0, size);
    cv_floats_load(*out, elements, tile->operands[operand]->type.dtype, tile->count);
    return CV_OK;
}

cv_status cv_operands_split(const cv_tile *tile, cv_floating out[2]) {
    unsigned bits = cv_fraction_bits(tile->ctx);
    cv_share x, y;
    for (size_t i = 0; i < 2; i++) {
        if (!cv_operand_is_public(tile, i))
            continue;
        double *values;
        CV_TRY(cv_operand_values(tile, i, &values));
        CV_TRY(cv_split_public(tile->ctx, values, cv_padded_count(tile), &out[i]));
        CV_TRY(cv_operand_share(tile, 1 - i, &x));
        return cv_split(tile->ctx, x, bits, &out[1 - i]);
    }
    CV_TRY(cv_operand_share(tile, 0, &x));
    CV_TRY(cv_operand_share(tile, 1, &y));
    return cv_split_pair(tile->ctx, x, bits, y, bits, out);
}
