/* The polynomials of the fixed-point functions, for each ring. */
#ifndef CV_KERNELS_SHARED_COEFFICIENTS_H
#define CV_KERNELS_SHARED_COEFFICIENTS_H

#include "kernels/shared/piecewise.h"

extern const cv_piecewise cv_logistic64, cv_logistic128;

#endif
