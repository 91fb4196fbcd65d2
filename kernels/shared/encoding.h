/* Between elements in the clear and ring words. An integer is its own word, and a float is the
 * nearest multiple of 2^−fraction_bits. With k the ring's bits, a float's word is less than
 * 2^(k−2) in size, so that any two can be subtracted; the largest stands for infinity. Any thread
 * may call. */
#ifndef CV_KERNELS_SHARED_ENCODING_H
#define CV_KERNELS_SHARED_ENCODING_H

#include "kernels/tensor.h"
#include "mpc/protocol.h"

enum {
    CV_KEEP_INFINITY = 1, /* an infinity is no error */
    CV_KEEP_HUGE = 2,     /* nor is a finite float out of range, which becomes an infinity */
    CV_KEEP_TINY = 4,     /* a float that is not 0 does not become 0, as a guard term must not */
};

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

/* Returns the index of the first element that cannot be held, or `count`. `keep` is CV_KEEP_ flags.
 * With `words` NULL it only checks. */
size_t cv_encode(const cv_scheme *scheme, cv_dtype dtype, const void *elements, size_t count,
                 unsigned keep, void *words);

/* Whether all the values are whole numbers below 2^62 in size; if so, writes them with no fraction.
 */
bool cv_encode_whole(const cv_ring *ring, const double *values, size_t count, void *words);

void cv_decode(const cv_scheme *scheme, cv_dtype dtype, const void *words, size_t count,
               void *elements);

#endif
