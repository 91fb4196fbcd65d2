/* Comparisons, and what is chosen by them. */
#include "kernels/shared/shared.h"
#include "kernels/shared/tile.h"
#include "runtime/bitslice.h"

static cv_dtype operand_dtype(const cv_tile *tile) {
    return tile->operands[0]->type.dtype;
}

/* x < y, for operands 0 and 1 in either order. One sign wherever x − y cannot overflow. */
static cv_status less(const cv_tile *tile, cv_share x, cv_share y, cv_share out) {
    cv_ctx *ctx = tile->ctx;
    cv_kind kind = cv_dtype_kind(operand_dtype(tile));
    unsigned bits = cv_value_bits(cv_ctx_scheme(ctx), operand_dtype(tile));
    bool has_room = bits < x.ring->bits && cv_is_extended(tile->operands[0]) &&
                    cv_is_extended(tile->operands[1]);
    if ((kind == CV_KIND_SIGNED || kind == CV_KIND_UNSIGNED) && !has_room)
        return cv_less_wrapped(ctx, x, y, bits, kind == CV_KIND_SIGNED, out);
    cv_share difference;
    CV_TRY(cv_share_new(ctx, x.ring, x.count, &difference));
    cv_share_subtract(x, y, difference);
    if (kind == CV_KIND_BOOL)
        return cv_times_bit(ctx, y, difference, out);
    return cv_sign(ctx, difference, 0, kind == CV_KIND_FLOAT ? bits : bits + 1, out);
}

static cv_status equal(const cv_tile *tile, cv_share x, cv_share y, cv_share out) {
    cv_ctx *ctx = tile->ctx;
    if (operand_dtype(tile) == CV_I1) {
        cv_share_subtract(x, y, out);
        return cv_invert(ctx, out);
    }
    cv_share difference;
    CV_TRY(cv_share_new(ctx, x.ring, x.count, &difference));
    cv_share_subtract(x, y, difference);
    return cv_is_zero(ctx, difference, cv_value_bits(cv_ctx_scheme(ctx), operand_dtype(tile)), out);
}

/* JAX asks x != x to find NaN, which no secret is. */
static cv_status compare_with_itself(const cv_tile *tile, cv_direction direction, cv_share out) {
    cv_share_zero(out);
    bool holds = direction == CV_EQ || direction == CV_LE || direction == CV_GE;
    return holds ? cv_invert(tile->ctx, out) : CV_OK;
}

static cv_status compare(const cv_tile *tile, cv_share out) {
    cv_direction direction = (cv_direction)cv_op_int(tile->op, CV_ATTR_DIRECTION);
    if (tile->op->operands.at[0] == tile->op->operands.at[1])
        return compare_with_itself(tile, direction, out);
    cv_share x, y;
    CV_TRY(cv_tile_pair(tile, CV_ALLOW_INFINITE, &x, &y));
    if (direction == CV_EQ || direction == CV_NE)
        CV_TRY(equal(tile, x, y, out));
    else if (direction == CV_LT || direction == CV_GE)
        CV_TRY(less(tile, x, y, out));
    else
        CV_TRY(less(tile, y, x, out));
    bool is_opposite = direction == CV_NE || direction == CV_GE || direction == CV_LE;
    return is_opposite ? cv_invert(tile->ctx, out) : CV_OK;
}

/* One comparison and one select. */
static cv_status extreme(const cv_tile *tile, cv_share out) {
    cv_share x, y, x_is_less;
    CV_TRY(cv_tile_pair(tile, CV_ALLOW_INFINITE, &x, &y));
    CV_TRY(cv_rows_new(tile->ctx, 1, tile->count, &x_is_less));
    void *mark = cv_ctx_mark(tile->ctx);
    CV_TRY(cv_ctx_rewind(tile->ctx, mark, less(tile, x, y, x_is_less)));
    if (tile->op->code == CV_OP_MAXIMUM)
        return cv_select(tile->ctx, x_is_less, y, x, out);
    return cv_select(tile->ctx, x_is_less, x, y, out);
}

/* x − 2x·[x < 0]. */
static cv_status absolute(const cv_tile *tile, cv_share out) {
    cv_ctx *ctx = tile->ctx;
    cv_share x, is_negative;
    CV_TRY(cv_tile_share(tile, 0, CV_ALLOW_INFINITE, &x));
    CV_TRY(cv_rows_new(ctx, 1, tile->count, &is_negative));
    CV_TRY(cv_sign(ctx, x, 0, cv_value_bits(cv_ctx_scheme(ctx), operand_dtype(tile)), is_negative));
    CV_TRY(cv_times_bit(ctx, is_negative, x, out));
    cv_share_add(out, out, out);
    cv_share_subtract(x, out, out);
    return CV_OK;
}

/* A linear map, and so free. */
static cv_status select_by_public(const cv_tile *tile, cv_share if_set, cv_share if_clear,
                                  cv_share out) {
    uint8_t *row, *words;
    CV_TRY(cv_tile_words(tile, 0, CV_FINITE_ONLY, &row));
    words = row;
    if (out.ring != &cv_boolean_ring) {
        CV_TRY(cv_words_new(tile->ctx, out.ring, out.count, &words));
        cv_row_to_words(words, out.ring->size, out.count, row);
    }
    cv_share_subtract(if_set, if_clear, out);
    cv_share_times_words(out, words, out);
    cv_share_add(out, if_clear, out);
    return CV_OK;
}

static cv_status select_by_operand(const cv_tile *tile, cv_share out) {
    cv_share condition, if_set, if_clear;
    CV_TRY(cv_tile_share(tile, 1, CV_ALLOW_INFINITE, &if_set));
    CV_TRY(cv_tile_share(tile, 2, CV_ALLOW_INFINITE, &if_clear));
    if (tile->operands[0]->layout.visibility == CV_PUBLIC)
        return select_by_public(tile, if_set, if_clear, out);
    CV_TRY(cv_tile_share(tile, 0, CV_FINITE_ONLY, &condition));
    return cv_select(tile->ctx, condition, if_set, if_clear, out);
}

/* Each element of the result is one of operand `first` or of the next. */
static cv_status map_choice(const cv_call *call, cv_tile_kernel kernel, size_t first) {
    bool is_extended =
        cv_is_extended(call->operands[first]) && cv_is_extended(call->operands[first + 1]);
    return cv_map_op(call, (cv_tiled){kernel, .is_extended = is_extended});
}

cv_status cv_shared_compare(const cv_call *call) {
    return cv_map_op(call, (cv_tiled){.kernel = compare});
}

cv_status cv_shared_select(const cv_call *call) {
    return map_choice(call, select_by_operand, 1);
}

cv_status cv_shared_maximum(const cv_call *call) {
    return call->operands[0]->type.dtype == CV_I1 ? cv_shared_or(call)
                                                  : map_choice(call, extreme, 0);
}

cv_status cv_shared_minimum(const cv_call *call) {
    return call->operands[0]->type.dtype == CV_I1 ? cv_shared_and(call)
                                                  : map_choice(call, extreme, 0);
}

cv_status cv_shared_abs(const cv_call *call) {
    return cv_map_op(call, (cv_tiled){.kernel = absolute});
}
