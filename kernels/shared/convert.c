/* Conversions between types. All floats share one fixed-point form. */
#include "kernels/shared/shared.h"
#include "kernels/shared/tile.h"

/* Rounds toward 0: a negative x gains just under 1 before the floor. */
static cv_status float_to_integer(cv_ctx *ctx, cv_share x, cv_share out) {
    unsigned fraction_bits = cv_ctx_scheme(ctx)->fraction_bits;
    cv_share is_negative, raised;
    CV_TRY(cv_rows_new(ctx, 1, x.count, &is_negative));
    CV_TRY(cv_share_new(ctx, x.ring, x.count, &raised));
    CV_TRY(cv_sign(ctx, x, 0, x.ring->bits, is_negative));
    CV_TRY(cv_bit_to_ring(ctx, is_negative, raised));
    cv_share_times_word(raised, cv_low_bits(fraction_bits), raised);
    cv_share_add(raised, x, raised);
    return cv_floor_shift(ctx, raised, fraction_bits, out);
}

/* The operand as a number in the low `bits` bits of a word, not yet scaled to fixed point. */
static cv_status to_word(const cv_tile *tile, cv_share x, unsigned bits, cv_share out) {
    const cv_tensor *operand = tile->operands[0];
    cv_kind kind = cv_dtype_kind(operand->type.dtype);
    unsigned own_bits = cv_dtype_bits(operand->type.dtype);
    if (kind == CV_KIND_BOOL)
        return cv_bit_to_ring(tile->ctx, x, out);
    if (kind == CV_KIND_FLOAT)
        return float_to_integer(tile->ctx, x, out);
    if (own_bits < bits && !cv_is_extended(operand))
        return cv_extend(tile->ctx, x, own_bits, kind == CV_KIND_SIGNED, out);
    cv_share_copy(x, out);
    return CV_OK;
}

static cv_status convert(const cv_tile *tile, cv_share out) {
    const cv_scheme *scheme = cv_ctx_scheme(tile->ctx);
    cv_dtype from = tile->operands[0]->type.dtype, to = tile->op->results.at[0]->type.dtype;
    bool is_float = cv_dtype_kind(to) == CV_KIND_FLOAT;
    cv_share x;
    CV_TRY(cv_tile_share(tile, 0, CV_ALLOW_INFINITE, &x));
    if (from == to || (is_float && cv_dtype_kind(from) == CV_KIND_FLOAT)) {
        cv_share_copy(x, out);
        return CV_OK;
    }
    if (to == CV_I1) {
        CV_TRY(cv_is_zero(tile->ctx, x, cv_value_bits(scheme, from), out));
        return cv_invert(tile->ctx, out);
    }
    CV_TRY(to_word(tile, x, cv_value_bits(scheme, to), out));
    if (is_float)
        cv_share_times_word(out, (cv_word)1 << scheme->fraction_bits, out);
    return CV_OK;
}

/* Whether `to` is a wider integer that holds every value of `from`. */
static bool widens(cv_dtype from, cv_dtype to) {
    return cv_dtype_kind(from) != CV_KIND_FLOAT && cv_dtype_bits(from) < cv_dtype_bits(to) &&
           (cv_dtype_kind(from) != CV_KIND_SIGNED || cv_dtype_kind(to) == CV_KIND_SIGNED);
}

cv_status cv_shared_convert(const cv_call *call) {
    bool is_extended = widens(call->operands[0]->type.dtype, call->op->results.at[0]->type.dtype);
    return cv_map_op(call, (cv_tiled){convert, .is_extended = is_extended});
}
