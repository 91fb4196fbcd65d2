/* With w the working bits, the result is the mantissa's word times 2^(place − w − 2), for a secret
 * place from 0 to the ring's bits. A high place multiplies it by an integer. A low one multiplies
 * it by 2^place, which fits, and the product is divided. Both powers come from one hot bit, so the
 * one that does not apply is 0. */
#include "kernels/functions/compose.h"

#include <math.h>

#include "kernels/functions/hot.h"
#include "kernels/shared/encoding.h"

enum { LOWEST_EXPONENT = -2 };

typedef struct composition {
    cv_recipe recipe;
    cv_bounds bounds;
    cv_sides hot;
    cv_share value;      /* with the hot bit's sign, and noise outside the bounds */
    cv_share factor;     /* of the value: ±1, or 0 outside the bounds */
    cv_partial overflow; /* ±infinity above the bounds, and 0 elsewhere */
} composition;

/* 5 rounds. */
static cv_status find_value(cv_ctx *ctx, const void *argument) {
    const composition *work = argument;
    const cv_ring *ring = work->value.ring;
    size_t count = work->value.count;
    unsigned low_places = cv_working_bits(ctx) + 2;
    cv_sides halves;
    cv_share powers, mantissas, products, low;
    CV_TRY(cv_sides_new(ctx, work->hot, 2 * count * ring->size, &halves));
    for (unsigned side = 0; side < CV_SIDES; side++) {
        const uint8_t *hot = work->hot.of[side];
        if (hot == NULL)
            continue;
        cv_ring_shift_right(ring, halves.of[side], hot, low_places, count);
        cv_ring_mask(ring, halves.of[side] + count * ring->size, hot, cv_low_bits(low_places),
                     count);
    }
    CV_TRY(cv_share_new(ctx, ring, 2 * count, &powers));
    CV_TRY(cv_share_sides(ctx, halves, ring->bits, powers));
    CV_TRY(cv_stack(ctx, work->recipe.mantissa, work->recipe.mantissa, &mantissas));
    CV_TRY(cv_product(ctx, mantissas, powers, 0, &products));
    CV_TRY(cv_round_off(ctx, cv_layer(products, 2, 1), low_places, &low));
    cv_share_add(cv_layer(products, 2, 0), low, work->value);
    return CV_OK;
}

/* Two rows: whether the value is to be negated, and whether the result is negative. */
static cv_status find_signs(cv_ctx *ctx, const composition *work, cv_share *out) {
    size_t count = work->value.count;
    cv_sides counts;
    CV_TRY(cv_rows_new(ctx, 2, count, out));
    cv_share_zero(*out);
    CV_TRY(cv_count_hot(ctx, work->hot, count, &counts));
    CV_TRY(cv_hot_sign(ctx, counts, count, cv_layer(*out, 2, 0)));
    for (size_t i = 0; i < 2 && work->recipe.is_negative.count > 0; i++)
        cv_share_add(cv_layer(*out, 2, i), work->recipe.is_negative, cv_layer(*out, 2, i));
    return CV_OK;
}

/* The rounds of a sign, and 2 more. */
static cv_status find_factor(cv_ctx *ctx, const void *argument) {
    const composition *work = argument;
    const cv_ring *ring = work->value.ring;
    cv_word infinity = cv_extreme_word(ring, INFINITY);
    cv_share cases, signs, negated;
    cv_partial factor;
    CV_TRY(cv_rows_new(ctx, 2, work->value.count, &cases));
    CV_TRY(find_signs(ctx, work, &signs));
    CV_TRY(cv_sign(ctx, work->bounds.tests, work->bounds.low, work->bounds.high, cases));
    cv_share is_inside = cv_layer(cases, 2, 0), is_above = cv_layer(cases, 2, 1);
    cv_share_add(is_inside, is_above, is_inside);
    CV_TRY(cv_invert(ctx, is_inside));
    CV_TRY(cv_product(ctx, cases, signs, 0, &negated));
    CV_TRY(cv_add_weighted_bits(ctx, is_above, infinity, work->overflow));
    if (work->recipe.is_negative.count > 0)
        CV_TRY(cv_add_weighted_bits(ctx, cv_layer(negated, 2, 1), -2 * infinity, work->overflow));
    CV_TRY(cv_terms_new(ctx, ring, work->value.count, &factor));
    CV_TRY(cv_add_weighted_bits(ctx, is_inside, 1, factor));
    CV_TRY(cv_add_weighted_bits(ctx, cv_layer(negated, 2, 0), (cv_word)-2, factor));
    return cv_reduce(ctx, factor, ring->bits, work->factor);
}

static cv_status compose(cv_ctx *ctx, composition *work, unsigned bits, cv_share out) {
    cv_share place;
    CV_TRY(cv_affine(ctx, work->recipe.exponent, 1, (cv_word)bits - LOWEST_EXPONENT, &place));
    CV_TRY(cv_hot_at(ctx, place, &work->hot));
    CV_TRY(cv_share_new(ctx, out.ring, out.count, &work->value));
    CV_TRY(cv_share_new(ctx, out.ring, out.count, &work->factor));
    CV_TRY(cv_terms_new(ctx, out.ring, out.count, &work->overflow));
    CV_TRY(cv_side_by_side(ctx, find_value, find_factor, work));
    CV_TRY(cv_add_product(ctx, &work->overflow, &cv_elementwise, work->value, work->factor));
    return cv_reduce(ctx, work->overflow, out.ring->bits, out);
}

cv_status cv_compose_within(cv_ctx *ctx, cv_recipe recipe, cv_bounds bounds, unsigned bits,
                            cv_share *out) {
    composition work = {recipe, .bounds = bounds};
    CV_TRY(cv_share_new(ctx, recipe.mantissa.ring, recipe.mantissa.count, out));
    void *mark = cv_ctx_mark(ctx);
    return cv_ctx_rewind(ctx, mark, compose(ctx, &work, bits, *out));
}

/* With e = exponent + bits, a result is 0 below the lowest e, and infinite where e + 3/4·mantissa
 * is above k − 2.2. Give or take a quarter, that holds for no word below 2^(k−4), and for all from
 * 2^(k−2.5) on and all with an e above k − 3. */
cv_status cv_compose(cv_ctx *ctx, cv_recipe recipe, unsigned bits, cv_share *out) {
    unsigned k = recipe.mantissa.ring->bits, point = cv_working_bits(ctx) + 2;
    cv_bounds bounds = {.low = point - 2, .high = point + CV_EXPONENT_BITS};
    cv_share below, above;
    CV_TRY(cv_affine(ctx, recipe.exponent, cv_power_of_two(point),
                     cv_fixed_word(bits + 0.5 - LOWEST_EXPONENT, point), &below));
    CV_TRY(cv_affine(ctx, recipe.exponent, -cv_power_of_two(point),
                     cv_fixed_word(k - 2.2 - bits, point), &above));
    CV_TRY(cv_accumulate(ctx, recipe.mantissa, (cv_word)-3, above));
    CV_TRY(cv_stack(ctx, below, above, &bounds.tests));
    return cv_compose_within(ctx, recipe, bounds, bits, out);
}
