/* What scripts/coefficients.py derives, which says what each approximates and where. A pair is for
 * rings 64 and 128. */
#ifndef CV_KERNELS_FUNCTIONS_COEFFICIENTS_H
#define CV_KERNELS_FUNCTIONS_COEFFICIENTS_H

#include "kernels/functions/series.h"
#include "kernels/functions/steps.h"

extern const cv_series cv_logistic_series[2], cv_erf_series[2];

/* Of a size in normal.h's form, with a period of 8, which is half the ring. */
extern const cv_series cv_reciprocal_series, cv_log_series[2];
extern const cv_series cv_sqrt_series[2], cv_rsqrt_series[2];

extern const cv_polynomial cv_log_polynomial[2];
extern const cv_polynomial cv_sin_polynomial[2], cv_atan_polynomial[2];

/* Their sum is π/2. */
extern const double cv_half_pi[3];

#endif
