/* Words cut to their low bits, for the wire. */
#include <string.h>

#include "runtime/cpu.h"
#include "runtime/ring.h"
#include "runtime/ring_pack_avx2.h"

/* A piece of up to 56 bits fits one 64-bit access wherever it starts in a byte. */
enum { PIECE = 56 };

typedef struct bit_writer {
    uint8_t *next;
    uint64_t pending;
    unsigned filled; /* below 8 */
} bit_writer;

static inline void put(bit_writer *writer, uint64_t piece, unsigned bits) {
    writer->pending |= (piece & ((UINT64_C(1) << bits) - 1)) << writer->filled;
    memcpy(writer->next, &writer->pending, 8);
    unsigned filled = writer->filled + bits;
    writer->next += filled / 8;
    writer->pending >>= filled & ~7U;
    writer->filled = filled % 8;
}

static inline uint64_t take(const uint8_t *packed, size_t size, size_t at, unsigned bits) {
    uint64_t word = 0;
    if (at / 8 + 8 <= size)
        memcpy(&word, packed + at / 8, 8);
    else
        memcpy(&word, packed + at / 8, size - at / 8);
    return word >> at % 8 & ((UINT64_C(1) << bits) - 1);
}

void cv_ring_pack(const cv_ring *ring, uint8_t *out, const void *a, unsigned bits, size_t count) {
    size_t i = 0;
#ifdef __x86_64__
    if (ring->size == 8 && (cv_cpu_features() & CV_CPU_AVX2))
        i = cv_pack_avx2(out, a, bits, count);
#endif
    bit_writer writer = {.next = out + i * bits / 8};
    if (ring->size == 8 && bits <= PIECE)
        for (; i < count; i++)
            put(&writer, ((const uint64_t *)a)[i], bits);
    for (; i < count; i++) {
        cv_word word = cv_ring_get(ring, a, i);
        for (unsigned done = 0; done < bits; done += PIECE)
            put(&writer, (uint64_t)(word >> done), CV_MIN(bits - done, PIECE));
    }
}

void cv_ring_unpack(const cv_ring *ring, void *out, const uint8_t *packed, unsigned bits,
                    size_t count) {
    size_t size = cv_packed_size(count, bits), i = 0;
#ifdef __x86_64__
    if (ring->size == 8 && (cv_cpu_features() & CV_CPU_AVX2))
        i = cv_unpack_avx2(out, packed, bits, count);
#endif
    if (ring->size == 8 && bits <= PIECE)
        for (; i < count; i++)
            ((uint64_t *)out)[i] = take(packed, size, i * bits, bits);
    for (; i < count; i++) {
        cv_word word = 0;
        for (unsigned done = 0; done < bits; done += PIECE)
            word |= (cv_word)take(packed, size, i * bits + done, CV_MIN(bits - done, PIECE))
                    << done;
        cv_ring_set(ring, out, i, word);
    }
}
