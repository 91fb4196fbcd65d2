/* The sides of mpc/sides.h: m at parties 1 and 2, and λ1 + λ2 at the dealer. */
#include <string.h>

#include "mpc/semi3/semi3.h"

cv_status cv_semi3_sides(cv_ctx *ctx, cv_share x, cv_sides *out) {
    *out = (cv_sides){.leads = cv_ctx_party(ctx) == 1};
    return cv_semi3_known(ctx, x, &out->of[cv_is_dealer(ctx) ? CV_MASK : CV_MASKED]);
}

cv_status cv_semi3_share_sides(cv_ctx *ctx, cv_sides x, unsigned bits, cv_share out) {
    size_t size = out.count * out.ring->size;
    cv_halves mask;
    CV_TRY(cv_semi3_deal(ctx, out.ring, out.count, bits, x.of[CV_MASK], &mask));
    memcpy(out.part[0], cv_is_dealer(ctx) ? mask.of[0] : x.of[CV_MASKED], size);
    memcpy(out.part[1], cv_is_dealer(ctx) ? mask.of[1] : mask.own, size);
    return CV_OK;
}

cv_status cv_semi3_deal_terms(cv_ctx *ctx, const cv_ring *ring, size_t count, uint8_t *words,
                              uint8_t **term) {
    cv_halves halves;
    CV_TRY(cv_semi3_deal(ctx, ring, count, ring->bits, words, &halves));
    *term = cv_is_dealer(ctx) ? NULL : halves.own;
    return CV_OK;
}
