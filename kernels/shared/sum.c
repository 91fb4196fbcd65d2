/* Sums along axes, which are linear and so done on each part alone. */
#include "kernels/contraction.h"
#include "kernels/shared/promote.h"
#include "kernels/shared/shared.h"
#include "kernels/shared/tile.h"

/* Adds every row of `matrix` to the rows of `totals`, as many at a time as that has. */
static cv_status add_rows(cv_ctx *ctx, cv_tensor *matrix, cv_share totals) {
    size_t count = cv_type_count(&matrix->type);
    for (size_t start = 0; start < count; start += totals.count) {
        void *mark = cv_ctx_mark(ctx);
        cv_tile tile = {ctx, &matrix, ctx->op, start, .count = CV_MIN(totals.count, count - start)};
        cv_share rows;
        CV_TRY(cv_tile_share(&tile, 0, CV_FINITE_ONLY, &rows));
        cv_share_add(rows, totals, totals);
        CV_TRY(cv_ctx_rewind(ctx, mark, cv_ctx_pause(ctx)));
    }
    return CV_OK;
}

static cv_status add_columns(cv_ctx *ctx, cv_tensor *matrix, cv_share out) {
    size_t rows = CV_MAX(CV_MIN(CV_TILE / out.count, (size_t)matrix->type.dims[0]), 1);
    cv_share totals;
    CV_TRY(cv_share_new(ctx, out.ring, rows * out.count, &totals));
    cv_share_zero(totals);
    CV_TRY(add_rows(ctx, matrix, totals));
    for (; rows > 1; rows -= rows / 2) {
        size_t half = rows / 2 * out.count;
        cv_share_add(cv_share_slice(totals, rows * out.count - half, half), totals, totals);
    }
    cv_share_add(out, totals, out);
    return CV_OK;
}

static cv_status start_from_initial(const cv_tile *tile, cv_share out) {
    cv_share initial;
    CV_TRY(cv_tile_share(tile, 1, CV_FINITE_ONLY, &initial));
    cv_share_copy(initial, out);
    return CV_OK;
}

/* `held` takes the shared operand and its matrix. */
static cv_status sum(const cv_call *call, cv_tensor *held[2]) {
    cv_ctx *ctx = call->ctx;
    CV_TRY(cv_promote(ctx, call->operands[0], CV_SECRET, &held[0]));
    CV_TRY(cv_reduce_operand(call->op, held[0], &held[1]));
    CV_TRY(cv_map_tiles(ctx, call->operands, &call->op->results.at[0]->type,
                        (cv_tiled){.kernel = start_from_initial}, &call->results[0]));
    cv_share out = cv_share_of(cv_ctx_scheme(ctx), call->results[0]);
    return out.count > 0 ? add_columns(ctx, held[1], out) : CV_OK;
}

cv_status cv_shared_sum(const cv_call *call) {
    cv_tensor *held[2] = {NULL};
    return cv_tensors_release(held, CV_COUNT(held), sum(call, held));
}
