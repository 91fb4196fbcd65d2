/* A kernel takes extremes for numbers, and gives noise where it meets one. This finds those places
 * in secret and overwrites them. A finite mask keeps its size through sums and products, as it does
 * in floating point beside numbers that are far smaller. */
#include <math.h>

#include "graph/number.h"
#include "kernels/body.h"
#include "kernels/extremes/probe.h"
#include "kernels/extremes/rules.h"
#include "kernels/shared/promote.h"
#include "kernels/shared/tile.h"
#include "kernels/view.h"

enum { MOST_OPERANDS = 3, TILE = 2048 };

/* The operands of an op, in one tile. */
typedef struct suspects {
    cv_ctx *ctx;
    const cv_op *op;
    size_t count;
    cv_share x[MOST_OPERANDS];
    const cv_extremes *flags;
    cv_probe probe;
} suspects;

typedef void question(cv_probe *probe, cv_share x, cv_extremes flags, cv_share *answer);

/* Runs the probe, with one more question: whether `ask` holds for any operand. */
static cv_status run_with_any(suspects *in, question *ask, cv_share *any) {
    cv_share answers[MOST_OPERANDS];
    for (size_t i = 0; i < in->count; i++)
        ask(&in->probe, in->x[i], in->flags[i], &answers[i]);
    CV_TRY(cv_probe_run(in->ctx, &in->probe));
    *any = (cv_share){0};
    for (size_t i = 0; i < in->count; i++)
        CV_TRY(cv_either(in->ctx, *any, answers[i], any));
    return CV_OK;
}

static cv_status poison(const suspects *in, cv_share where, cv_share out) {
    return cv_overwrite_with(in->ctx, where, cv_extreme_word(out.ring, NAN), out);
}

static cv_status mend_one(suspects *in, cv_rule rule, cv_share out) {
    bool only_nan = rule == CV_RULE_ORDERS || rule == CV_RULE_LEVELS || rule == CV_RULE_COMPARES;
    cv_share where;
    CV_TRY(run_with_any(in,
                        only_nan                       ? cv_ask_nan
                        : rule == CV_RULE_TESTS_FINITE ? cv_ask_not_finite
                                                       : cv_ask_extreme,
                        &where));
    if (rule == CV_RULE_ROUNDS)
        return cv_overwrite(in->ctx, where, in->x[0], out);
    if (out.ring != &cv_boolean_ring)
        return poison(in, where, out);
    bool holds = rule == CV_RULE_COMPARES && cv_op_int(in->op, CV_ATTR_DIRECTION) == CV_NE;
    return cv_overwrite_with(in->ctx, where, holds ? 0xff : 0, out);
}

/* x ± y is whichever is the larger in size, which is y where the sum and the difference differ in
 * sign. Where they cancel, masks leave 0 and infinities NaN. `out` is the plain sum. */
static cv_status mend_two_terms(suspects *in, cv_share x, cv_share y, cv_share out) {
    cv_share difference, larger, any, cancels, not_finite, y_is_larger, is_negative;
    CV_TRY(cv_share_new(in->ctx, x.ring, x.count, &difference));
    CV_TRY(cv_share_new(in->ctx, x.ring, x.count, &larger));
    cv_share_subtract(x, y, difference);
    cv_ask_negative(&in->probe, difference, &y_is_larger);
    cv_ask_negative(&in->probe, out, &is_negative);
    cv_ask_zero(&in->probe, out, &cancels);
    cv_ask_not_finite(&in->probe, x, in->flags[0], &not_finite);
    CV_TRY(run_with_any(in, cv_ask_extreme, &any));
    cv_share_add(y_is_larger, is_negative, y_is_larger);
    CV_TRY(cv_select(in->ctx, y_is_larger, y, x, larger));
    CV_TRY(cv_both(in->ctx, cancels, not_finite, &not_finite));
    CV_TRY(cv_invert(in->ctx, cancels));
    CV_TRY(cv_both(in->ctx, any, cancels, &any));
    CV_TRY(cv_overwrite(in->ctx, any, larger, out));
    return poison(in, not_finite, out);
}

static cv_status mend_sum(suspects *in, cv_share out) {
    cv_share y, where;
    CV_TRY(cv_share_new(in->ctx, out.ring, out.count, &y));
    (in->op->code == CV_OP_SUBTRACT ? cv_share_negate : cv_share_copy)(in->x[1], y);
    if (in->flags[0] != 0 && in->flags[1] != 0)
        return mend_two_terms(in, in->x[0], y, out);
    CV_TRY(run_with_any(in, cv_ask_extreme, &where));
    return cv_overwrite(in->ctx, where, in->flags[0] != 0 ? in->x[0] : y, out);
}

/* Where `is_extreme`, x with its sign turned by the other factor's. */
static cv_status keep_signed(const suspects *in, cv_share is_extreme, cv_share x,
                             cv_share other_is_negative, cv_share out) {
    if (is_extreme.count == 0)
        return CV_OK;
    cv_share turned;
    CV_TRY(cv_share_new(in->ctx, x.ring, x.count, &turned));
    cv_share_negate(x, turned);
    CV_TRY(cv_invert(in->ctx, other_is_negative));
    CV_TRY(cv_overwrite(in->ctx, other_is_negative, x, turned));
    return cv_overwrite(in->ctx, is_extreme, turned, out);
}

/* Times 0, a mask is 0 and an infinity NaN. A NaN, or of two extremes one that is not finite, wins.
 */
static cv_status mend_product(suspects *in, cv_share out) {
    cv_share extreme[2], not_finite[2], other_negative[2] = {{0}}, other_zero[2] = {{0}}, nan,
                                        where;
    for (size_t i = 0; i < 2; i++) {
        cv_ask_extreme(&in->probe, in->x[i], in->flags[i], &extreme[i]);
        cv_ask_not_finite(&in->probe, in->x[i], in->flags[i], &not_finite[i]);
        if (in->flags[i] != 0) {
            cv_ask_negative(&in->probe, in->x[1 - i], &other_negative[i]);
            cv_ask_zero(&in->probe, in->x[1 - i], &other_zero[i]);
        }
    }
    CV_TRY(run_with_any(in, cv_ask_nan, &nan));
    CV_TRY(cv_both(in->ctx, extreme[1], not_finite[0], &where));
    if (where.count > 0)
        cv_share_add(extreme[1], where, extreme[1]);
    for (size_t i = 0; i < 2; i++) {
        CV_TRY(keep_signed(in, extreme[i], in->x[i], other_negative[i], out));
        CV_TRY(cv_overwrite_with(in->ctx, other_zero[i], 0, out));
        CV_TRY(cv_both(in->ctx, other_zero[i], not_finite[i], &where));
        CV_TRY(cv_either(in->ctx, nan, where, &nan));
    }
    return poison(in, nan, out);
}

/* A number over an extreme is 0, and one extreme over another is taken for NaN. */
static cv_status mend_quotient(suspects *in, cv_share out) {
    cv_share extreme[2], is_negative = {0}, nan, both;
    for (size_t i = 0; i < 2; i++)
        cv_ask_extreme(&in->probe, in->x[i], in->flags[i], &extreme[i]);
    if (in->flags[0] != 0)
        cv_ask_negative(&in->probe, in->x[1], &is_negative);
    CV_TRY(run_with_any(in, cv_ask_nan, &nan));
    CV_TRY(keep_signed(in, extreme[0], in->x[0], is_negative, out));
    CV_TRY(cv_overwrite_with(in->ctx, extreme[1], 0, out));
    CV_TRY(cv_both(in->ctx, extreme[0], extreme[1], &both));
    CV_TRY(cv_either(in->ctx, nan, both, &nan));
    return poison(in, nan, out);
}

/* The tile's operands are the op's, and then its kernel's result. */
static cv_status mend_tile(const cv_tile *tile, cv_share out) {
    suspects in = {tile->ctx, tile->op, tile->op->operands.count, .flags = tile->argument};
    cv_share unmended;
    for (size_t i = 0; i < in.count; i++)
        CV_TRY(cv_tile_share(tile, i, &in.x[i]));
    CV_TRY(cv_tile_share(tile, in.count, &unmended));
    cv_share_copy(unmended, out);
    cv_rule rule = cv_rule_of(tile->op);
    if (rule == CV_RULE_ADDS)
        return mend_sum(&in, out);
    if (rule == CV_RULE_MULTIPLIES)
        return mend_product(&in, out);
    return rule == CV_RULE_DIVIDES ? mend_quotient(&in, out) : mend_one(&in, rule, out);
}

/* The result becomes what `kernel` makes of `operands`. */
static cv_status remake_result(const cv_call *call, cv_tensor *const *operands,
                               cv_tile_kernel kernel, const cv_extremes *flags) {
    cv_tensor *made = NULL;
    cv_tiled how = {kernel, .tile = TILE, .argument = flags};
    return cv_tensor_replace(
        &call->results[0], &made,
        cv_map_tiles(call->ctx, operands, &call->results[0]->type, how, &made));
}

/* 1.0 where the operand is an extreme. */
static cv_status mark_tile(const cv_tile *tile, cv_share out) {
    suspects in = {tile->ctx, tile->op, 1, .flags = tile->argument};
    cv_share where;
    CV_TRY(cv_tile_share(tile, 0, &in.x[0]));
    CV_TRY(run_with_any(&in, cv_ask_extreme, &where));
    CV_TRY(cv_bit_to_ring(tile->ctx, where, out));
    cv_share_times_word(out, (cv_word)1 << cv_ctx_scheme(tile->ctx)->fraction_bits, out);
    return CV_OK;
}

/* Operand 0, but NaN where operand 1 has counted any extreme. */
static cv_status poison_counted_tile(const cv_tile *tile, cv_share out) {
    suspects in = {.ctx = tile->ctx};
    cv_share unmended, count, where;
    CV_TRY(cv_tile_pair(tile, &unmended, &count));
    cv_share_negate(count, out);
    CV_TRY(
        cv_add_word(tile->ctx, (cv_word)1 << (cv_ctx_scheme(tile->ctx)->fraction_bits - 1), out));
    cv_ask_negative(&in.probe, out, &where);
    CV_TRY(cv_probe_run(tile->ctx, &in.probe));
    cv_share_copy(unmended, out);
    return poison(&in, where, out);
}

/* Counts the extremes that each sum took from one side, by the same op on marks and on ones. `held`
 * takes those two, in the operands' order, the counts, and a single 1. */
static cv_status mend_contraction(const cv_call *call, cv_kernel kernel, size_t side,
                                  const cv_extremes *flags, cv_tensor *held[4]) {
    const cv_type *other = &call->operands[1 - side]->type;
    CV_TRY(cv_map_tiles(call->ctx, &call->operands[side], &call->operands[side]->type,
                        (cv_tiled){mark_tile, .tile = TILE, .argument = &flags[side]},
                        &held[side]));
    CV_TRY(cv_tensor_new(&(cv_type){.dtype = other->dtype},
                         cv_clear_layout(other->dtype, CV_PUBLIC), &held[3]));
    cv_floats_store(held[3]->plane[0], other->dtype, &(double){1}, 1);
    CV_TRY(cv_view_broadcast(held[3], other, NULL, &held[1 - side]));
    cv_call counting = *call;
    counting.operands = held;
    counting.results = &held[2];
    CV_TRY(kernel(&counting));
    return remake_result(call, (cv_tensor *[]){call->results[0], held[2]}, poison_counted_tile,
                         NULL);
}

/* An operand with extremes is made secret first, so that the kernel sees only words. */
static cv_status run_and_mend(const cv_call *call, cv_kernel kernel, const cv_extremes *flags,
                              cv_tensor **operands) {
    size_t count = call->op->operands.count;
    for (size_t i = 0; i < count; i++)
        CV_TRY(cv_promote(call->ctx, call->operands[i],
                          flags[i] != 0 ? CV_SECRET : call->operands[i]->layout.visibility,
                          &operands[i]));
    cv_call promoted = *call;
    promoted.operands = operands;
    CV_TRY(kernel(&promoted));
    if (cv_rule_of(call->op) != CV_RULE_CONTRACTS) {
        operands[count] = cv_tensor_retain(call->results[0]);
        return remake_result(call, operands, mend_tile, flags);
    }
    for (size_t side = 0; side < 2; side++) {
        cv_tensor *held[4] = {NULL};
        if (flags[side] != 0)
            CV_TRY(cv_tensors_release(held, CV_COUNT(held),
                                      mend_contraction(&promoted, kernel, side, flags, held)));
    }
    return CV_OK;
}

cv_status cv_run_with_extremes(const cv_call *call, cv_kernel kernel, const cv_extremes *operands) {
    cv_extremes flags[MOST_OPERANDS] = {0};
    bool is_needed = false;
    for (size_t i = 0; i < call->op->operands.count && i < MOST_OPERANDS; i++) {
        flags[i] = operands[i] != 0 ? cv_extremes_to_mend(call->op, operands, i) : 0;
        is_needed |= flags[i] != 0;
    }
    if (!is_needed)
        return kernel(call);
    cv_tensor *held[MOST_OPERANDS + 1] = {NULL};
    return cv_tensors_release(held, CV_COUNT(held), run_and_mend(call, kernel, flags, held));
}

static cv_status all_true(const cv_tile *tile, cv_share out) {
    cv_share_zero(out);
    return cv_invert(tile->ctx, out);
}

cv_status cv_shared_is_finite(const cv_call *call) {
    return cv_map_op(call, (cv_tiled){.kernel = all_true});
}
