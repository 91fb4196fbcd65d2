/* Neighbours merge, level by level:
 *
 *     makes = makes_high + passes_high·makes_low        passes = passes_high·passes_low
 *
 * Only factors need to be shares, so makes_high stays an unreduced sum. Nothing is ever passed into
 * the lowest position, so its `passes` is not computed. */
#include "mpc/circuits/carry.h"

#include "mpc/primitives.h"

typedef struct chain {
    cv_partial makes, passes;
    size_t positions, row_size;
} chain;

static cv_share rows(const chain *links, cv_share x, size_t first, size_t count) {
    return cv_share_slice(x, first * links->row_size, count * links->row_size);
}

static void copy_row(const chain *links, cv_partial from, size_t from_row, cv_partial to,
                     size_t to_row) {
    cv_share_copy(rows(links, from.terms, from_row, 1), rows(links, to.terms, to_row, 1));
}

/* Rows of makes_low, of passes_high, and of passes_low but for the first. */
static cv_status reduce_factors(cv_ctx *ctx, const chain *links, size_t pairs, cv_share *out) {
    size_t count = (3 * pairs - 1) * links->row_size;
    cv_partial factors;
    CV_TRY(cv_share_new(ctx, &cv_boolean_ring, count, out));
    CV_TRY(cv_partial_new(ctx, &cv_boolean_ring, count, false, &factors));
    for (size_t i = 0; i < pairs; i++) {
        copy_row(links, links->makes, 2 * i, factors, i);
        copy_row(links, links->passes, 2 * i + 1, factors, pairs + i);
        if (i > 0)
            copy_row(links, links->passes, 2 * i, factors, 2 * pairs + i - 1);
    }
    factors.is_empty = false;
    factors.is_linear = links->makes.is_linear && links->passes.is_linear;
    return cv_reduce(ctx, factors, cv_boolean_ring.bits, *out);
}

static cv_status merge_pairs(cv_ctx *ctx, chain *links) {
    size_t pairs = links->positions / 2, size = links->row_size;
    cv_share factors;
    CV_TRY(reduce_factors(ctx, links, pairs, &factors));
    for (size_t i = 0; i < pairs; i++)
        copy_row(links, links->makes, 2 * i + 1, links->makes, i);
    if (links->positions % 2 == 1) {
        copy_row(links, links->makes, 2 * pairs, links->makes, pairs);
        copy_row(links, links->passes, 2 * pairs, links->passes, pairs);
    }
    cv_partial makes = cv_partial_slice(links->makes, 0, pairs * size);
    cv_partial passes = cv_partial_slice(links->passes, size, (pairs - 1) * size);
    passes.is_empty = true;
    CV_TRY(cv_add_product(ctx, &makes, &cv_elementwise, rows(links, factors, pairs, pairs),
                          rows(links, factors, 0, pairs)));
    CV_TRY(cv_add_product(ctx, &passes, &cv_elementwise, rows(links, factors, pairs + 1, pairs - 1),
                          rows(links, factors, 2 * pairs, pairs - 1)));
    links->makes.is_linear = links->passes.is_linear = false;
    links->positions -= pairs;
    return CV_OK;
}

cv_status cv_carry(cv_ctx *ctx, cv_partial makes, cv_partial passes, size_t positions,
                   cv_partial *out) {
    chain links = {makes, passes, positions, makes.terms.count / positions};
    void *mark = cv_ctx_mark(ctx);
    while (links.positions > 1)
        CV_TRY(cv_ctx_rewind(ctx, mark, merge_pairs(ctx, &links)));
    *out = cv_partial_slice(links.makes, 0, links.row_size);
    return CV_OK;
}
