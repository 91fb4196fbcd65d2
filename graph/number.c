#include "graph/number.h"

#include <math.h>
#include <string.h>

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023 };

/* A 16-bit IEEE 754 format: a sign, an exponent and a fraction. */
typedef struct half_format {
    int fraction_bits, bias;
    uint16_t infinity;
} half_format;

static const half_format f16 = {10, 15, 0x7c00}, bf16 = {7, 127, 0x7f80};

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_FRACTION_BITS;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

static inline double widen_half(uint16_t bits, half_format format) {
    int unit = 1 << format.fraction_bits;
    int fraction = bits & (unit - 1), exponent = (bits & 0x7fff) >> format.fraction_bits;
    double magnitude;
    if ((bits & format.infinity) == format.infinity)
        magnitude = fraction == 0 ? INFINITY : NAN;
    else
        magnitude = (exponent == 0 ? fraction : unit + fraction) *
                    power_of_two(CV_MAX(exponent, 1) - format.bias - format.fraction_bits);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static inline uint16_t narrow_half(double value, half_format format) {
    if (isnan(value))
        return (uint16_t)(format.infinity | 1 << (format.fraction_bits - 1));
    uint64_t bits, unit = (uint64_t)1 << DOUBLE_FRACTION_BITS;
    memcpy(&bits, &value, sizeof bits);
    uint16_t sign = (bits >> 48) & 0x8000;
    int exponent = (int)((bits >> DOUBLE_FRACTION_BITS) & 0x7ff) - DOUBLE_BIAS + format.bias;
    int dropped = DOUBLE_FRACTION_BITS - format.fraction_bits + CV_MAX(1 - exponent, 0);
    if (dropped > DOUBLE_FRACTION_BITS + 1)
        return sign;
    uint64_t significand = unit | (bits & (unit - 1)), half = (uint64_t)1 << (dropped - 1);
    uint64_t rounded = (significand + half - 1 + ((significand >> dropped) & 1)) >> dropped;
    /* The leading one, and any carry out of the rounding, add to the exponent. */
    uint64_t magnitude = ((uint64_t)CV_MAX(exponent - 1, 0) << format.fraction_bits) + rounded;
    return (uint16_t)(sign | CV_MIN(magnitude, format.infinity));
}

/* Elements may lie at any address. `widened` is an expression of `element`. */
#define LOAD(type, widened)                                                               \
    for (size_t i = 0; i < count; i++) {                                                  \
        type element;                                                                     \
        memcpy(&element, (const uint8_t *)elements + i * sizeof element, sizeof element); \
        out[i] = (widened);                                                               \
    }

/* `narrowed` is an expression of `values[i]`. */
#define STORE(type, narrowed)                                                       \
    for (size_t i = 0; i < count; i++) {                                            \
        type element = (type)(narrowed);                                            \
        memcpy((uint8_t *)elements + i * sizeof element, &element, sizeof element); \
    }

void cv_floats_load(double *out, const void *elements, cv_dtype dtype, size_t count) {
    switch (dtype) {
    case CV_F16:
        LOAD(uint16_t, widen_half(element, f16));
        break;
    case CV_BF16:
        LOAD(uint16_t, widen_half(element, bf16));
        break;
    case CV_F32:
        LOAD(float, element);
        break;
    default:
        LOAD(double, element);
    }
}

void cv_floats_store(void *elements, cv_dtype dtype, const double *values, size_t count) {
    switch (dtype) {
    case CV_F16:
        STORE(uint16_t, narrow_half(values[i], f16));
        break;
    case CV_BF16:
        STORE(uint16_t, narrow_half(values[i], bf16));
        break;
    case CV_F32:
        STORE(float, isnan(values[i]) ? NAN : values[i]);
        break;
    default:
        STORE(double, isnan(values[i]) ? NAN : values[i]);
    }
}

void cv_integers_load(uint64_t *out, const void *elements, cv_dtype dtype, size_t count) {
    switch (dtype) {
    case CV_I1:
        LOAD(uint8_t, element != 0);
        break;
    case CV_I8:
        LOAD(int8_t, (uint64_t)(int64_t)element);
        break;
    case CV_I16:
        LOAD(int16_t, (uint64_t)(int64_t)element);
        break;
    case CV_I32:
        LOAD(int32_t, (uint64_t)(int64_t)element);
        break;
    case CV_U8:
        LOAD(uint8_t, element);
        break;
    case CV_U16:
        LOAD(uint16_t, element);
        break;
    case CV_U32:
        LOAD(uint32_t, element);
        break;
    default:
        LOAD(uint64_t, element);
    }
}

void cv_integers_store(void *elements, cv_dtype dtype, const uint64_t *values, size_t count) {
    switch (cv_dtype_bits(dtype)) {
    case 1:
        STORE(uint8_t, values[i] & 1);
        break;
    case 8:
        STORE(uint8_t, values[i]);
        break;
    case 16:
        STORE(uint16_t, values[i]);
        break;
    case 32:
        STORE(uint32_t, values[i]);
        break;
    default:
        STORE(uint64_t, values[i]);
    }
}
