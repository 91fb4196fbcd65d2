/* AES-128 as a pseudorandom generator and as a keyed function of one block. */
#ifndef CV_CRYPTO_PRG_H
#define CV_CRYPTO_PRG_H

#include "base/status.h"

enum { CV_PRG_KEY_SIZE = 16 };

/* One AES block: `low` is bytes 0 to 7 and `high` bytes 8 to 15, little-endian. */
typedef struct cv_block128 {
    uint64_t low, high;
} cv_block128;

/* A key schedule. One thread uses it at a time. */
typedef struct cv_prg cv_prg;

/* The implementation is chosen here, from cv_cpu_features(). */
cv_status cv_prg_new(const uint8_t key[CV_PRG_KEY_SIZE], cv_prg **out);

/* Wipes the key. Accepts NULL. */
void cv_prg_free(cv_prg *prg);

/* Writes AES(start), AES(start + 1), ... cut to `size` bytes. Only `low` counts, modulo 2^64. */
void cv_prg_fill(cv_prg *prg, cv_block128 start, void *out, size_t size);

cv_block128 cv_prg_block(cv_prg *prg, cv_block128 block);

#endif
