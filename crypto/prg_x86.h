/* AES-128 with the x86 instructions, for crypto/prg.c, which checks that the CPU has them. */
#ifndef CV_CRYPTO_PRG_X86_H
#define CV_CRYPTO_PRG_X86_H

#include "crypto/prg.h"

enum { CV_AES_ROUNDS = 10 };

typedef struct cv_aes_schedule {
    _Alignas(16) cv_block128 keys[CV_AES_ROUNDS + 1];
} cv_aes_schedule;

void cv_aesni_expand(const uint8_t key[CV_PRG_KEY_SIZE], cv_aes_schedule *out);

/* Both do as cv_prg_fill. */
void cv_aesni_fill(const cv_aes_schedule *schedule, cv_block128 start, uint8_t *out, size_t size);
void cv_vaes_fill(const cv_aes_schedule *schedule, cv_block128 start, uint8_t *out, size_t size);

#endif
