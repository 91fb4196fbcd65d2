#include "crypto/prg_x86.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

#define AESNI __attribute__((target("aes")))
#define VAES __attribute__((target("aes,avx2,vaes")))
#define UNROLLED _Pragma("GCC unroll 16")

/* Registers in flight, enough to hide the latency of a round. */
enum { LANES = 8, BLOCK = 16 };

/* FIPS 197, section 5.2. With four equal columns ShiftRows does nothing, so the last round of AES
 * is SubWord and the addition of the round constant. */
AESNI void cv_aesni_expand(const uint8_t key[CV_PRG_KEY_SIZE], cv_aes_schedule *out) {
    static const int constants[CV_AES_ROUNDS] = {1, 2, 4, 8, 16, 32, 64, 128, 0x1b, 0x36};
    __m128i *keys = (__m128i *)out->keys;
    keys[0] = _mm_loadu_si128((const __m128i *)key);
    for (int round = 0; round < CV_AES_ROUNDS; round++) {
        __m128i last = _mm_shuffle_epi32(keys[round], 0xff);
        __m128i rotated = _mm_srli_epi32(last, 8) | _mm_slli_epi32(last, 24);
        __m128i sums = keys[round] ^ _mm_slli_si128(keys[round], 4);
        sums ^= _mm_slli_si128(sums, 8);
        keys[round + 1] = sums ^ _mm_aesenclast_si128(rotated, _mm_set1_epi32(constants[round]));
    }
}

/* Two moves, since a wide load of two fresh narrow stores would stall. */
static inline __m128i to_register(cv_block128 block) {
    __m128i low = _mm_cvtsi64_si128((long long)block.low);
    __asm__("" : "+x"(low));
    return _mm_unpacklo_epi64(low, _mm_cvtsi64_si128((long long)block.high));
}

/* Writes `lanes` blocks, and returns the counter after them. */
AESNI static inline __attribute__((always_inline)) __m128i
encrypt_counters(const __m128i *keys, __m128i counter, int lanes, uint8_t *out) {
    __m128i state[LANES];
    UNROLLED for (int i = 0; i < lanes; i++) {
        state[i] = counter ^ keys[0];
        counter = _mm_add_epi64(counter, _mm_set_epi64x(0, 1));
    }
    UNROLLED for (int round = 1; round < CV_AES_ROUNDS; round++) {
        UNROLLED for (int i = 0; i < lanes; i++) {
            state[i] = _mm_aesenc_si128(state[i], keys[round]);
        }
    }
    UNROLLED for (int i = 0; i < lanes; i++) {
        _mm_storeu_si128((__m128i *)out + i, _mm_aesenclast_si128(state[i], keys[CV_AES_ROUNDS]));
    }
    return counter;
}

AESNI void cv_aesni_fill(const cv_aes_schedule *schedule, cv_block128 start, uint8_t *out,
                         size_t size) {
    const __m128i *keys = (const __m128i *)schedule->keys;
    __m128i counter = to_register(start);
    for (; size >= LANES * BLOCK; size -= LANES * BLOCK, out += LANES * BLOCK)
        counter = encrypt_counters(keys, counter, LANES, out);
    for (; size >= BLOCK; size -= BLOCK, out += BLOCK)
        counter = encrypt_counters(keys, counter, 1, out);
    if (size == 0)
        return;
    uint8_t last[BLOCK];
    encrypt_counters(keys, counter, 1, last);
    if (size == sizeof(uint64_t)) /* one ring element, with no call */
        memcpy(out, last, sizeof(uint64_t));
    else
        memcpy(out, last, size);
}

/* As encrypt_counters, with two blocks to a register. */
VAES static inline __m256i encrypt_counter_pairs(const __m128i *keys, __m256i counters,
                                                 uint8_t *out) {
    __m256i state[LANES];
    UNROLLED for (int i = 0; i < LANES; i++) {
        state[i] = counters ^ _mm256_broadcastsi128_si256(keys[0]);
        counters = _mm256_add_epi64(counters, _mm256_set_epi64x(0, 2, 0, 2));
    }
    UNROLLED for (int round = 1; round < CV_AES_ROUNDS; round++) {
        UNROLLED for (int i = 0; i < LANES; i++) {
            state[i] = _mm256_aesenc_epi128(state[i], _mm256_broadcastsi128_si256(keys[round]));
        }
    }
    __m256i last_key = _mm256_broadcastsi128_si256(keys[CV_AES_ROUNDS]);
    UNROLLED for (int i = 0; i < LANES; i++) {
        _mm256_storeu_si256((__m256i *)out + i, _mm256_aesenclast_epi128(state[i], last_key));
    }
    return counters;
}

VAES void cv_vaes_fill(const cv_aes_schedule *schedule, cv_block128 start, uint8_t *out,
                       size_t size) {
    enum { STEP = 2 * LANES * BLOCK };
    if (size >= STEP) {
        __m256i counters = _mm256_add_epi64(_mm256_broadcastsi128_si256(to_register(start)),
                                            _mm256_set_epi64x(0, 1, 0, 0));
        for (; size >= STEP; size -= STEP, out += STEP, start.low += STEP / BLOCK)
            counters = encrypt_counter_pairs((const __m128i *)schedule->keys, counters, out);
        _mm256_zeroupper();
    }
    cv_aesni_fill(schedule, start, out, size);
}

#endif
