/* Finds each element's piece, selects that piece's coefficients, and evaluates one polynomial.
 * Outside all pieces the variable is noise, but every coefficient that meets it is exactly 0. */
#include "kernels/functions/piecewise.h"

#include <math.h>

#include "kernels/functions/steps.h"
#include "mpc/crew.h"
#include "runtime/matmul.h"

enum { SLACK_BITS = 3, QUARTER_BITS = 2 };

typedef struct evaluation {
    const cv_piecewise *function;
    unsigned x_bits, out_bits;
    cv_share x;
    cv_share less; /* a row "x < break" for each: the first, the last, and then the inner ones */
} evaluation;

static cv_share row_of(cv_share rows, size_t width, size_t first, size_t count) {
    return cv_share_slice(rows, first * width, count * width);
}

static unsigned break_in_row(const cv_piecewise *function, unsigned row) {
    return row == 0 ? 0 : row == 1 ? function->pieces : row - 1;
}

/* Bits that hold the distance from any inner break to any x between the outer ones. */
static unsigned inner_bits(const cv_piecewise *function, unsigned fraction_bits) {
    unsigned bits = 1;
    while (1 << (bits - 1) < 2 * function->breaks[function->pieces])
        bits++;
    return fraction_bits + bits;
}

/* Task 0 compares with the outer breaks, on all high bits. Task 1 compares with the inner ones, on
 * the few bits that matter between the outer ones. */
static cv_status compare_with_breaks(cv_ctx *ctx, void *argument, size_t task, size_t count) {
    (void)count;
    const evaluation *work = argument;
    const cv_piecewise *function = work->function;
    unsigned fraction_bits = work->x_bits;
    unsigned first = task == 0 ? 0 : 2, rows = task == 0 ? 2 : function->pieces - 1;
    cv_share distances;
    CV_TRY(cv_share_new(ctx, work->x.ring, rows * work->x.count, &distances));
    for (unsigned i = 0; i < rows; i++) {
        cv_share distance = row_of(distances, work->x.count, i, 1);
        cv_word at = (cv_word)function->breaks[break_in_row(function, first + i)] << fraction_bits;
        cv_share_copy(work->x, distance);
        CV_TRY(cv_add_word(ctx, -at, distance));
    }
    return cv_sign(ctx, distances, fraction_bits - SLACK_BITS,
                   task == 0 ? work->x.ring->bits : inner_bits(function, fraction_bits),
                   row_of(work->less, work->x.count / 8, first, rows));
}

/* Outside the outer breaks the inner answers are noise, and the first break's takes their place. */
static cv_status mend_inner_rows(cv_ctx *ctx, const evaluation *work) {
    size_t width = work->x.count / 8, count = work->function->pieces - 1;
    cv_share below = row_of(work->less, width, 0, 1), inner = row_of(work->less, width, 2, count);
    cv_share inside, kept;
    CV_TRY(cv_rows_new(ctx, count, work->x.count, &inside));
    CV_TRY(cv_rows_new(ctx, count, work->x.count, &kept));
    for (size_t i = 0; i < count; i++)
        cv_share_add(below, row_of(work->less, width, 1, 1), row_of(inside, width, i, 1));
    CV_TRY(cv_times_bit(ctx, inside, inner, kept));
    for (size_t i = 0; i < count; i++)
        cv_share_add(below, row_of(kept, width, i, 1), row_of(inner, width, i, 1));
    return CV_OK;
}

static unsigned reverse_bits(unsigned index, unsigned range) {
    unsigned reversed = 0;
    for (unsigned bit = 1; bit < range; bit *= 2, index /= 2)
        reversed = 2 * reversed + index % 2;
    return reversed;
}

/* Row `row` of the terms, just left of break `at`: a coefficient, or in the last row the middle. */
static cv_word term_left_of(const cv_piecewise *function, unsigned row, unsigned at) {
    double value = 0;
    if (at == 0 || at > function->pieces)
        value = row > 0 ? 0 : at == 0 ? function->below : function->above;
    else if (row < function->terms)
        value =
            function->coefficients[(at - 1) * function->terms + reverse_bits(row, function->terms)];
    else
        value = ldexp(-(function->breaks[at - 1] + function->breaks[at]), -1 - QUARTER_BITS);
    return cv_fixed_word(value, function->working_bits);
}

/* Each row of `terms` is its value above all pieces, plus its step at each break that x is below.
 */
static cv_status select_terms(cv_ctx *ctx, const evaluation *work, cv_share terms) {
    const cv_piecewise *function = work->function;
    const cv_ring *ring = terms.ring;
    cv_matmul_shape shape = {1, function->terms + 1, function->pieces + 1, work->x.count};
    cv_share less;
    uint8_t *steps;
    CV_TRY(cv_share_new(ctx, ring, shape.depth * shape.columns, &less));
    CV_TRY(cv_bit_to_ring(ctx, work->less, less));
    CV_TRY(cv_words_new(ctx, ring, shape.rows * shape.depth, &steps));
    for (unsigned row = 0; row < shape.rows; row++) {
        for (unsigned i = 0; i < shape.depth; i++) {
            unsigned at = break_in_row(function, i);
            cv_ring_set(ring, steps, row * shape.depth + i,
                        term_left_of(function, row, at) - term_left_of(function, row, at + 1));
        }
    }
    for (unsigned i = 0; i < terms.parts; i++)
        CV_TRY(cv_matmul(ring->size, shape, steps, less.part[i], terms.part[i]));
    return cv_add_word(ctx, term_left_of(function, 0, function->pieces + 1),
                       row_of(terms, shape.columns, 0, 1));
}

/* Estrin's scheme. The rows are `count` coefficients, in bit-reversed order, and then the variable
 * t. They become half as many, low + high·t, and then t². */
static cv_status halve_terms(cv_ctx *ctx, const evaluation *work, cv_share terms, size_t count) {
    size_t width = work->x.count, half = count / 2;
    cv_share variable, products;
    CV_TRY(cv_share_new(ctx, terms.ring, (half + 1) * width, &variable));
    CV_TRY(cv_share_new(ctx, terms.ring, (half + 1) * width, &products));
    for (size_t i = 0; i <= half; i++)
        cv_share_copy(row_of(terms, width, count, 1), row_of(variable, width, i, 1));
    CV_TRY(cv_multiply_fixed(ctx, row_of(terms, width, half, half + 1), variable,
                             work->function->working_bits, products));
    cv_share_add(row_of(products, width, 0, half), terms, terms);
    cv_share_copy(row_of(products, width, half, 1), row_of(terms, width, half, 1));
    return CV_OK;
}

/* low + high·t, rounded once, straight to the result's fraction bits. */
static cv_status finish(cv_ctx *ctx, const evaluation *work, cv_share terms, cv_share out) {
    unsigned working_bits = work->function->working_bits;
    cv_share low = cv_share_slice(terms, 0, out.count);
    cv_partial sum;
    CV_TRY(cv_partial_new(ctx, out.ring, out.count, true, &sum));
    CV_TRY(cv_add_product(ctx, &sum, &cv_elementwise,
                          cv_share_slice(terms, work->x.count, out.count),
                          cv_share_slice(terms, 2 * work->x.count, out.count)));
    cv_share_times_word(low, (cv_word)1 << working_bits, low);
    CV_TRY(cv_add_share(ctx, &sum, low));
    return cv_truncate_partial(ctx, sum, 2 * working_bits - work->out_bits, out);
}

cv_status cv_evaluate_piecewise(cv_ctx *ctx, const cv_piecewise pair[2], cv_share x,
                                unsigned x_bits, unsigned bits, cv_share *out) {
    const cv_piecewise *function = &pair[x.ring->bits == 128];
    size_t width = x.count;
    evaluation work = {function, x_bits, bits, .x = x};
    cv_share terms;
    CV_TRY(cv_share_new(ctx, x.ring, width, out));
    CV_TRY(cv_rows_new(ctx, function->pieces + 1, width, &work.less));
    CV_TRY(cv_for_tiles(ctx, 2, 1, compare_with_breaks, &work));
    CV_TRY(mend_inner_rows(ctx, &work));

    CV_TRY(cv_share_new(ctx, x.ring, (function->terms + 1) * width, &terms));
    void *mark = cv_ctx_mark(ctx);
    CV_TRY(cv_ctx_rewind(ctx, mark, select_terms(ctx, &work, terms)));
    cv_share variable = row_of(terms, width, function->terms, 1);
    unsigned gain = function->working_bits - QUARTER_BITS - x_bits;
    CV_TRY(cv_accumulate(ctx, x, cv_power_of_two(gain), variable));

    for (size_t count = function->terms; count > 2; count /= 2)
        CV_TRY(cv_ctx_rewind(ctx, mark, halve_terms(ctx, &work, terms, count)));
    return finish(ctx, &work, terms, *out);
}
