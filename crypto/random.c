#include "crypto/random.h"

#include <sodium.h>

cv_status cv_crypto_init(void) {
    CV_REQUIRE(sodium_init() >= 0, CV_ERR_INTERNAL, "libsodium cannot start");
    return CV_OK;
}

void cv_random(void *out, size_t size) {
    if (size > 0)
        randombytes_buf(out, size);
}

void cv_wipe(void *secret, size_t size) {
    if (size > 0)
        sodium_memzero(secret, size);
}
