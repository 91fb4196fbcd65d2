#include "kernels/clear/functions.h"

#include <math.h>

#include "base/status.h"

#define DWARFS_ONE 0x1p60
#define NEAR_OVERFLOW 700 /* of exp */

double cv_real_log1p(double x) {
    return x > DWARFS_ONE ? CV_SLEEF(log)(x) : CV_SLEEF(log1p)(x);
}

static double half_exponential(double x) {
    double root = CV_SLEEF(exp)(x / 2);
    return root / 2 * root;
}

double cv_real_sinh(double x) {
    return fabs(x) > NEAR_OVERFLOW ? copysign(half_exponential(fabs(x)), x) : CV_SLEEF(sinh)(x);
}

double cv_real_cosh(double x) {
    return fabs(x) > NEAR_OVERFLOW ? half_exponential(fabs(x)) : CV_SLEEF(cosh)(x);
}

double cv_real_acosh(double x) {
    return x > DWARFS_ONE ? CV_SLEEF(log)(x) + M_LN2 : CV_SLEEF(acosh)(x);
}

double cv_real_asinh(double x) {
    return fabs(x) > DWARFS_ONE ? copysign(cv_real_acosh(fabs(x)), x) : CV_SLEEF(asinh)(x);
}

double cv_real_logistic(double x) {
    double small = CV_SLEEF(exp)(-fabs(x));
    return (x < 0 ? small : 1) / (1 + small);
}

double cv_real_erfc(double x) {
    return Sleef_cinz_erfcd1_u15purec(x);
}

/* Winitzki's closed form, good to 0.2%. */
static double estimate_erf_inv(double x) {
    const double a = 0.147;
    double logarithm = CV_SLEEF(log)((1 - x) * (1 + x));
    double middle = M_2_PI / a + logarithm / 2;
    return sqrt(fabs(sqrt(middle * middle - logarithm / a) - middle));
}

/* Each of Halley's steps triples the digits. Near 1, only erfc still has digits to give. */
double cv_real_erf_inv(double x) {
    double size = fabs(x);
    if (!(size < 1))
        return size == 1 ? x * INFINITY : NAN;
    double y = size < 0x1p-10 ? size / M_2_SQRTPI : estimate_erf_inv(size);
    for (int step = 0; step < 3; step++) {
        double excess = size < 0.5 ? CV_SLEEF(erf)(y) - size : (1 - size) - cv_real_erfc(y);
        y -= excess / (M_2_SQRTPI * CV_SLEEF(exp)(-y * y) + y * excess);
    }
    return copysign(y, x);
}

/* DLMF 10.25.2, whose terms are all positive. */
static double bessel_near_zero(double x) {
    double term = x / 2, sum = term;
    for (int k = 1; term > sum * 0x1p-56; k++) {
        term *= x * x / (4 * k * (k + 1));
        sum += term;
    }
    return sum * CV_SLEEF(exp)(-x);
}

/* DLMF 10.40.1. From x = 25, the twentieth term is below the last place. */
static double bessel_far_out(double x) {
    double term = 1, sum = 1;
    for (int k = 1; k <= 20; k++) {
        term *= ((2 * k - 1) * (2 * k - 1) - 4) / (8 * k * x);
        sum += term;
    }
    return sum / (sqrt(2 * M_PI) * sqrt(x));
}

double cv_real_bessel_i1e(double x) {
    double size = fabs(x);
    return copysign(size < 25 ? bessel_near_zero(size) : bessel_far_out(size), x);
}

/* B(2), B(4) and so on. They sum the tail of a series whose first HEAD terms are added up. */
static const double bernoulli[] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                   5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};
enum { HEAD = 12 };

/* DLMF 5.5.2 and 5.11.2. */
static double digamma_of_positive(double x) {
    double sum = 0, power = 1;
    for (int k = 0; k < HEAD; k++)
        sum += 1 / (x + k);
    x += HEAD;
    sum += 0.5 / x;
    for (size_t k = 0; k < CV_COUNT(bernoulli); k++) {
        power /= x * x;
        sum += bernoulli[k] / (double)(2 * k + 2) * power;
    }
    return CV_SLEEF(log)(x) - sum;
}

/* DLMF 5.5.4. */
double cv_real_digamma(double x) {
    if (x > 0)
        return digamma_of_positive(x);
    if (x == floor(x))
        return NAN;
    return digamma_of_positive(1 - x) - M_PI / CV_SLEEF(tan)(M_PI * (x - rint(x)));
}

/* Euler and Maclaurin's summation, DLMF 2.10.1. */
static double zeta_of_positive(double s, double q) {
    double sum = 0, far = q + HEAD, term = CV_SLEEF(pow)(far, -s);
    for (int k = 0; k < HEAD; k++)
        sum += CV_SLEEF(pow)(q + k, -s);
    sum += CV_SLEEF(pow)(far, 1 - s) / (s - 1) + term / 2;
    for (size_t k = 0; k < CV_COUNT(bernoulli) && term > 0; k++) {
        double order = (double)(2 * k + 1);
        term *= (s + order - 1) / (far * order * (order + 1));
        sum += bernoulli[k] * term;
        term *= (s + order) / far;
    }
    return sum;
}

/* The terms with a negative base, however many, are the difference of two more zetas. */
double cv_real_zeta(double s, double q) {
    if (!(s > 1))
        return s == 1 ? INFINITY : NAN;
    if (q > 0)
        return zeta_of_positive(s, q);
    if (s != floor(s))
        return NAN;
    double sign = fmod(s, 2) == 0 ? 1 : -1;
    if (q == floor(q))
        return sign > 0 ? INFINITY : NAN;
    return zeta_of_positive(s, q - floor(q)) +
           sign * (zeta_of_positive(s, ceil(q) - q) - zeta_of_positive(s, 1 - q));
}

/* DLMF 25.11.12. */
double cv_real_polygamma(double n, double x) {
    if (n == 0)
        return cv_real_digamma(x);
    if (n < 0 || n != floor(n))
        return NAN;
    return (fmod(n, 2) == 0 ? -1 : 1) * CV_SLEEF(tgamma)(n + 1) * cv_real_zeta(n + 1, x);
}
