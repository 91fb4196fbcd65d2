#include "compiler/linalg/scale.h"

#include <math.h>

/* Even, so that a factor's root is a power of two as well. */
static const int exponents[CV_SCALE_STEPS] = {-16, -8, -4, -2, 16, 8, 4, 2};

static cv_matrix step(cv_matrix is_taken, cv_matrix x, int exponent) {
    return cv_mx_select(is_taken, cv_mx_times(x, ldexp(1, exponent)), x);
}

static cv_scale choose(cv_matrix size, double limit, size_t count) {
    cv_scale scale = {.count = count};
    for (size_t i = 0; i < count; i++) {
        double before = ldexp(limit, -exponents[i]);
        scale.is_taken[i] =
            exponents[i] < 0 ? cv_mx_is(size, CV_GE, before / 4) : cv_mx_is(size, CV_LT, before);
        size = step(scale.is_taken[i], size, exponents[i]);
    }
    return scale;
}

cv_scale cv_scale_below(cv_matrix size, double limit) {
    return choose(size, limit, CV_SCALE_STEPS / 2);
}

cv_scale cv_scale_to(cv_matrix size, double limit) {
    return choose(size, limit, CV_SCALE_STEPS);
}

cv_matrix cv_scale_apply(const cv_scale *scale, cv_matrix x, double power) {
    for (size_t i = 0; i < scale->count; i++)
        x = step(scale->is_taken[i], x, (int)(exponents[i] * power));
    return x;
}
