/* Vectors of ring words. Code above this names a ring, and so is written once for all widths.
 *
 * `out` may be an operand, but overlaps none otherwise. The time taken does not depend on the
 * words. Long vectors go through cv_parallel_for. */
#ifndef CV_RUNTIME_RING_H
#define CV_RUNTIME_RING_H

#include "base/status.h"

/* Holds a word of any ring. Only the ring's own low bits count. */
typedef unsigned __int128 cv_word;

typedef struct cv_ring {
    unsigned bits;
    size_t size; /* bytes of a word */
    const struct cv_ring_loops *loops;
} cv_ring;

/* Integers modulo 2^64 and 2^128, and modulo 2^8, which tests can enumerate. */
extern const cv_ring cv_ring8, cv_ring64, cv_ring128;

/* Eight bits side by side in a byte: adding and subtracting are XOR, and multiplying is AND. */
extern const cv_ring cv_boolean_ring;

/* The word whose low `bits` bits are set. */
static inline cv_word cv_low_bits(unsigned bits) {
    return bits >= 128 ? ~(cv_word)0 : ((cv_word)1 << bits) - 1;
}

cv_word cv_ring_get(const cv_ring *ring, const void *words, size_t index);
void cv_ring_set(const cv_ring *ring, void *words, size_t index, cv_word value);

void cv_ring_fill(const cv_ring *ring, void *out, cv_word value, size_t count);
void cv_ring_add(const cv_ring *ring, void *out, const void *a, const void *b, size_t count);
void cv_ring_subtract(const cv_ring *ring, void *out, const void *a, const void *b, size_t count);
void cv_ring_multiply(const cv_ring *ring, void *out, const void *a, const void *b, size_t count);
void cv_ring_negate(const cv_ring *ring, void *out, const void *a, size_t count);

/* a + k, a·k, and the bits of a that are set in k. */
void cv_ring_add_word(const cv_ring *ring, void *out, const void *a, cv_word k, size_t count);
void cv_ring_multiply_word(const cv_ring *ring, void *out, const void *a, cv_word k, size_t count);
void cv_ring_mask(const cv_ring *ring, void *out, const void *a, cv_word k, size_t count);

/* a + b·2^shift, a − b·2^shift, and the logical a >> shift. `shift` is below the ring's bits. */
void cv_ring_add_shifted(const cv_ring *ring, void *out, const void *a, const void *b,
                         unsigned shift, size_t count);
void cv_ring_subtract_shifted(const cv_ring *ring, void *out, const void *a, const void *b,
                              unsigned shift, size_t count);
void cv_ring_shift_right(const cv_ring *ring, void *out, const void *a, unsigned shift,
                         size_t count);

/* a·b + c, on the calling thread. */
void cv_ring_multiply_add(const cv_ring *ring, void *out, const void *a, const void *b,
                          const void *c, size_t count);

/* b where the top bit of a is clear, and 0 where it is set. */
void cv_ring_unless_top(const cv_ring *ring, void *out, const void *a, const void *b, size_t count);

/* Multiplies the integers a − 2^bits·negative by real factors without overflow, where `negative`
 * holds words of 0 or 1, or is NULL for all 0. Writes sign(factor)·floor(integer·|factor|). The
 * factors are finite, and the time taken does depend on them. */
void cv_ring_scale(const cv_ring *ring, void *out, const void *a, const void *negative,
                   const double *factors, size_t count);

/* The low `bits` bits of each word, one after another. Spare bits of the last byte are 0. Packing
 * needs room for CV_PACK_SLACK more bytes; unpacking clears the bits above. */
enum { CV_PACK_SLACK = 8 };
static inline size_t cv_packed_size(size_t count, unsigned bits) {
    return (count * bits + 7) / 8;
}
void cv_ring_pack(const cv_ring *ring, uint8_t *out, const void *a, unsigned bits, size_t count);
void cv_ring_unpack(const cv_ring *ring, void *out, const uint8_t *packed, unsigned bits,
                    size_t count);

#endif
