/* With k the ring's bits, the result is mantissa·2^(place − k/2) for a secret `place`. The mantissa
 * is multiplied by 2^(place mod k/2), which fits, and where the place is below k/2 the product is
 * divided by 2^(k/2). A place outside [0, k) gives 0 or infinity. */
#include <math.h>

#include "kernels/functions/floating.h"
#include "kernels/shared/encoding.h"
#include "mpc/crew.h"

enum { PLACE_BITS = 11 };

typedef struct composition {
    cv_recipe recipe;
    unsigned bits;
    cv_share mantissas; /* the mantissa, twice */
    cv_share powers;    /* for a high place and for a low one; the other is 0 */
    cv_share overflow;  /* the sign where the place is too high, and 0 elsewhere */
} composition;

/* Layers of flags: the place's `digits` low bits, whether it is in range, and whether above it. */
static cv_status read_place(cv_ctx *ctx, const composition *work, unsigned digits,
                            cv_share *flags) {
    cv_share exponent = work->recipe.exponent, place, rows, is_positive, is_inside;
    size_t row = exponent.count / 8, high = PLACE_BITS - digits;
    CV_TRY(cv_affine(ctx, exponent, 1, work->bits + exponent.ring->bits / 2 - cv_working_bits(ctx),
                     &place));
    CV_TRY(cv_rows_new(ctx, PLACE_BITS, place.count, &rows));
    CV_TRY(cv_rows_new(ctx, 1, place.count, &is_positive));
    CV_TRY(cv_to_bits(ctx, place, PLACE_BITS, rows));
    cv_share is_clear = cv_share_slice(rows, digits * row, high * row);
    CV_TRY(cv_invert(ctx, is_clear));
    cv_share_copy(cv_layer(is_clear, high, high - 1), is_positive);
    CV_TRY(cv_product_of_layers(ctx, is_clear, high, &is_inside));
    cv_share_add(is_positive, is_inside, cv_layer(is_clear, high, 1));
    return cv_flags_of(ctx, cv_share_slice(rows, 0, (digits + 2) * row), flags);
}

/* Folds the sign into "in range" and "above", the last two layers of the flags. */
static cv_status apply_sign(cv_ctx *ctx, cv_share sign, cv_share flags) {
    if (sign.count == 0)
        return CV_OK;
    cv_share last = cv_share_slice(flags, flags.count - 2 * sign.count, 2 * sign.count);
    cv_share twice, with_sign;
    CV_TRY(cv_stack(ctx, sign, sign, &twice));
    CV_TRY(cv_product(ctx, last, twice, 0, &with_sign));
    cv_share_copy(with_sign, last);
    return CV_OK;
}

static cv_status find_powers(cv_ctx *ctx, const composition *work) {
    size_t count = work->overflow.count;
    unsigned digits = (unsigned)__builtin_ctz(work->overflow.ring->bits), layers = digits + 2;
    cv_share flags, is_high, power, high = cv_layer(work->powers, 2, 0);
    CV_TRY(read_place(ctx, work, digits, &flags));
    CV_TRY(apply_sign(ctx, work->recipe.sign, flags));
    cv_share_copy(cv_layer(flags, layers, digits + 1), work->overflow);
    CV_TRY(cv_affine(ctx, cv_layer(flags, layers, digits - 1), 1, 0, &is_high));
    cv_share_copy(cv_layer(flags, layers, digits), cv_layer(flags, layers, digits - 1));
    for (unsigned i = 0; i < digits - 1; i++) {
        cv_share factor = cv_layer(flags, layers, i);
        cv_share_times_word(factor, cv_low_bits(1U << i), factor);
        CV_TRY(cv_add_word(ctx, 1, factor));
    }
    CV_TRY(cv_product_of_layers(ctx, cv_share_slice(flags, 0, digits * count), digits, &power));
    CV_TRY(cv_multiply(ctx, power, is_high, power.ring->bits, high));
    cv_share_subtract(power, high, cv_layer(work->powers, 2, 1));
    return CV_OK;
}

static cv_status find_half(cv_ctx *ctx, void *argument, size_t task, size_t count) {
    (void)count;
    const composition *work = argument;
    if (task == 0)
        return find_powers(ctx, work);
    cv_share mantissa;
    CV_TRY(work->recipe.mantissa(ctx, work->recipe.argument, &mantissa));
    for (size_t i = 0; i < 2; i++)
        cv_share_copy(mantissa, cv_layer(work->mantissas, 2, i));
    return CV_OK;
}

static cv_status compose(cv_ctx *ctx, composition *work, cv_share out) {
    cv_share products, low;
    CV_TRY(cv_share_new(ctx, out.ring, 2 * out.count, &work->mantissas));
    CV_TRY(cv_share_new(ctx, out.ring, 2 * out.count, &work->powers));
    CV_TRY(cv_share_new(ctx, out.ring, out.count, &work->overflow));
    CV_TRY(cv_for_tiles(ctx, 2, 1, find_half, work));
    CV_TRY(cv_product(ctx, work->mantissas, work->powers, 0, &products));
    CV_TRY(cv_round_off(ctx, cv_layer(products, 2, 1), out.ring->bits / 2, &low));
    cv_share_add(cv_layer(products, 2, 0), low, out);
    return cv_accumulate(ctx, work->overflow, cv_extreme_word(out.ring, INFINITY), out);
}

cv_status cv_compose(cv_ctx *ctx, cv_recipe recipe, unsigned bits, cv_share *out) {
    composition work = {.recipe = recipe, .bits = bits};
    CV_TRY(cv_share_new(ctx, recipe.exponent.ring, recipe.exponent.count, out));
    void *mark = cv_ctx_mark(ctx);
    return cv_ctx_rewind(ctx, mark, compose(ctx, &work, *out));
}
