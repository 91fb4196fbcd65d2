#include "kernels/shared/encoding.h"

#include <math.h>
#include <string.h>

#include "graph/number.h"

enum { CHUNK = 256, EXTREME_BITS = 35, DROPPED_BITS = 63 - EXTREME_BITS };

const cv_ring *cv_ring_of(const cv_scheme *scheme, cv_dtype dtype) {
    return dtype == CV_I1 ? &cv_boolean_ring : scheme->ring;
}

unsigned cv_value_bits(const cv_scheme *scheme, cv_dtype dtype) {
    return cv_dtype_kind(dtype) == CV_KIND_FLOAT ? scheme->ring->bits : cv_dtype_bits(dtype);
}

cv_layout cv_secret_layout(const cv_scheme *scheme, cv_dtype dtype) {
    return (cv_layout){CV_SECRET, scheme->protocol->parts, cv_ring_of(scheme, dtype)->size};
}

cv_layout cv_layout_at(const cv_scheme *scheme, cv_dtype dtype, cv_visibility visibility,
                       unsigned party) {
    if (visibility == CV_SECRET)
        return cv_secret_layout(scheme, dtype);
    cv_layout layout = cv_clear_layout(dtype, visibility);
    layout.planes =
        visibility == CV_PUBLIC || (unsigned)visibility == party || scheme->protocol->is_plain;
    return layout;
}

unsigned cv_range_bits(const cv_scheme *scheme) {
    return scheme->ring->bits - 2 - scheme->fraction_bits;
}

cv_word cv_extreme_word(const cv_ring *ring, double value) {
    double size = isnan(value) ? NAN : fabs(value);
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    cv_word word =
        ((cv_word)1 << (ring->bits - 2)) - ((cv_word)1 << EXTREME_BITS) + (bits >> DROPPED_BITS);
    return value < 0 ? -word : word;
}

double cv_finite_limit(const cv_scheme *scheme) {
    return ldexp((double)cv_extreme_word(scheme->ring, 0), -(int)scheme->fraction_bits);
}

/* To nearest, ties to even: adding 2^52 leaves no room for a fraction. */
static __int128 round_to_word(double scaled) {
    if (fabs(scaled) >= 0x1p52)
        return (__int128)scaled;
    double offset = copysign(0x1p52, scaled);
    return (int64_t)(scaled + offset - offset);
}

static size_t encode_floats(const cv_scheme *scheme, const double *values, size_t count,
                            unsigned keep, void *words) {
    double scale = ldexp(1, (int)scheme->fraction_bits), limit = cv_finite_limit(scheme);
    size_t first_extreme = count;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        bool is_extreme = !(fabs(value) < limit);
        cv_word word = is_extreme ? cv_extreme_word(scheme->ring, value)
                                  : (cv_word)round_to_word(value * scale);
        if (is_extreme)
            first_extreme = CV_MIN(first_extreme, i);
        if ((keep & CV_KEEP_TINY) && word == 0)
            word = (cv_word)((value > 0) - (value < 0));
        if (words != NULL)
            cv_ring_set(scheme->ring, words, i, word);
    }
    return first_extreme;
}

static size_t encode_chunk(const cv_scheme *scheme, cv_dtype dtype, const void *elements,
                           size_t count, unsigned keep, void *words) {
    if (cv_dtype_kind(dtype) == CV_KIND_FLOAT) {
        double values[CHUNK];
        cv_floats_load(values, elements, dtype, count);
        return encode_floats(scheme, values, count, keep, words);
    }
    uint64_t values[CHUNK];
    bool is_signed = cv_dtype_kind(dtype) == CV_KIND_SIGNED;
    const cv_ring *ring = cv_ring_of(scheme, dtype);
    cv_integers_load(values, elements, dtype, count);
    for (size_t i = 0; words != NULL && i < count; i++)
        cv_ring_set(ring, words, i, is_signed ? (cv_word)(int64_t)values[i] : values[i]);
    return count;
}

size_t cv_encode(const cv_scheme *scheme, cv_dtype dtype, const void *elements, size_t count,
                 unsigned keep, void *words) {
    size_t word_size = cv_ring_of(scheme, dtype)->size, first_extreme = count;
    for (size_t at = 0; at < count; at += CHUNK) {
        size_t size = CV_MIN(count - at, CHUNK);
        size_t good =
            encode_chunk(scheme, dtype, (const uint8_t *)elements + at * cv_dtype_size(dtype), size,
                         keep, words ? (uint8_t *)words + at * word_size : NULL);
        if (good < size)
            first_extreme = CV_MIN(first_extreme, at + good);
    }
    return first_extreme;
}

bool cv_encode_whole(const cv_ring *ring, const double *values, size_t count, void *words) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(values[i]) < 0x1p62) || (double)(int64_t)values[i] != values[i])
            return false;
        cv_ring_set(ring, words, i, (cv_word)(int64_t)values[i]);
    }
    return true;
}

/* A word past all extremes has overflowed, and reads as an infinity. */
static double decode_float(const cv_ring *ring, cv_word word, double unit, cv_word least_extreme) {
    unsigned spare = 128 - ring->bits;
    __int128 number = (__int128)(word << spare) >> spare;
    cv_word size = number < 0 ? -(cv_word)number : (cv_word)number;
    if (size < least_extreme)
        return (number == (int64_t)number ? (double)(int64_t)number : (double)number) * unit;
    double value = INFINITY;
    uint64_t bits = (uint64_t)(size - least_extreme) << DROPPED_BITS;
    if ((size - least_extreme) >> EXTREME_BITS == 0)
        memcpy(&value, &bits, sizeof value);
    return number < 0 ? -value : value;
}

static void decode_chunk(const cv_scheme *scheme, cv_dtype dtype, const void *words, size_t count,
                         void *elements) {
    const cv_ring *ring = cv_ring_of(scheme, dtype);
    if (cv_dtype_kind(dtype) == CV_KIND_FLOAT) {
        double values[CHUNK], unit = ldexp(1, -(int)scheme->fraction_bits);
        cv_word least_extreme = cv_extreme_word(ring, 0);
        for (size_t i = 0; i < count; i++)
            values[i] = decode_float(ring, cv_ring_get(ring, words, i), unit, least_extreme);
        cv_floats_store(elements, dtype, values, count);
        return;
    }
    uint64_t values[CHUNK], mask = (uint64_t)cv_low_bits(cv_dtype_bits(dtype));
    for (size_t i = 0; i < count; i++)
        values[i] = (uint64_t)cv_ring_get(ring, words, i) & mask;
    cv_integers_store(elements, dtype, values, count);
}

void cv_decode(const cv_scheme *scheme, cv_dtype dtype, const void *words, size_t count,
               void *elements) {
    size_t word_size = cv_ring_of(scheme, dtype)->size;
    for (size_t at = 0; at < count; at += CHUNK)
        decode_chunk(scheme, dtype, (const uint8_t *)words + at * word_size,
                     CV_MIN(count - at, CHUNK), (uint8_t *)elements + at * cv_dtype_size(dtype));
}
