/* Products, as three words that add up to them, and the way back to a share. */
#include "mpc/primitives.h"
#include "mpc/semi3/loops.h"

/* Adds `sign`·2^shift·map(a, b) to the sum, which is then no longer empty. */
static cv_status add_term(cv_ctx *ctx, cv_partial *sum, const cv_bilinear *map, const void *a,
                          const void *b, int sign, unsigned shift) {
    const cv_ring *ring = sum->terms.ring;
    size_t count = sum->terms.count;
    uint8_t *total = sum->terms.part[0], *term;
    bool was_empty = sum->is_empty;
    sum->is_empty = false;
    if (was_empty && sign > 0 && shift == 0)
        return map->apply(map, ring, a, b, total, count);
    if (was_empty)
        cv_share_zero(sum->terms);
    CV_TRY(cv_words_new(ctx, ring, count, &term));
    CV_TRY(map->apply(map, ring, a, b, term, count));
    (sign > 0 ? cv_ring_add_shifted : cv_ring_subtract_shifted)(ring, total, total, term, shift,
                                                                count);
    return CV_OK;
}

/* Part 0 less 2^shift times part 1. */
static cv_status difference(cv_ctx *ctx, cv_share x, unsigned shift, uint8_t **out) {
    CV_TRY(cv_words_new(ctx, x.ring, x.count, out));
    cv_ring_subtract_shifted(x.ring, *out, x.part[0], x.part[1], shift, x.count);
    return CV_OK;
}

/* One local product a party, at the price of a factor 2, which the truncation removes:
 *
 *     2xy = −2(λx1 − λx2)(λy1 − λy2) + (mx − 2λx1)(my − 2λy1) + (mx − 2λx2)(my − 2λy2) */
static cv_status add_doubled(cv_ctx *ctx, cv_partial *sum, const cv_bilinear *map, cv_share x,
                             cv_share y) {
    bool is_dealer = cv_is_dealer(ctx);
    uint8_t *a, *b;
    CV_TRY(difference(ctx, x, is_dealer ? 0 : 1, &a));
    CV_TRY(difference(ctx, y, is_dealer ? 0 : 1, &b));
    return add_term(ctx, sum, map, a, b, is_dealer ? -1 : 1, is_dealer ? 1 : 0);
}

/*     xy = λx·λy + (mx(my − λy1) − λx1·my) + (−mx·λy2 − λx2·my) */
static cv_status add_exact(cv_ctx *ctx, cv_partial *sum, const cv_bilinear *map, cv_share x,
                           cv_share y) {
    uint8_t *a, *b;
    CV_TRY(cv_semi3_known(ctx, x, &a));
    if (cv_is_dealer(ctx)) {
        CV_TRY(cv_semi3_known(ctx, y, &b));
        return add_term(ctx, sum, map, a, b, 1, 0);
    }
    if (cv_ctx_party(ctx) == 1) {
        CV_TRY(difference(ctx, y, 0, &b));
    } else {
        CV_TRY(cv_words_new(ctx, y.ring, y.count, &b));
        cv_ring_negate(y.ring, b, y.part[1], y.count);
    }
    CV_TRY(add_term(ctx, sum, map, a, b, 1, 0));
    return add_term(ctx, sum, map, x.part[1], y.part[0], -1, 0);
}

cv_status cv_semi3_add_product(cv_ctx *ctx, cv_partial sum, const cv_bilinear *map, cv_share x,
                               cv_share y) {
    if (map != &cv_elementwise)
        return (sum.is_for_truncation ? add_doubled : add_exact)(ctx, &sum, map, x, y);
    const cv_semi3_loops *loops = cv_semi3_loops_of(x.ring);
    uint8_t *total = sum.terms.part[0];
    x.count = sum.terms.count;
    (sum.is_for_truncation ? loops->add_doubled : loops->add_exact)(
        total, sum.is_empty ? NULL : total, cv_ctx_party(ctx), x, y);
    return CV_OK;
}

/*     x = 0 + (m − λ1) + (−λ2) */
cv_status cv_semi3_add_share(cv_ctx *ctx, cv_partial sum, cv_share x) {
    uint8_t *total = sum.terms.part[0];
    unsigned shift = sum.is_for_truncation ? 1 : 0;
    if (sum.is_empty)
        cv_share_zero(sum.terms);
    if (cv_ctx_party(ctx) == 1)
        cv_ring_add_shifted(x.ring, total, total, x.part[0], shift, x.count);
    if (!cv_is_dealer(ctx))
        cv_ring_subtract_shifted(x.ring, total, total, x.part[1], shift, x.count);
    return CV_OK;
}

/* 1 / 24: the dealer deals its word, which in a linear sum is 0, and the others mask the rest. */
cv_status cv_semi3_reduce(cv_ctx *ctx, cv_partial sum, unsigned bits, cv_share out) {
    uint8_t *term = sum.terms.part[0];
    if (!sum.is_linear) {
        void *mark = cv_ctx_mark(ctx);
        cv_halves dealt;
        CV_TRY(cv_semi3_deal(ctx, out.ring, out.count, bits, term, &dealt));
        if (!cv_is_dealer(ctx))
            cv_ring_add(out.ring, term, term, dealt.own, out.count);
        CV_TRY(cv_ctx_rewind(ctx, mark, CV_OK));
    }
    return cv_semi3_remask(ctx, term, bits, out);
}
