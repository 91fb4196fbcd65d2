/* AVX2 has no 64-bit product. With a = a0 + 2^32·a1 and b likewise,
 *
 *     a·b = a0·b0 + 2^32·(a0·b1 + a1·b0)   modulo 2^64.
 *
 * vpmuludq gives the first term. vpmulld of a with b's halves swapped gives both cross terms, which
 * are summed apart in 32 bits and joined to the first once, at the end.
 *
 * Larger products take half as many multiplications by Winograd's rule for inner products,
 *
 *     a·b + a'·b' = (a + b')(a' + b) − a·a' − b·b',
 *
 * whose last two terms are summed once for each row and each column. */
#include "runtime/matmul_tile.h"

#ifdef __x86_64__
#include <immintrin.h>

#include "runtime/cpu.h"

#define INLINE CV_TARGET_AVX2 static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

enum {
    LANES = 4,
    ROWS = 4,          /* whose sums stay in registers */
    PANEL_VECTORS = 2, /* one cache line of each row of b */
    PANEL_DEPTH = 256, /* so that a panel takes half the first-level cache */
    STREAMS = 8,       /* rows of b read side by side, when it is not packed */
};

/* Sums are kept in the types that they are added in, or gcc copies them at every step. */
typedef uint64_t whole_lanes __attribute__((vector_size(32)));
typedef uint32_t half_lanes __attribute__((vector_size(32)));

typedef struct sum {
    whole_lanes low;
    half_lanes cross;
} sum;

/* Columns of b, copied so that they lie together. The terms are −Σ b·b' and −Σ a·a'. */
typedef struct panel {
    __m256i vectors[PANEL_VECTORS][PANEL_DEPTH];
    __m256i column_terms[PANEL_VECTORS];
    uint64_t row_terms[CV_MATMUL_TILE_ROWS];
    size_t from, depth, column, columns;
} panel;

INLINE void add_product(sum *total, __m256i a, __m256i b) {
    __m256i swapped = _mm256_shuffle_epi32(b, 0xb1);
    total->low += (whole_lanes)_mm256_mul_epu32(a, b);
    total->cross += (half_lanes)a * (half_lanes)swapped;
}

INLINE __m256i join(sum total) {
    whole_lanes cross = (whole_lanes)total.cross;
    return (__m256i)(total.low + ((cross + (cross >> 32)) << 32));
}

INLINE __m256i first_lanes(size_t count) {
    return _mm256_cmpgt_epi64(_mm256_set1_epi64x((long long)count), _mm256_set_epi64x(3, 2, 1, 0));
}

/* Reads no more than `count` words. Other lanes are 0. */
INLINE __m256i load(const uint64_t *words, size_t count) {
    return count >= LANES ? _mm256_loadu_si256((const __m256i *)words)
                          : _mm256_maskload_epi64((const long long *)words, first_lanes(count));
}

/* Sets no more than `count` words to `total`, or adds it to them. */
INLINE void store(uint64_t *words, size_t count, sum total, bool is_added) {
    __m256i value = is_added ? _mm256_add_epi64(join(total), load(words, count)) : join(total);
    if (count >= LANES) {
        _mm256_storeu_si256((__m256i *)words, value);
        return;
    }
    UNROLLED for (size_t i = 0; i < LANES - 1; i++) {
        if (i < count)
            words[i] = (uint64_t)value[i];
    }
}

INLINE void find_row_terms(panel *packed, const cv_matmul_tile *tile) {
    for (size_t row = 0; row < tile->rows; row++) {
        const uint64_t *a = (const uint64_t *)tile->a + row * tile->depth + packed->from;
        uint64_t term = 0;
        for (size_t k = 0; k + 1 < packed->depth; k += 2)
            term -= a[k] * a[k + 1];
        packed->row_terms[row] = term;
    }
}

INLINE void pack(panel *packed, const cv_matmul_tile *tile) {
    const uint64_t *b = (const uint64_t *)tile->b + packed->from * tile->stride + packed->column;
    for (size_t k = 0; k < packed->depth; k++)
        for (size_t j = 0; j < packed->columns; j += LANES)
            packed->vectors[j / LANES][k] = load(b + k * tile->stride + j, packed->columns - j);
    for (size_t j = 0; j * LANES < packed->columns; j++) {
        sum term = {{0}, {0}};
        for (size_t k = 0; k + 1 < packed->depth; k += 2)
            add_product(&term, packed->vectors[j][k], packed->vectors[j][k + 1]);
        packed->column_terms[j] = (__m256i) - (whole_lanes)join(term);
    }
}

/* ROWS rows by the vector of the panel at `offset`. Past the last row, that row is done again. */
INLINE void multiply_square(const cv_matmul_tile *tile, const panel *packed, size_t row,
                            size_t offset) {
    const long long *a[ROWS];
    sum totals[ROWS];
    UNROLLED for (size_t i = 0; i < ROWS; i++) {
        size_t own = CV_MIN(row + i, tile->rows - 1);
        a[i] = (const long long *)tile->a + own * tile->depth + packed->from;
        totals[i] =
            (sum){(whole_lanes)packed->column_terms[offset / LANES] + packed->row_terms[own], {0}};
    }
    const __m256i *b = packed->vectors[offset / LANES];
    size_t k = 0;
    for (; k + 1 < packed->depth; k += 2) {
        UNROLLED for (size_t i = 0; i < ROWS; i++) {
            add_product(&totals[i], _mm256_add_epi64(_mm256_set1_epi64x(a[i][k]), b[k + 1]),
                        _mm256_add_epi64(_mm256_set1_epi64x(a[i][k + 1]), b[k]));
        }
    }
    uint64_t *out = (uint64_t *)tile->out + row * tile->stride + packed->column + offset;
    UNROLLED for (size_t i = 0; i < ROWS; i++) {
        if (k < packed->depth)
            add_product(&totals[i], _mm256_set1_epi64x(a[i][k]), b[k]);
        if (row + i < tile->rows)
            store(out + i * tile->stride, packed->columns - offset, totals[i], packed->from > 0);
    }
}

INLINE void multiply_packed(const cv_matmul_tile *tile) {
    panel packed;
    for (packed.from = 0; packed.from < tile->depth; packed.from += PANEL_DEPTH) {
        packed.depth = CV_MIN(PANEL_DEPTH, tile->depth - packed.from);
        find_row_terms(&packed, tile);
        for (packed.column = 0; packed.column < tile->columns; packed.column += packed.columns) {
            packed.columns = CV_MIN(PANEL_VECTORS * LANES, tile->columns - packed.column);
            pack(&packed, tile);
            for (size_t row = 0; row < tile->rows; row += ROWS)
                for (size_t offset = 0; offset < packed.columns; offset += LANES)
                    multiply_square(tile, &packed, row, offset);
        }
    }
}

/* One row of a by `depth` rows of b, read where they lie, for up to LANES columns. */
INLINE void multiply_strip(const cv_matmul_tile *tile, size_t row, size_t from, size_t depth,
                           size_t column, size_t columns) {
    const long long *a = (const long long *)tile->a + row * tile->depth + from;
    const uint64_t *b = (const uint64_t *)tile->b + from * tile->stride + column;
    sum total = {{0}, {0}};
    UNROLLED for (size_t k = 0; k < depth; k++) {
        add_product(&total, _mm256_set1_epi64x(a[k]), load(b + k * tile->stride, columns));
    }
    store((uint64_t *)tile->out + row * tile->stride + column, columns, total, from > 0);
}

INLINE void multiply_unpacked(const cv_matmul_tile *tile, size_t from, size_t depth) {
    for (size_t row = 0; row < tile->rows; row++) {
        size_t column = 0;
        for (; column + LANES <= tile->columns; column += LANES)
            multiply_strip(tile, row, from, depth, column, LANES);
        if (column < tile->columns)
            multiply_strip(tile, row, from, depth, column, tile->columns % LANES);
    }
}

INLINE uint64_t inner_product(const uint64_t *a, const uint64_t *b, size_t depth) {
    sum total = {{0}, {0}};
    size_t k = 0;
    for (; k + LANES <= depth; k += LANES)
        add_product(&total, load(a + k, LANES), load(b + k, LANES));
    if (k < depth)
        add_product(&total, load(a + k, depth - k), load(b + k, depth - k));
    __m256i lanes = join(total);
    return (uint64_t)lanes[0] + (uint64_t)lanes[1] + (uint64_t)lanes[2] + (uint64_t)lanes[3];
}

CV_TARGET_AVX2 void cv_matmul_tile_avx2(const cv_matmul_tile *given) {
    const cv_matmul_tile tile = *given; /* which no store can alias */
    if (tile.stride == 1) {
        for (size_t row = 0; row < tile.rows; row++)
            ((uint64_t *)tile.out)[row] =
                inner_product((const uint64_t *)tile.a + row * tile.depth, tile.b, tile.depth);
    } else if (tile.rows < ROWS) {
        size_t from = 0;
        for (; from + STREAMS <= tile.depth; from += STREAMS)
            multiply_unpacked(&tile, from, STREAMS);
        if (from < tile.depth)
            multiply_unpacked(&tile, from, tile.depth - from);
    } else {
        multiply_packed(&tile);
    }
}

#endif
