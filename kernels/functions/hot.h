/* Powers of two by a secret exponent, from a Boolean secret in which exactly one bit is set.
 *
 * The two sides of such a secret differ in that bit alone. So read as integers they differ by
 * ±2^place, and any weighted sum of their bits by ± that place's weight, with one sign for all
 * sums. That sign is a secret too: it is minus where the mask has the bit. So a look-up costs one
 * dealt word and no round. Counts are multiples of 8, and what is given out is a temporary. */
#ifndef CV_KERNELS_FUNCTIONS_HOT_H
#define CV_KERNELS_FUNCTIONS_HOT_H

#include "mpc/sides.h"

/* The sides of a word of the job's ring for each element, with bit `place` set, modulo the ring's
 * bits. 1 round. */
cv_status cv_hot_at(cv_ctx *ctx, cv_share place, cv_sides *out);

/* The sides of the words whose bit i is row i, for as many rows as the job's ring has bits. */
cv_status cv_rows_as_words(cv_ctx *ctx, cv_share rows, cv_sides *out);

/* For each side, how many bits of each word are set, and the sum of their places. */
cv_status cv_count_hot(cv_ctx *ctx, cv_sides hot, size_t count, cv_sides *out);
cv_status cv_sum_places(cv_ctx *ctx, cv_sides hot, size_t count, cv_sides *out);

/* A row that is set where the sign is minus, from cv_count_hot's sides. No round. */
cv_status cv_hot_sign(cv_ctx *ctx, cv_sides counts, size_t count, cv_share out);

#endif
