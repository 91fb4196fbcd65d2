/* Each function on a padded tile, from and to the job's fraction bits. None fails on any word. */
#ifndef CV_KERNELS_FUNCTIONS_FORMULAS_H
#define CV_KERNELS_FUNCTIONS_FORMULAS_H

#include "kernels/functions/operands.h"

typedef cv_status cv_unary_formula(cv_ctx *ctx, cv_share x, cv_share *out);
typedef cv_status cv_binary_formula(const cv_tile *tile, cv_share *out);

/* division.c */
cv_binary_formula cv_fixed_divide, cv_fixed_remainder;

/* power.c */
cv_unary_formula cv_fixed_sqrt, cv_fixed_rsqrt, cv_fixed_cbrt;
cv_binary_formula cv_fixed_power;

/* exponential.c */
cv_unary_formula cv_fixed_exp, cv_fixed_expm1, cv_fixed_sinh, cv_fixed_cosh;
cv_unary_formula cv_fixed_log, cv_fixed_log1p, cv_fixed_asinh, cv_fixed_acosh, cv_fixed_atanh;

/* sigmoid.c */
cv_unary_formula cv_fixed_logistic, cv_fixed_tanh, cv_fixed_erf, cv_fixed_erfc;

/* trigonometry.c */
cv_unary_formula cv_fixed_sin, cv_fixed_cos, cv_fixed_tan;
cv_unary_formula cv_fixed_asin, cv_fixed_acos, cv_fixed_atan;
cv_binary_formula cv_fixed_atan2;

#endif
