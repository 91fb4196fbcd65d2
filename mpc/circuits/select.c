/* Choosing by a secret bit. */
#include "mpc/circuits/circuits.h"

static cv_status times_bit_as_word(cv_ctx *ctx, cv_share bits, cv_share x, cv_share out) {
    cv_share factor;
    CV_TRY(cv_share_new(ctx, x.ring, x.count, &factor));
    CV_TRY(cv_bit_to_ring(ctx, bits, factor));
    return cv_multiply(ctx, factor, x, x.ring->bits, out);
}

cv_status cv_times_bit(cv_ctx *ctx, cv_share bits, cv_share x, cv_share out) {
    if (x.ring == &cv_boolean_ring)
        return cv_multiply(ctx, bits, x, x.ring->bits, out);
    const cv_protocol *protocol = cv_ctx_scheme(ctx)->protocol;
    void *mark = cv_ctx_mark(ctx);
    return cv_ctx_rewind(
        ctx, mark,
        (protocol->times_bit != NULL ? protocol->times_bit : times_bit_as_word)(ctx, bits, x, out));
}

/* if_clear + bit·(if_set − if_clear). */
cv_status cv_select(cv_ctx *ctx, cv_share bits, cv_share if_set, cv_share if_clear, cv_share out) {
    cv_share change;
    CV_TRY(cv_share_new(ctx, out.ring, out.count, &change));
    cv_share_subtract(if_set, if_clear, change);
    CV_TRY(cv_times_bit(ctx, bits, change, out));
    cv_share_add(out, if_clear, out);
    return CV_OK;
}
