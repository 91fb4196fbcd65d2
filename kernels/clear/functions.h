/* Functions of doubles that give the same bits on every CPU and libc: they are made of basic
 * arithmetic and of SLEEF's "cinz" functions, which promise that. Each takes any double, and
 * bounded time. Any thread may call. */
#ifndef CV_KERNELS_CLEAR_FUNCTIONS_H
#define CV_KERNELS_CLEAR_FUNCTIONS_H

#include <sleef.h>

/* SLEEF's function of that name, within one unit of the last place. */
#define CV_SLEEF(name) Sleef_cinz_##name##d1_u10purec

/* SLEEF's own, carried on to the ends of the range, where they overflow early. */
double cv_real_log1p(double x);
double cv_real_sinh(double x);
double cv_real_cosh(double x);
double cv_real_asinh(double x);
double cv_real_acosh(double x);

double cv_real_logistic(double x);
double cv_real_erfc(double x);
double cv_real_erf_inv(double x);

/* exp(-|x|) times the modified Bessel function I1(x). */
double cv_real_bessel_i1e(double x);

/* NaN at the poles. */
double cv_real_digamma(double x);

/* The n-th derivative of digamma. */
double cv_real_polygamma(double n, double x);

/* Hurwitz's: the sum of (q + k)^-s over k from 0. */
double cv_real_zeta(double s, double q);

#endif
