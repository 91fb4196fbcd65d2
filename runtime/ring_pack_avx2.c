/* Eight words of `bits` bits take `bits` whole bytes, so every eight are cut up alike. */
#include "runtime/ring_pack_avx2.h"

#ifdef __x86_64__
#include <immintrin.h>

#include "runtime/cpu.h"

enum { GROUP = 8 };

/* Words are joined in pairs. A pair is stored from the byte in which it starts, behind the last
 * bits of the pair before it. */
CV_TARGET_AVX2 size_t cv_pack_avx2(uint8_t *out, const uint64_t *words, unsigned bits,
                                   size_t count) {
    if (bits < 3 || bits > 28)
        return 0;
    size_t pair = 2 * (size_t)bits;
    __m256i mask = _mm256_set1_epi64x((1LL << bits) - 1), width = _mm256_set1_epi64x(bits);
    /* The lanes hold pairs 0, 2, 1 and 3. */
    __m256i lead = _mm256_set_epi64x(6 * bits % 8, 2 * bits % 8, 4 * bits % 8, 0);
    __m256i spent = _mm256_sub_epi64(_mm256_add_epi64(width, width), lead);
    for (size_t left = count / GROUP; left > 0; left--, words += GROUP, out += bits) {
        __m256i low = _mm256_loadu_si256((const __m256i *)words) & mask;
        __m256i high = _mm256_loadu_si256((const __m256i *)words + 1) & mask;
        __m256i pairs = _mm256_unpacklo_epi64(low, high) |
                        _mm256_sllv_epi64(_mm256_unpackhi_epi64(low, high), width);
        __m256i before = _mm256_permute4x64_epi64(pairs, _MM_SHUFFLE(1, 0, 2, 0));
        __m256i joined = _mm256_sllv_epi64(pairs, lead) | _mm256_srlv_epi64(before, spent);
        __m128i even = _mm256_castsi256_si128(joined), odd = _mm256_extracti128_si256(joined, 1);
        _mm_storel_epi64((__m128i *)out, even);
        _mm_storel_epi64((__m128i *)(out + pair / 8), odd);
        _mm_storel_epi64((__m128i *)(out + 2 * pair / 8), _mm_unpackhi_epi64(even, even));
        _mm_storel_epi64((__m128i *)(out + 3 * pair / 8), _mm_unpackhi_epi64(odd, odd));
    }
    return count / GROUP * GROUP;
}

/* Where four words lie in 16 bytes. */
typedef struct quartet {
    __m256i bytes, shifts;
} quartet;

CV_TARGET_AVX2 static quartet quartet_from(long long first, long long bits) {
    __m256i starts = _mm256_set_epi64x(first + 3 * bits, first + 2 * bits, first + bits, first);
    __m256i spread = _mm256_set_epi64x(0x0808080808080808, 0, 0x0808080808080808, 0);
    __m256i first_bytes = _mm256_shuffle_epi8(_mm256_srli_epi64(starts, 3), spread);
    return (quartet){_mm256_add_epi8(first_bytes, _mm256_set1_epi64x(0x0706050403020100)),
                     starts & _mm256_set1_epi64x(7)};
}

CV_TARGET_AVX2 static inline __m256i take_quartet(const uint8_t *packed, quartet place) {
    __m256i both = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)packed));
    return _mm256_srlv_epi64(_mm256_shuffle_epi8(both, place.bytes), place.shifts);
}

CV_TARGET_AVX2 size_t cv_unpack_avx2(uint64_t *words, const uint8_t *packed, unsigned bits,
                                     size_t count) {
    if (bits > 32)
        return 0;
    quartet low = quartet_from(0, bits), high = quartet_from(4 * bits % 8, bits);
    __m256i mask = _mm256_set1_epi64x((1LL << bits) - 1);
    size_t done = 0, size = count * bits / 8, reach = bits / 2 + sizeof(__m128i);
    for (size_t at = 0; done + GROUP <= count && at + reach <= size; done += GROUP, at += bits) {
        __m256i *out = (__m256i *)(words + done);
        _mm256_storeu_si256(out, take_quartet(packed + at, low) & mask);
        _mm256_storeu_si256(out + 1, take_quartet(packed + at + bits / 2, high) & mask);
    }
    return done;
}

#endif
