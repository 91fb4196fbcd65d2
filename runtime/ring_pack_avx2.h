/* For runtime/ring_pack.c, which checks that the CPU has AVX2. Each does as many 64-bit words from
 * the start as suits it, a multiple of 8 that may be 0, and returns how many. */
#ifndef CV_RUNTIME_RING_PACK_AVX2_H
#define CV_RUNTIME_RING_PACK_AVX2_H

#include "base/status.h"

size_t cv_pack_avx2(uint8_t *out, const uint64_t *words, unsigned bits, size_t count);
size_t cv_unpack_avx2(uint64_t *words, const uint8_t *packed, unsigned bits, size_t count);

#endif
