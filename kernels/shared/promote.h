/* Whole tensors that move to a narrower audience: public to private, or either to secret. */
#ifndef CV_KERNELS_SHARED_PROMOTE_H
#define CV_KERNELS_SHARED_PROMOTE_H

#include "kernels/kernel.h"

/* Whether it is private to another party. */
bool cv_is_anothers(const cv_ctx *ctx, cv_visibility visibility);

/* An unfilled tensor, with the planes that this party holds. */
cv_status cv_tensor_new_here(const cv_ctx *ctx, const cv_type *type, cv_visibility visibility,
                             cv_tensor **out);

/* A new reference to `x` under `visibility`, which is its own or a join of it. Infinities stay as
 * they are. The caller releases `*out`, even on failure. */
cv_status cv_promote(cv_ctx *ctx, cv_tensor *x, cv_visibility visibility, cv_tensor **out);

/* If `x` is public, adds it to the digest that the parties compare before any result leaves. Every
 * public value that meets a secret must pass here: one differing bit would turn shares to noise. */
cv_status cv_witness_public(cv_ctx *ctx, const cv_tensor *x);

/* `count` tensor pointers, at first NULL, as a temporary of the context. */
cv_status cv_tensors_new(cv_ctx *ctx, size_t count, cv_tensor ***out);

/* Releases each and sets it to NULL. Returns `status`. */
cv_status cv_tensors_release(cv_tensor **tensors, size_t count, cv_status status);

#endif
