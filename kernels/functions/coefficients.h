/* What scripts/coefficients.py derives, which says what each approximates and where. A pair is for
 * rings 64 and 128. */
#ifndef CV_KERNELS_FUNCTIONS_COEFFICIENTS_H
#define CV_KERNELS_FUNCTIONS_COEFFICIENTS_H

#include "kernels/functions/piecewise.h"
#include "kernels/functions/steps.h"

extern const cv_piecewise cv_logistic_pieces[2], cv_erf_pieces[2];

extern const cv_polynomial cv_exp2_polynomial[2], cv_log_polynomial[2];
extern const cv_polynomial cv_sqrt_polynomial[2], cv_rsqrt_polynomial[2];
extern const cv_polynomial cv_sin_polynomial[2], cv_atan_polynomial[2];

/* Their sum is π/2. */
extern const double cv_half_pi[3];

#endif
