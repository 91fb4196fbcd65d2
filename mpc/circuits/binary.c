#include "mpc/circuits/binary.h"

#include "runtime/bitslice.h"

cv_status cv_binary_new(cv_ctx *ctx, unsigned bits, size_t row_size, cv_binary *out) {
    *out = (cv_binary){.bits = bits, .row_size = row_size};
    CV_TRY(cv_share_new(ctx, &cv_boolean_ring, bits * row_size, &out->rows));
    cv_share_zero(out->rows);
    return CV_OK;
}

/* One after another, each starting at a whole byte of a row. */
static cv_status line_up(cv_ctx *ctx, const cv_share *words, unsigned count, cv_share *out) {
    size_t stride = 8 * cv_row_size(words[0].count);
    CV_TRY(cv_share_new(ctx, words[0].ring, count * stride, out));
    cv_share_zero(*out);
    for (unsigned i = 0; i < count; i++)
        cv_share_copy(words[i], cv_share_slice(*out, i * stride, words[i].count));
    return CV_OK;
}

cv_status cv_binary_of(cv_ctx *ctx, const cv_share *words, unsigned count, unsigned bits,
                       cv_binary *out) {
    size_t row_size = cv_row_size(words[0].count);
    cv_share all;
    cv_binary mixed;
    CV_TRY(line_up(ctx, words, count, &all));
    CV_TRY(cv_binary_new(ctx, bits * count, row_size, &mixed));
    CV_TRY(cv_to_bits(ctx, all, bits, mixed.rows));
    for (unsigned i = 0; i < count; i++) {
        CV_TRY(cv_binary_new(ctx, bits, row_size, &out[i]));
        for (unsigned bit = 0; bit < bits; bit++)
            cv_share_copy(cv_binary_row(mixed, bit * count + i), cv_binary_row(out[i], bit));
    }
    return CV_OK;
}

cv_status cv_signs_of(cv_ctx *ctx, const cv_share *words, unsigned count, unsigned bits,
                      cv_binary *out) {
    CV_TRY(cv_binary_new(ctx, count, cv_row_size(words[0].count), out));
    void *mark = cv_ctx_mark(ctx);
    cv_share all;
    CV_TRY(line_up(ctx, words, count, &all));
    return cv_ctx_rewind(ctx, mark, cv_sign(ctx, all, 0, bits, out->rows));
}

cv_status cv_binary_to_words(cv_ctx *ctx, cv_binary x, bool is_signed, cv_share out) {
    cv_word weights[CV_BINARY_BITS];
    for (unsigned i = 0; i < x.bits; i++)
        weights[i] = is_signed && i == x.bits - 1 ? -((cv_word)1 << i) : (cv_word)1 << i;
    return cv_from_bits(ctx, x.rows, x.bits, weights, out);
}

cv_status cv_binary_keep(cv_ctx *ctx, cv_share bit, cv_binary x) {
    void *mark = cv_ctx_mark(ctx);
    cv_binary mask, kept;
    CV_TRY(cv_binary_new(ctx, x.bits, x.row_size, &mask));
    CV_TRY(cv_binary_new(ctx, x.bits, x.row_size, &kept));
    for (unsigned i = 0; i < x.bits; i++)
        cv_share_copy(bit, cv_binary_row(mask, i));
    CV_TRY(cv_times_bit(ctx, mask.rows, x.rows, kept.rows));
    cv_share_copy(kept.rows, x.rows);
    return cv_ctx_rewind(ctx, mark, CV_OK);
}

/* x |= x >> span, for spans that double. a OR b is a + b + a·b. */
cv_status cv_binary_smear(cv_ctx *ctx, cv_binary x) {
    void *mark = cv_ctx_mark(ctx);
    cv_binary room;
    CV_TRY(cv_binary_new(ctx, x.bits, x.row_size, &room));
    for (unsigned span = 1; span < x.bits; span *= 2) {
        cv_share lower = cv_binary_slice(x, 0, x.bits - span).rows;
        cv_share upper = cv_binary_slice(x, span, x.bits - span).rows;
        cv_share change = cv_share_slice(room.rows, 0, lower.count);
        CV_TRY(cv_times_bit(ctx, lower, upper, change));
        cv_share_add(change, upper, change);
        cv_share_add(lower, change, lower);
    }
    return cv_ctx_rewind(ctx, mark, CV_OK);
}
