/* What is proven of an integer from the program alone, so that circuits need only some bits. */
#ifndef CV_KERNELS_RANGE_H
#define CV_KERNELS_RANGE_H

#include "base/status.h"

/* Every element lies from `low` to `high`, both included. An i1 is 0 or 1. */
typedef struct cv_range {
    __int128 low, high;
} cv_range;

/* The fewest bits, and at least 2, that hold every number of the range with its sign. */
static inline unsigned cv_signed_bits(cv_range range) {
    unsigned bits = 2;
    while (range.low < -((__int128)1 << (bits - 1)) || range.high >= (__int128)1 << (bits - 1))
        bits++;
    return bits;
}

/* The same for x − y and y − x. */
static inline unsigned cv_difference_bits(cv_range x, cv_range y) {
    __int128 most = CV_MAX(x.high - y.low, y.high - x.low);
    return cv_signed_bits((cv_range){-most, most});
}

#endif
