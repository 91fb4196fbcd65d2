/* Functions that level off. Reading a word with fewer fraction bits multiplies it for free. */
#include "kernels/functions/coefficients.h"
#include "kernels/functions/formulas.h"

typedef struct levelling {
    const cv_series *series;
    cv_share x;
    unsigned x_bits, bits;
    cv_share rows;  /* whether x is below the lower edge, and below the upper */
    cv_share value; /* between the edges */
} levelling;

/* The staircase's period is half the ring's bits, and its step at 0 lies within half of that. */
static unsigned period_bits(const levelling *work) {
    return work->x_bits + (unsigned)__builtin_ctz(work->x.ring->bits) - 1;
}

/* The function is flat at the edges, so a quarter more or less makes no difference. */
static cv_status compare_with_edges(cv_ctx *ctx, const void *argument) {
    const levelling *work = argument;
    cv_word edge = cv_power_of_two(period_bits(work) - 1);
    cv_share distances;
    CV_TRY(cv_stack(ctx, work->x, work->x, &distances));
    CV_TRY(cv_add_word(ctx, edge, cv_layer(distances, 2, 0)));
    CV_TRY(cv_add_word(ctx, -edge, cv_layer(distances, 2, 1)));
    return cv_sign(ctx, distances, work->x_bits - 2, distances.ring->bits, work->rows);
}

/* The function, repeated as the steps of an endless staircase, is a slope plus a Fourier series.
 * Beyond the edges this is noise. */
static cv_status climb_staircase(cv_ctx *ctx, const void *argument) {
    const levelling *work = argument;
    unsigned precise_bits = work->x.ring->bits - 4;
    cv_share sum;
    CV_TRY(cv_sum_series(ctx, cv_cut_series(work->series, work->bits + 3), work->x,
                         period_bits(work), precise_bits, &sum));
    CV_TRY(cv_accumulate(ctx, work->x, cv_power_of_two(precise_bits - period_bits(work)), sum));
    return cv_truncate(ctx, sum, precise_bits - work->bits, work->value);
}

/* A function that rises from 0 to 1, by the series for the job's ring, with `bits` fraction bits.
 * x is any word. The rounds of one sign, and 1 more. */
static cv_status level_off(cv_ctx *ctx, const cv_series pair[2], cv_share x, unsigned x_bits,
                           unsigned bits, cv_share *out) {
    levelling work = {&pair[x.ring->bits == 128], x, x_bits, .bits = bits};
    cv_share values, chosen;
    CV_TRY(cv_rows_new(ctx, 2, x.count, &work.rows));
    CV_TRY(cv_share_new(ctx, x.ring, 2 * x.count, &values));
    CV_TRY(cv_share_new(ctx, x.ring, 2 * x.count, &chosen));
    work.value = cv_layer(values, 2, 0);
    CV_TRY(cv_side_by_side(ctx, compare_with_edges, climb_staircase, &work));

    /* 1 + [below the upper edge]·(value − 1) − [below the lower]·value */
    cv_share_copy(work.value, cv_layer(values, 2, 1));
    CV_TRY(cv_add_word(ctx, -cv_power_of_two(bits), cv_layer(values, 2, 1)));
    CV_TRY(cv_times_bit(ctx, work.rows, values, chosen));
    *out = cv_layer(chosen, 2, 1);
    cv_share_subtract(*out, cv_layer(chosen, 2, 0), *out);
    return cv_add_word(ctx, cv_power_of_two(bits), *out);
}

cv_status cv_fixed_logistic(cv_ctx *ctx, cv_share x, cv_share *out) {
    unsigned bits = cv_fraction_bits(ctx);
    return level_off(ctx, cv_logistic_series, x, bits, bits, out);
}

/* 2·logistic(2x) − 1. */
cv_status cv_fixed_tanh(cv_ctx *ctx, cv_share x, cv_share *out) {
    unsigned bits = cv_fraction_bits(ctx);
    CV_TRY(level_off(ctx, cv_logistic_series, x, bits - 1, bits + 1, out));
    return cv_add_word(ctx, -cv_power_of_two(bits), *out);
}

/* The series is that of (1 + erf(x / 4)) / 2. */
cv_status cv_fixed_erf(cv_ctx *ctx, cv_share x, cv_share *out) {
    unsigned bits = cv_fraction_bits(ctx);
    CV_TRY(level_off(ctx, cv_erf_series, x, bits - 2, bits + 1, out));
    return cv_add_word(ctx, -cv_power_of_two(bits), *out);
}

cv_status cv_fixed_erfc(cv_ctx *ctx, cv_share x, cv_share *out) {
    cv_share erf;
    CV_TRY(cv_fixed_erf(ctx, x, &erf));
    return cv_affine(ctx, erf, -1, cv_power_of_two(cv_fraction_bits(ctx)), out);
}
