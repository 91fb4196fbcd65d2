/* Fresh randomness from the operating system, and the wiping of secrets. Any thread may call. */
#ifndef CV_CRYPTO_RANDOM_H
#define CV_CRYPTO_RANDOM_H

#include "base/status.h"

/* Prepares libsodium. Call once or more before anything else in crypto/. */
cv_status cv_crypto_init(void);

void cv_random(void *out, size_t size);

/* Zeroes memory in a way that the compiler cannot remove. */
void cv_wipe(void *secret, size_t size);

#endif
