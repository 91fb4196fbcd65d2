/* Between elements in the clear and ring words. An integer is its own word, and a float is the
 * nearest multiple of 2^−fraction_bits. With k the ring's bits, a float's word is less than 2^(k−2)
 * in size, so that any two can be subtracted. The last 2^35 words on either side are for extremes:
 * floats past the range, infinities and NaN. Any thread may call. */
#ifndef CV_KERNELS_SHARED_ENCODING_H
#define CV_KERNELS_SHARED_ENCODING_H

#include "kernels/tensor.h"
#include "mpc/protocol.h"

enum { CV_KEEP_TINY = 1 }; /* a float that is not 0 does not become 0, as a guard term must not */

/* Secret i1 lives in the Boolean ring, a byte an element of which the lowest bit counts. */
const cv_ring *cv_ring_of(const cv_scheme *scheme, cv_dtype dtype);

/* How many low bits of a secret's word are its value. */
unsigned cv_value_bits(const cv_scheme *scheme, cv_dtype dtype);

cv_layout cv_secret_layout(const cv_scheme *scheme, cv_dtype dtype);

/* How `party` holds a value of any visibility. */
cv_layout cv_layout_at(const cv_scheme *scheme, cv_dtype dtype, cv_visibility visibility,
                       unsigned party);

/* Floats in range are less than 2 to this power in size. */
unsigned cv_range_bits(const cv_scheme *scheme);

/* Floats of this size and more are extremes. */
double cv_finite_limit(const cv_scheme *scheme);

/* The word of an extreme: it holds the sign, the exponent and 24 bits of the fraction. That of 0 is
 * the least positive one. */
cv_word cv_extreme_word(const cv_ring *ring, double value);

/* Returns the index of the first extreme, or `count`. `keep` is 0 or CV_KEEP_TINY. With `words`
 * NULL it only looks. */
size_t cv_encode(const cv_scheme *scheme, cv_dtype dtype, const void *elements, size_t count,
                 unsigned keep, void *words);

/* Whether all the values are whole numbers below 2^62 in size; if so, writes them with no fraction.
 */
bool cv_encode_whole(const cv_ring *ring, const double *values, size_t count, void *words);

void cv_decode(const cv_scheme *scheme, cv_dtype dtype, const void *words, size_t count,
               void *elements);

#endif
