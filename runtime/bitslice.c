/* The routines are written once on the compiler's vectors, and built twice: for any CPU, and for
 * AVX2. */
#include "runtime/bitslice.h"

#include <string.h>

#include "runtime/cpu.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

/* A block of words is four 64 × 64 matrices of bits, one to a lane. */
typedef uint64_t lanes __attribute__((vector_size(32)));
enum { BLOCK = 256 };

/* Up to this many rows, a pass for each beats a transpose. */
enum { FEW_ROWS = 3 };

static const uint64_t low_bit_of_each_byte = 0x0101010101010101;

typedef struct slicing {
    uint8_t *rows;
    const uint8_t *words;
    size_t word_size, count;
    unsigned low, high;
} slicing;

INLINE uint64_t load(const uint8_t *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* Bit `bit` of the words from `first`, a multiple of 8, to the last. */
INLINE void slice_one_by_one(const slicing *job, unsigned bit, size_t first, uint8_t *row) {
    const uint8_t *bytes = job->words + bit / 8;
    for (; first < job->count; first += 8) {
        unsigned packed = 0;
        for (size_t i = 0; i < CV_MIN(8, job->count - first); i++)
            packed |= (bytes[(first + i) * job->word_size] >> bit % 8 & 1u) << i;
        row[first / 8] = (uint8_t)packed;
    }
}

/* Eight bytes at a time: the product moves the low bit of byte i to bit 56 + i. Returns how many
 * words it did. */
INLINE size_t slice_bytes(const slicing *job, unsigned bit, uint8_t *row) {
    for (size_t i = 0; i < job->count / 8; i++) {
        uint64_t bits = load(job->words + 8 * i) >> bit & low_bit_of_each_byte;
        row[i] = (uint8_t)(bits * 0x0102040810204080 >> 56);
    }
    return job->count / 8 * 8;
}

/* 64 words at a time. The wanted bits enter each lane at its top and move down to make room for
 * the next. Returns how many words it did. */
INLINE size_t slice_words(const slicing *job, size_t word_size, unsigned bit, uint8_t *row) {
    size_t step = sizeof(lanes) / word_size;
    for (size_t i = 0; i < job->count / 64; i++) {
        lanes bits = {0};
        UNROLLED for (size_t j = 0; j < 64; j += step) {
            lanes words;
            memcpy(&words, job->words + (64 * i + j) * word_size, sizeof words);
            bits = bits >> step | (words << (63 - bit % 64) & (uint64_t)1 << 63);
        }
        uint64_t packed = word_size == 8 ? bits[0] >> 3 | bits[1] >> 2 | bits[2] >> 1 | bits[3]
                          : bit < 64     ? bits[0] >> 1 | bits[2]
                                         : bits[1] >> 1 | bits[3];
        memcpy(row + 8 * i, &packed, sizeof packed);
    }
    return job->count / 64 * 64;
}

INLINE size_t slice_row(const slicing *job, unsigned bit, uint8_t *row) {
    if (job->word_size == 1)
        return slice_bytes(job, bit, row);
    return job->word_size == 8 ? slice_words(job, 8, bit, row) : slice_words(job, 16, bit, row);
}

/* Three of the six steps of a transpose by swapping ever smaller squares (Warren, Hacker's
 * Delight, 7-3), on eight matrix rows that are `unit` apart. */
INLINE void swap_squares(lanes rows[8], unsigned unit) {
    UNROLLED for (unsigned step = 0; step < 3; step++) {
        unsigned apart = 4 >> step, width = apart * unit;
        uint64_t mask = UINT64_MAX / (((uint64_t)1 << width) + 1);
        UNROLLED for (unsigned i = 0; i < 8; i++) {
            if (i & apart)
                continue;
            lanes difference = (rows[i] >> width ^ rows[i + apart]) & mask;
            rows[i + apart] ^= difference;
            rows[i] ^= difference << width;
        }
    }
}

/* Leaves bit b of 64-bit words, `stride` bytes apart, in out[b], at least for b in [low, high). */
INLINE void transpose(lanes out[64], const uint8_t *words, size_t stride, unsigned low,
                      unsigned high) {
    lanes rows[8] = {0};
    for (size_t first = 0; first < 8; first++) {
        UNROLLED for (size_t i = 0; i < 8; i++) {
            const uint8_t *at = words + (first + 8 * i) * stride;
            rows[i] = (lanes){load(at), load(at + 64 * stride), load(at + 128 * stride),
                              load(at + 192 * stride)};
        }
        swap_squares(rows, 8);
        UNROLLED for (size_t i = 0; i < 8; i++) {
            out[first + 8 * i] = rows[i];
        }
    }
    for (unsigned first = low / 8 * 8; first < high; first += 8)
        swap_squares(out + first, 1);
}

/* Writes `size` bytes at `column` of each row, from one whole block of words. */
INLINE void slice_block(const slicing *job, const uint8_t *block, size_t column, size_t size) {
    size_t row_size = cv_row_size(job->count);
    uint8_t *row = job->rows + column;
    for (unsigned base = job->low / 64 * 64; base < job->high; base += 64) {
        unsigned low = CV_MAX(job->low, base) - base, high = CV_MIN(job->high - base, 64);
        lanes bits[64];
        if (job->word_size == 8)
            transpose(bits, block, 8, low, high);
        else
            transpose(bits, block + base / 8, 16, low, high);
        for (unsigned bit = low; bit < high; bit++, row += row_size)
            memcpy(row, &bits[bit], size);
    }
}

/* Returns how many words it did. It leaves a remainder too small to repay a transpose. */
INLINE size_t slice_blocks(const slicing *job) {
    size_t done = 0;
    for (; job->count - done >= BLOCK; done += BLOCK)
        slice_block(job, job->words + done * job->word_size, done / 8, BLOCK / 8);
    size_t left = job->count - done;
    if (left * (job->high - job->low) <= 2 * BLOCK)
        return done;
    uint8_t padded[BLOCK * 16] = {0};
    memcpy(padded, job->words + done * job->word_size, left * job->word_size);
    slice_block(job, padded, done / 8, cv_row_size(left));
    return job->count;
}

INLINE void slice(slicing job) {
    bool is_transposed = job.word_size > 1 && job.high - job.low > FEW_ROWS;
    size_t done = is_transposed ? slice_blocks(&job) : 0;
    for (unsigned bit = job.low; bit < job.high; bit++) {
        uint8_t *row = job.rows + (bit - job.low) * cv_row_size(job.count);
        slice_one_by_one(&job, bit, is_transposed ? done : slice_row(&job, bit, row), row);
    }
}

/* Makes eight words of the bits of `byte`. */
INLINE void spread_byte(uint8_t *words, size_t word_size, uint64_t byte) {
    if (word_size == 1) {
        uint64_t picked = byte * low_bit_of_each_byte & 0x8040201008040201;
        uint64_t bits = (picked + 0x7f * low_bit_of_each_byte) >> 7 & low_bit_of_each_byte;
        memcpy(words, &bits, sizeof bits);
        return;
    }
    lanes copies = {byte, byte, byte, byte};
    UNROLLED for (uint64_t i = 0; i < 8; i += sizeof(lanes) / word_size) {
        lanes bits = word_size == 8 ? copies >> (lanes){i, i + 1, i + 2, i + 3} & 1
                                    : copies >> (lanes){i, 8, i + 1, 8} & 1;
        memcpy(words + i * word_size, &bits, sizeof bits);
    }
}

INLINE void spread_row(uint8_t *words, size_t word_size, size_t count, const uint8_t *row) {
    for (size_t i = 0; i < count / 8; i++)
        spread_byte(words + 8 * i * word_size, word_size, row[i]);
    for (size_t i = count / 8 * 8; i < count; i++) {
        memset(words + i * word_size, 0, word_size);
        words[i * word_size] = row[i / 8] >> i % 8 & 1;
    }
}

/* Each branch is compiled for its own constant size. */
INLINE void spread(uint8_t *words, size_t word_size, size_t count, const uint8_t *row) {
    if (word_size == 1)
        spread_row(words, 1, count, row);
    else if (word_size == 8)
        spread_row(words, 8, count, row);
    else
        spread_row(words, 16, count, row);
}

CV_TARGET_AVX2 static void slice_avx2(slicing job) {
    slice(job);
}

CV_TARGET_AVX2 static void spread_avx2(uint8_t *words, size_t word_size, size_t count,
                                       const uint8_t *row) {
    spread(words, word_size, count, row);
}

void cv_bitslice(uint8_t *rows, const void *words, size_t word_size, size_t count, unsigned low,
                 unsigned high) {
    if (count == 0)
        return;
    slicing job = {rows, words, word_size, count, low, high};
    if (cv_cpu_features() & CV_CPU_AVX2)
        slice_avx2(job);
    else
        slice(job);
}

void cv_row_to_words(void *words, size_t word_size, size_t count, const uint8_t *row) {
    if (cv_cpu_features() & CV_CPU_AVX2)
        spread_avx2(words, word_size, count, row);
    else
        spread(words, word_size, count, row);
}
