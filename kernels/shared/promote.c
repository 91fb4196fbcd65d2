#include "kernels/shared/promote.h"

#include <string.h>

#include "kernels/shared/tile.h"
#include "kernels/view.h"
#include "runtime/parallel.h"

enum { WORTH_A_THREAD = 1 << 17 }; /* bytes to hash */

bool cv_is_anothers(const cv_ctx *ctx, cv_visibility visibility) {
    return cv_is_private(visibility) &&
           cv_layout_at(cv_ctx_scheme(ctx), CV_I1, visibility, cv_ctx_party(ctx)).planes == 0;
}

cv_status cv_tensor_new_here(const cv_ctx *ctx, const cv_type *type, cv_visibility visibility,
                             cv_tensor **out) {
    return cv_tensor_new(
        type, cv_layout_at(cv_ctx_scheme(ctx), type->dtype, visibility, cv_ctx_party(ctx)), out);
}

static cv_status share_tile(const cv_tile *tile, cv_share out) {
    cv_share x;
    CV_TRY(cv_tile_share(tile, 0, &x));
    cv_share_copy(x, out);
    return CV_OK;
}

cv_status cv_promote(cv_ctx *ctx, cv_tensor *x, cv_visibility visibility, cv_tensor **out) {
    if (x->layout.visibility == visibility) {
        *out = cv_tensor_retain(x);
        return CV_OK;
    }
    if (cv_is_anothers(ctx, visibility))
        return cv_tensor_new_here(ctx, &x->type, visibility, out);
    if (visibility != CV_SECRET)
        return cv_view_relabel(x, visibility, out);
    CV_TRY(cv_witness_public(ctx, x));
    return cv_map_tiles(ctx, &x, &x->type, (cv_tiled){share_tile, .is_extended = true}, out);
}

typedef struct fingerprinting {
    const cv_storage *storage;
    const uint8_t *key;
    uint8_t result[crypto_shorthash_siphashx24_BYTES];
} fingerprinting;

static cv_status fingerprint(void *argument) {
    fingerprinting *work = argument;
    crypto_shorthash_siphashx24(work->result, work->storage->data, work->storage->size, work->key);
    return CV_OK;
}

/* The storage is hashed, not the view, so a broadcast costs nothing and a loop pays once. */
cv_status cv_witness_public(cv_ctx *ctx, const cv_tensor *x) {
    if (x->layout.visibility != CV_PUBLIC || cv_type_count(&x->type) == 0)
        return CV_OK;
    cv_session *session = ctx->session;
    cv_storage *storage = x->storage;
    if (!storage->has_fingerprint) {
        fingerprinting work = {storage, .key = session->fingerprint_key};
        CV_TRY(storage->size > WORTH_A_THREAD ? cv_offload(fingerprint, &work)
                                              : fingerprint(&work));
        memcpy(storage->fingerprint, work.result, sizeof storage->fingerprint);
        storage->has_fingerprint = true;
    }
    cv_block128 fact;
    memcpy(&fact, storage->fingerprint, sizeof fact);
    cv_ctx_witness(ctx, fact);
    return CV_OK;
}

cv_status cv_tensors_new(cv_ctx *ctx, size_t count, cv_tensor ***out) {
    uint8_t *room;
    CV_TRY(cv_ctx_alloc(ctx, count * sizeof(cv_tensor *), &room));
    *out = memset(room, 0, count * sizeof(cv_tensor *));
    return CV_OK;
}

cv_status cv_tensors_release(cv_tensor **tensors, size_t count, cv_status status) {
    for (size_t i = 0; i < count; i++) {
        cv_tensor_release(tensors[i]);
        tensors[i] = NULL;
    }
    return status;
}
