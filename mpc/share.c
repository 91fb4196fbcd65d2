#include "mpc/share.h"

#include <string.h>

#include "mpc/protocol.h"

static cv_status new_parts(cv_ctx *ctx, const cv_ring *ring, size_t count, unsigned parts,
                           cv_share *out) {
    *out = (cv_share){.ring = ring, .count = count, .parts = parts};
    for (unsigned i = 0; i < parts; i++)
        CV_TRY(cv_words_new(ctx, ring, count, &out->part[i]));
    return CV_OK;
}

cv_status cv_share_new(cv_ctx *ctx, const cv_ring *ring, size_t count, cv_share *out) {
    return new_parts(ctx, ring, count, cv_ctx_scheme(ctx)->protocol->parts, out);
}

cv_status cv_words_new(cv_ctx *ctx, const cv_ring *ring, size_t count, uint8_t **out) {
    return cv_ctx_alloc(ctx, count * ring->size, out);
}

cv_status cv_partial_new(cv_ctx *ctx, const cv_ring *ring, size_t count, bool is_for_truncation,
                         cv_partial *out) {
    *out =
        (cv_partial){.is_for_truncation = is_for_truncation, .is_empty = true, .is_linear = true};
    return new_parts(ctx, ring, count, cv_ctx_scheme(ctx)->protocol->partial_parts, &out->terms);
}

cv_share cv_share_slice(cv_share x, size_t start, size_t count) {
    for (unsigned i = 0; i < x.parts; i++)
        x.part[i] += start * x.ring->size;
    x.count = count;
    return x;
}

cv_partial cv_partial_slice(cv_partial sum, size_t start, size_t count) {
    sum.terms = cv_share_slice(sum.terms, start, count);
    return sum;
}

void cv_share_zero(cv_share out) {
    for (unsigned i = 0; i < out.parts; i++)
        cv_ring_fill(out.ring, out.part[i], 0, out.count);
}

void cv_share_copy(cv_share x, cv_share out) {
    for (unsigned i = 0; i < x.parts; i++)
        memmove(out.part[i], x.part[i], x.count * x.ring->size);
}

void cv_share_add(cv_share x, cv_share y, cv_share out) {
    for (unsigned i = 0; i < x.parts; i++)
        cv_ring_add(x.ring, out.part[i], x.part[i], y.part[i], x.count);
}

void cv_share_subtract(cv_share x, cv_share y, cv_share out) {
    for (unsigned i = 0; i < x.parts; i++)
        cv_ring_subtract(x.ring, out.part[i], x.part[i], y.part[i], x.count);
}

void cv_share_negate(cv_share x, cv_share out) {
    for (unsigned i = 0; i < x.parts; i++)
        cv_ring_negate(x.ring, out.part[i], x.part[i], x.count);
}

void cv_share_times_word(cv_share x, cv_word factor, cv_share out) {
    for (unsigned i = 0; i < x.parts; i++)
        cv_ring_multiply_word(x.ring, out.part[i], x.part[i], factor, x.count);
}

void cv_share_times_words(cv_share x, const void *factors, cv_share out) {
    for (unsigned i = 0; i < x.parts; i++)
        cv_ring_multiply(x.ring, out.part[i], x.part[i], factors, x.count);
}
