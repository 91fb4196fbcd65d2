/* Between words and all their bits. */
#include "mpc/circuits/circuits.h"
#include "runtime/bitslice.h"

typedef struct adder {
    cv_share makes, passes; /* a carry, for the run of positions that ends at each */
    size_t positions, row_size;
} adder;

static cv_share row(const adder *sum, cv_share rows, size_t index) {
    return cv_share_slice(rows, index * sum->row_size, sum->row_size);
}

/* One level of Sklansky's adder: the upper half of each block of 2·span positions takes in the
 * lower half. Nothing is passed into the first block, so it needs no `passes`. */
static cv_status join_halves(cv_ctx *ctx, const adder *sum, size_t span) {
    cv_share upper, lower, product;
    CV_TRY(cv_share_new(ctx, &cv_boolean_ring, sum->positions * sum->row_size, &upper));
    CV_TRY(cv_share_new(ctx, &cv_boolean_ring, upper.count, &lower));
    size_t gates = 0;
    for (size_t i = span; i < sum->positions; i = (i + 1) | span) {
        for (int kind = 0; kind < (i < 2 * span ? 1 : 2); kind++, gates++) {
            cv_share_copy(row(sum, sum->passes, i), row(sum, upper, gates));
            cv_share_copy(row(sum, kind == 0 ? sum->makes : sum->passes, i / span * span - 1),
                          row(sum, lower, gates));
        }
    }
    upper.count = lower.count = gates * sum->row_size;
    CV_TRY(cv_share_new(ctx, &cv_boolean_ring, upper.count, &product));
    CV_TRY(cv_multiply(ctx, upper, lower, cv_boolean_ring.bits, product));
    gates = 0;
    for (size_t i = span; i < sum->positions; i = (i + 1) | span) {
        cv_share_add(row(sum, product, gates++), row(sum, sum->makes, i), row(sum, sum->makes, i));
        if (i >= 2 * span)
            cv_share_copy(row(sum, product, gates++), row(sum, sum->passes, i));
    }
    return CV_OK;
}

static cv_status add_rows(cv_ctx *ctx, cv_share a, cv_share b, unsigned bits, cv_share out) {
    adder sum = {.positions = bits - 1, .row_size = out.count / bits};
    size_t below = sum.positions * sum.row_size;
    CV_TRY(cv_share_new(ctx, out.ring, below, &sum.makes));
    CV_TRY(cv_share_new(ctx, out.ring, below, &sum.passes));
    CV_TRY(cv_multiply(ctx, cv_share_slice(a, 0, below), cv_share_slice(b, 0, below),
                       out.ring->bits, sum.makes));
    cv_share_add(a, b, out);
    cv_share_copy(cv_share_slice(out, 0, below), sum.passes);
    void *mark = cv_ctx_mark(ctx);
    for (size_t span = 1; span < sum.positions; span *= 2)
        CV_TRY(cv_ctx_rewind(ctx, mark, join_halves(ctx, &sum, span)));
    cv_share above = cv_share_slice(out, sum.row_size, below);
    cv_share_add(sum.makes, above, above);
    return CV_OK;
}

cv_status cv_add_bits(cv_ctx *ctx, cv_share a, cv_share b, unsigned bits, cv_share sum) {
    void *mark = cv_ctx_mark(ctx);
    return cv_ctx_rewind(ctx, mark, add_rows(ctx, a, b, bits, sum));
}

cv_status cv_to_bits(cv_ctx *ctx, cv_share x, unsigned bits, cv_share rows) {
    void *mark = cv_ctx_mark(ctx);
    cv_share a, b;
    CV_TRY(cv_rows_new(ctx, bits, x.count, &a));
    CV_TRY(cv_rows_new(ctx, bits, x.count, &b));
    CV_TRY(cv_addends(ctx, x, 0, bits, a, b));
    return cv_ctx_rewind(ctx, mark, add_rows(ctx, a, b, bits, rows));
}

cv_status cv_from_bits(cv_ctx *ctx, cv_share rows, unsigned count, const cv_word *weights,
                       cv_share out) {
    size_t stride = 8 * cv_row_size(out.count);
    void *mark = cv_ctx_mark(ctx);
    cv_share words;
    CV_TRY(cv_share_new(ctx, out.ring, count * stride, &words));
    CV_TRY(cv_bit_to_ring(ctx, cv_share_slice(rows, 0, words.count / 8), words));
    cv_share_zero(out);
    for (unsigned i = 0; i < count; i++) {
        cv_share term = cv_share_slice(words, i * stride, out.count);
        cv_share_times_word(term, weights != NULL ? weights[i] : (cv_word)1 << i, term);
        cv_share_add(out, term, out);
    }
    return cv_ctx_rewind(ctx, mark, CV_OK);
}
