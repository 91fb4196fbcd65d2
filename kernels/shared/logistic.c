/* 1 / (1 + exp(−x)), over the whole range. */
#include "kernels/shared/coefficients.h"
#include "kernels/shared/shared.h"
#include "kernels/shared/tile.h"

static cv_status logistic(const cv_tile *tile, cv_share out) {
    cv_share x;
    CV_TRY(cv_tile_share(tile, 0, CV_ALLOW_INFINITE, &x));
    return cv_evaluate_piecewise(tile->ctx, x.ring->bits == 64 ? &cv_logistic64 : &cv_logistic128,
                                 x, out);
}

cv_status cv_shared_logistic(const cv_call *call) {
    return cv_map_op(call, (cv_tiled){logistic, .tile = CV_PIECEWISE_TILE});
}
