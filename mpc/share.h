/* One party's hold on a vector of secret words, and the linear maps, which cost nothing. */
#ifndef CV_MPC_SHARE_H
#define CV_MPC_SHARE_H

#include "mpc/context.h"

/* A view: it owns nothing, and is passed by value. Functions write into an `out` that the caller
 * has made. Only in the linear maps may `out` also be an operand. In the Boolean ring a word is a
 * byte of a row, as runtime/bitslice.h lays rows out. */
typedef struct cv_share {
    const cv_ring *ring;
    size_t count;
    unsigned parts;
    uint8_t *part[CV_MAX_PARTS];
} cv_share;

/* A sum of products that is not yet a share again, so that a whole sum costs one step. It is
 * linear too: `terms` may be sliced, copied and zeroed. */
typedef struct cv_partial {
    cv_share terms;
    bool is_for_truncation; /* it ends in cv_truncate_partial, not cv_reduce */
    bool is_empty;          /* the sum is 0, and `terms` is not yet written */
    bool is_linear;         /* it holds no product, so reducing it may cost less */
} cv_partial;

/* Uninitialised temporaries of the context. */
cv_status cv_share_new(cv_ctx *ctx, const cv_ring *ring, size_t count, cv_share *out);
cv_status cv_words_new(cv_ctx *ctx, const cv_ring *ring, size_t count, uint8_t **out);

/* An empty sum, a temporary of the context. */
cv_status cv_partial_new(cv_ctx *ctx, const cv_ring *ring, size_t count, bool is_for_truncation,
                         cv_partial *out);

cv_share cv_share_slice(cv_share x, size_t start, size_t count);

/* The slice's flags are its own from here on. */
cv_partial cv_partial_slice(cv_partial sum, size_t start, size_t count);

void cv_share_zero(cv_share out);
void cv_share_copy(cv_share x, cv_share out);
void cv_share_add(cv_share x, cv_share y, cv_share out);
void cv_share_subtract(cv_share x, cv_share y, cv_share out);
void cv_share_negate(cv_share x, cv_share out);

/* Times one public word, or one for each element. */
void cv_share_times_word(cv_share x, cv_word factor, cv_share out);
void cv_share_times_words(cv_share x, const void *factors, cv_share out);

#endif
