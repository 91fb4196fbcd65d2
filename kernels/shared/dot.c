/* Matrix products. However deep the sum, each element of the result costs one scalar product's
 * messages, and those go in tiles. */
#include "graph/number.h"
#include "kernels/contraction.h"
#include "kernels/shared/promote.h"
#include "kernels/shared/shared.h"
#include "kernels/shared/tile.h"
#include "kernels/view.h"

typedef struct matrix_map {
    cv_bilinear map;
    cv_matmul_shape shape;
} matrix_map;

typedef struct dot {
    const cv_call *call;
    cv_dtype dtype;
    cv_matmul_shape shape;
    cv_tensor *ordered[2], *matrices[2]; /* the operands: views, and dense, secret or public */
    cv_partial products;                 /* with two secret operands */
    cv_share unscaled;                   /* with a public one */
    cv_share out;
} dot;

static cv_status multiply_matrices(const cv_bilinear *map, const cv_ring *ring, const void *a,
                                   const void *b, void *out, size_t out_count) {
    (void)out_count;
    return cv_matmul(ring->size, ((const matrix_map *)map)->shape, a, b, out);
}

static cv_status share_tile(const cv_tile *tile, cv_share out) {
    cv_share x;
    CV_TRY(cv_tile_share(tile, 0, CV_FINITE_ONLY, &x));
    cv_share_copy(x, out);
    return CV_OK;
}

static cv_status prepare_operand(cv_ctx *ctx, void *argument, size_t side, size_t count) {
    (void)count;
    dot *work = argument;
    cv_tensor **ordered = &work->ordered[side], **matrix = &work->matrices[side];
    CV_TRY(cv_dot_operand(work->call->op, (unsigned)side, work->call->operands[side], ordered));
    if (!cv_is_private((*ordered)->layout.visibility))
        return cv_view_dense(*ordered, matrix);
    return cv_map_tiles(ctx, ordered, &(*ordered)->type, (cv_tiled){.kernel = share_tile}, matrix);
}

static cv_status reduce_tile(cv_ctx *ctx, void *argument, size_t start, size_t count) {
    const dot *work = argument;
    cv_partial products = cv_partial_slice(work->products, start, count);
    cv_share out = cv_share_slice(work->out, start, count);
    if (products.is_for_truncation)
        return cv_truncate_partial(ctx, products, cv_ctx_scheme(ctx)->fraction_bits, out);
    return cv_reduce(ctx, products, cv_dtype_bits(work->dtype), out);
}

static cv_status secret_by_secret(cv_ctx *ctx, dot *work) {
    const cv_scheme *scheme = cv_ctx_scheme(ctx);
    matrix_map product = {{multiply_matrices}, work->shape};
    CV_TRY(cv_partial_new(ctx, scheme->ring, work->out.count,
                          cv_dtype_kind(work->dtype) == CV_KIND_FLOAT, &work->products));
    CV_TRY(cv_add_product(ctx, &work->products, &product.map,
                          cv_share_of(scheme, work->matrices[0]),
                          cv_share_of(scheme, work->matrices[1])));
    return cv_for_tiles(ctx, work->out.count, CV_TILE, reduce_tile, work);
}

static cv_status truncate_tile(cv_ctx *ctx, void *argument, size_t start, size_t count) {
    const dot *work = argument;
    return cv_truncate(ctx, cv_share_slice(work->unscaled, start, count),
                       cv_ctx_scheme(ctx)->fraction_bits, cv_share_slice(work->out, start, count));
}

/* Floats that are all whole, as in a one-hot matrix, get no fraction and need no truncation. */
static cv_status encode_public(cv_ctx *ctx, const cv_tensor *x, uint8_t **words, bool *is_scaled) {
    const cv_scheme *scheme = cv_ctx_scheme(ctx);
    size_t count = cv_type_count(&x->type);
    double *values = NULL;
    CV_TRY(cv_words_new(ctx, scheme->ring, count, words));
    *is_scaled = false;
    if (cv_dtype_kind(x->type.dtype) == CV_KIND_FLOAT) {
        uint8_t *room;
        CV_TRY(cv_ctx_alloc(ctx, count * sizeof(double), &room));
        cv_floats_load(values = (double *)room, x->plane[0], x->type.dtype, count);
        if (cv_encode_whole(scheme->ring, values, count, *words))
            return CV_OK;
        *is_scaled = true;
    }
    size_t good = cv_encode(scheme, x->type.dtype, x->plane[0], count, 0, *words);
    return good == count || values == NULL ? CV_OK : cv_refuse_public(scheme, values[good]);
}

/* A linear map of each part. */
static cv_status secret_by_public(cv_ctx *ctx, dot *work, unsigned public) {
    cv_share x = cv_share_of(cv_ctx_scheme(ctx), work->matrices[1 - public]);
    uint8_t *words;
    bool is_scaled;
    CV_TRY(encode_public(ctx, work->matrices[public], &words, &is_scaled));
    work->unscaled = work->out;
    if (is_scaled)
        CV_TRY(cv_share_new(ctx, x.ring, work->out.count, &work->unscaled));
    for (unsigned i = 0; i < x.parts; i++)
        CV_TRY(cv_matmul(x.ring->size, work->shape, public == 0 ? words : x.part[i],
                         public == 0 ? x.part[i] : words, work->unscaled.part[i]));
    return is_scaled ? cv_for_tiles(ctx, work->out.count, CV_TILE, truncate_tile, work) : CV_OK;
}

static cv_status run(cv_ctx *ctx, dot *work) {
    const cv_scheme *scheme = cv_ctx_scheme(ctx);
    cv_tensor **result = &work->call->results[0];
    CV_TRY(cv_for_tiles(ctx, 2, 1, prepare_operand, work));
    CV_TRY(cv_tensor_new(&work->call->op->results.at[0]->type,
                         cv_secret_layout(scheme, work->dtype), result));
    work->out = cv_share_of(scheme, *result);
    for (unsigned side = 0; side < 2; side++)
        if (work->matrices[side]->layout.visibility == CV_PUBLIC)
            return secret_by_public(ctx, work, side);
    return secret_by_secret(ctx, work);
}

cv_status cv_shared_dot_general(const cv_call *call) {
    dot work = {call, call->operands[0]->type.dtype, .shape = cv_dot_shape(call->op)};
    cv_status status = cv_tensors_release(work.ordered, 2, run(call->ctx, &work));
    return cv_tensors_release(work.matrices, 2, status);
}
