#include "kernels/shared/encoding.h"

#include <math.h>

#include "graph/number.h"

enum { CHUNK = 256 };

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
    layout.planes = visibility == CV_PUBLIC || (unsigned)visibility == party ? 1 : 0;
    return layout;
}

unsigned cv_range_bits(const cv_scheme *scheme) {
    return scheme->ring->bits - 2 - scheme->fraction_bits;
}

static __int128 infinite_word(const cv_ring *ring) {
    return (__int128)cv_low_bits(ring->bits - 2);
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
    double scale = ldexp(1, (int)scheme->fraction_bits),
           limit = ldexp(1, (int)cv_range_bits(scheme));
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        __int128 word;
        if (fabs(value) < limit)
            word = round_to_word(value * scale);
        else if (!isnan(value) && (keep & (isinf(value) ? CV_KEEP_INFINITY : CV_KEEP_HUGE)))
            word = value > 0 ? infinite_word(scheme->ring) : -infinite_word(scheme->ring);
        else
            return i;
        if ((keep & CV_KEEP_TINY) && word == 0)
            word = (value > 0) - (value < 0);
        if (words != NULL)
            cv_ring_set(scheme->ring, words, i, (cv_word)word);
    }
    return count;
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
    size_t word_size = cv_ring_of(scheme, dtype)->size;
    for (size_t at = 0; at < count; at += CHUNK) {
        size_t size = CV_MIN(count - at, CHUNK);
        size_t good =
            encode_chunk(scheme, dtype, (const uint8_t *)elements + at * cv_dtype_size(dtype), size,
                         keep, words ? (uint8_t *)words + at * word_size : NULL);
        if (good < size)
            return at + good;
    }
    return count;
}

bool cv_encode_whole(const cv_ring *ring, const double *values, size_t count, void *words) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(values[i]) < 0x1p62) || (double)(int64_t)values[i] != values[i])
            return false;
        cv_ring_set(ring, words, i, (cv_word)(int64_t)values[i]);
    }
    return true;
}

static double decode_float(const cv_ring *ring, cv_word word, double unit) {
    unsigned spare = 128 - ring->bits;
    __int128 number = (__int128)(word << spare) >> spare;
    if (number >= infinite_word(ring) || number <= -infinite_word(ring))
        return number > 0 ? INFINITY : -INFINITY;
    return (number == (int64_t)number ? (double)(int64_t)number : (double)number) * unit;
}

static void decode_chunk(const cv_scheme *scheme, cv_dtype dtype, const void *words, size_t count,
                         void *elements) {
    const cv_ring *ring = cv_ring_of(scheme, dtype);
    if (cv_dtype_kind(dtype) == CV_KIND_FLOAT) {
        double values[CHUNK], unit = ldexp(1, -(int)scheme->fraction_bits);
        for (size_t i = 0; i < count; i++)
            values[i] = decode_float(ring, cv_ring_get(ring, words, i), unit);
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
